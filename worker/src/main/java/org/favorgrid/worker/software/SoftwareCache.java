package org.favorgrid.worker.software;

import java.io.IOException;
import org.favorgrid.protocol.Software;

/** Keeps unpacked software from one job to the next. Safe for many threads. */
interface SoftwareCache {
    /** Fetches and unpacks what it lacks of an owner's software. An interrupt stops it. */
    InstalledSoftware install(String owner, Software software, LayerSource source) throws IOException;

    /** Says that no task will use what it has installed again. */
    default void retire() {}
}

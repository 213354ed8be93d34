package org.favorgrid.worker.software.layer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.favorgrid.base.Texts;

/** A layer is malformed or passes a limit, so no later try will do better. */
public final class BadLayerException extends IOException {
    BadLayerException(String reason) {
        super(reason);
    }

    /** The path has one character for each of its bytes. */
    BadLayerException(String path, String reason) {
        super(Texts.brief(Texts.printable(new String(path.getBytes(ISO_8859_1), UTF_8)), 200) + " " + reason);
    }
}

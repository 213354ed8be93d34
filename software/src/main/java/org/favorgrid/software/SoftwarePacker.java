package org.favorgrid.software;

import java.io.IOException;
import org.apache.commons.io.function.IOSupplier;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.software.store.SoftwareStore;

/** Finds the software that a job needs, and packs it. */
public final class SoftwarePacker {
    private SoftwarePacker() {}

    /** Opens the store only if there is something to pack. What the user can mend is a FavorException. */
    public static PackedSoftware pack(SoftwareRequest request, IOSupplier<SoftwareStore> store, ByteProgress progress)
            throws IOException {
        return PackedSoftware.NONE;
    }
}

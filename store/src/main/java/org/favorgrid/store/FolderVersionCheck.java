package org.favorgrid.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.FormatVersion;

/** Checks the format version of a folder of small state files, which its file {@code format} holds. */
public final class FolderVersionCheck {
    private FolderVersionCheck() {}

    /** Marks a new folder, and refuses one that a later release has marked. */
    public static Path require(Path folder, int format) throws IOException {
        Path file = folder.resolve("format");
        // Empty after a crash while it was being written.
        String found = Files.exists(file) ? TextFiles.read(file, 1).strip() : "";
        if (found.isEmpty()) {
            Files.writeString(file, format + "\n");
        } else if (found.matches("[0-9]{1,9}")) {
            FormatVersion.refuseNewer(folder, Integer.parseInt(found), format);
        } else {
            throw new FavorException(file + " is damaged: it should hold one number. Delete it.");
        }
        return folder;
    }
}

package org.favorgrid.base.system;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.UUID;
import org.favorgrid.base.Texts;
import org.favorgrid.base.windows.WindowsSecurity;

/** Makes files and folders that are closed to other users from the moment that they exist. */
public final class PrivateFiles {
    private PrivateFiles() {}

    /** Makes the folder and any that are missing above it. One that exists is left as it is. */
    public static Path createFolders(Path folder) throws IOException {
        return ThisSystem.IS_WINDOWS
                ? WindowsSecurity.createPrivateFolders(folder)
                : Files.createDirectories(folder, mode("rwx------"));
    }

    /** Makes an empty file with a new name. */
    public static Path createDraft(Path folder, String prefix) throws IOException {
        return ThisSystem.IS_WINDOWS
                ? WindowsSecurity.createPrivateFile(folder.resolve(prefix + UUID.randomUUID() + ".tmp"))
                : Files.createTempFile(folder, prefix, ".tmp", mode("rw-------"));
    }

    /** Whether only its owner and the machine's administrators may use it. This follows links. */
    public static boolean isPrivate(Path path) throws IOException {
        return ThisSystem.IS_WINDOWS
                ? WindowsSecurity.isPrivate(path)
                : ((int) Files.getAttribute(path, "unix:mode") & 0077) == 0;
    }

    /** Returns the command that makes a file private. */
    public static String remedy(Path file) {
        return ThisSystem.IS_WINDOWS
                ? "icacls \"%1$s\" /reset && icacls \"%1$s\" /inheritance:r /grant *%2$s:F"
                        .formatted(file, WindowsSecurity.account())
                : "chmod 600 " + Texts.quoted(file.toString());
    }

    private static FileAttribute<?> mode(String letters) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(letters));
    }
}

package org.favorgrid.software.sharing;

import java.io.IOException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.concurrent.TimeUnit;
import org.favorgrid.software.files.SoftwareFile;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileState;

/**
 * What a package's record says of one file.
 *
 * @param list the file that the record is
 * @param installed the latest time that an unchanged file can have, in nanoseconds
 * @param size or -1, if it is not known
 * @param sha256 in hexadecimal or in a wheel's Base64; or "", if it is not known
 */
record ListedFile(String name, SoftwareFile list, long installed, long size, String sha256) {
    /** An installer may write some files just after their list, and some file systems round times. */
    static final long SLACK_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** A file that is known by its name alone. */
    ListedFile(String name, SoftwareFile list) {
        this(name, list, list.state().modified(), -1, "");
    }

    /** Whether the file is as it was installed. It is read only if its size or time casts doubt on that. */
    boolean matches(SoftwareFile file) throws IOException {
        long modified = file.state().modified();
        if (!file.isRegular() || sha256.isEmpty()) {
            return file.state().type() == FileState.Type.FOLDER
                    || (modified <= installed + SLACK_NANOS && (!file.isRegular() || size < 0 || size == file.size()));
        }
        if (modified <= installed && (size < 0 || size == file.size())) {
            return true;
        }
        String digest = Blobs.hash(file.source()).digest();
        return sha256.equals(digest)
                || sha256.replace("=", "")
                        .equals(Base64.getUrlEncoder()
                                .withoutPadding()
                                .encodeToString(HexFormat.of().parseHex(digest)));
    }
}

package org.favorgrid.software.sharing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;
import org.favorgrid.software.files.SmallFiles;
import org.favorgrid.software.files.SoftwareFile;

/** Knows what dpkg installed in the two system places where administrators add files: /etc and Python's dist-packages. */
final class DebianPackages {
    static final String PYTHON_PACKAGES = "/usr/lib/python3/dist-packages/";

    private static final Path DATABASE = Path.of("/var/lib/dpkg");

    private final Set<String> pythonFiles = new HashSet<>();

    /** Whether it is a package's settings file that nobody has changed. */
    static boolean isUnchangedSetting(SoftwareFile file) throws IOException {
        Path status = DATABASE.resolve("status");
        return Files.isReadable(status)
                && Files.readString(status, ISO_8859_1)
                        .contains(" " + file.name() + " " + DigestUtils.md5Hex(Files.readAllBytes(file.source())));
    }

    boolean listsPythonFile(String name) throws IOException {
        if (pythonFiles.isEmpty()) {
            pythonFiles.add(PYTHON_PACKAGES);
            for (Path list : SmallFiles.children(DATABASE.resolve("info"))) {
                if (list.toString().endsWith(".list")) {
                    new String(Files.readAllBytes(list), UTF_8)
                            .lines()
                            .filter(line -> line.startsWith(PYTHON_PACKAGES))
                            .forEach(pythonFiles::add);
                }
            }
        }
        return pythonFiles.contains(name);
    }
}

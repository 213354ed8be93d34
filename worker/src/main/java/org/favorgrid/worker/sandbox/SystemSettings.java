package org.favorgrid.worker.sandbox;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/**
 * The parts of /etc that sealed tasks see. They are chosen by name, because the rest may hold a site's secrets even where all may read
 * it, such as a token in pip.conf. The names are those of Debian's, Red Hat's, SUSE's and Arch's families.
 *
 * @param etc the machine's /etc
 */
record SystemSettings(Path etc) {
    static final SystemSettings MACHINES = new SystemSettings(Path.of("/etc"));

    private static final String FOR_PROGRAMS = "{"
            + String.join(
                    ",",
                    // The system and its C library.
                    "alternatives,ld.so.*,localtime,timezone,locale.alias,nsswitch.conf,services,protocols",
                    "*-release,debian_version,crypto-policies,scl,terminfo,mime.types,magic",
                    // Languages.
                    "R,java*,jvm*,python3*,perl,octave*,julia,mono,tcltk",
                    // Numerical, parallel and GPU libraries.
                    "flexiblasrc*,fftw,openmpi*,mpich*,pmix*,prrte,ucx,OpenCL,vulkan,glvnd",
                    // Text and pictures.
                    "fonts,papersize,paperspecs,ImageMagick*,ghostscript,texmf,texlive,groff,xml,matplotlibrc",
                    "ncbi,.ncbirc")
            + "}";

    /** These are named one by one, since the folders above them hold private keys too. */
    private static final List<String> NESTED = List.of("ssl/openssl.cnf", "pki/tls/openssl.cnf", "pki/tls/openssl.d");

    private static final List<String> FOR_THE_NETWORK = List.of(
            "host.conf",
            "gai.conf",
            "ssl/certs",
            "ssl/cert.pem",
            "ssl/ca-bundle.pem",
            "pki/tls/certs",
            "pki/tls/cert.pem",
            "pki/java",
            "pki/ca-trust/extracted",
            "ca-certificates/extracted");

    /** Returns the real path of each setting that the machine has now, by its path in the sandbox. */
    Map<String, Path> list(boolean network) throws IOException {
        List<Path> wanted = new ArrayList<>();
        try (DirectoryStream<Path> matches = Files.newDirectoryStream(etc, FOR_PROGRAMS)) {
            matches.forEach(wanted::add);
        }
        NESTED.forEach(name -> wanted.add(etc.resolve(name)));
        (network ? FOR_THE_NETWORK : List.<String>of()).forEach(name -> wanted.add(etc.resolve(name)));
        Map<String, Path> found = new TreeMap<>();
        for (Path setting : wanted) {
            if (Files.exists(setting)) {
                found.put("/etc/" + etc.relativize(setting), setting.toRealPath());
            }
        }
        return found;
    }

    /**
     * Returns a quick test of whether a sandbox that is made now would still show the same. Software that is installed later appears in
     * its /usr, but its settings do not, and nor does a file that is replaced, such as the loader's cache.
     */
    BooleanSupplier unchanged(boolean network) throws IOException {
        FileTime began = Files.getLastModifiedTime(etc);
        Map<String, Object> shown = identities(network);
        return new BooleanSupplier() {
            private FileTime compared = began;

            @Override
            public boolean getAsBoolean() {
                try {
                    FileTime now = Files.getLastModifiedTime(etc);
                    if (!now.equals(compared) && identities(network).equals(shown)) {
                        compared = now;
                    }
                    return now.equals(compared);
                } catch (IOException stillChanging) {
                    return false;
                }
            }
        };
    }

    private Map<String, Object> identities(boolean network) throws IOException {
        Map<String, Object> identities = new TreeMap<>();
        for (var setting : list(network).entrySet()) {
            identities.put(
                    setting.getKey(),
                    Files.readAttributes(setting.getValue(), BasicFileAttributes.class)
                            .fileKey());
        }
        return identities;
    }
}

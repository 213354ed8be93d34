package org.favorgrid.worker.sandbox;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.JobPaths;

/**
 * The system folders and shares that a sealed task sees, as options for bubblewrap.
 *
 * @param hidden real paths that stay out of sight even within a system folder or a share
 */
record SystemMounts(List<Share> shares, List<Path> hidden) {
    /** A folder that tasks see at its own path, which may be a link to the real one. */
    record Share(Path path, Path real) {}

    static final String PRIVATE = "/favor";

    private static final List<String> SYSTEM = List.of("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32");

    /** What programs need of /etc. The rest may hold a site's secrets, even where all may read it. */
    private static final String SETTINGS =
            "{alternatives,ld.so.*,localtime,timezone,locale.alias,nsswitch.conf,os-release,"
                    + "mime.types,magic,papersize,fonts,terminfo,R,java-*,python3*,perl,octave*,ImageMagick*,ghostscript,texmf,"
                    + "matplotlibrc,openmpi,ncbi,.ncbirc}";

    /**
     * What the network needs of /etc. These are listed one by one, since the folders above them hold private keys too.
     */
    private static final List<String> NETWORK = List.of(
            "resolv.conf",
            "host.conf",
            "gai.conf",
            "services",
            "protocols",
            "ssl/certs",
            "ssl/openssl.cnf",
            "pki/tls/certs",
            "pki/tls/cert.pem",
            "pki/ca-trust/extracted",
            "ca-certificates/extracted");

    static SystemMounts of(Path secrets, List<Path> folders) throws IOException {
        Path hidden = secrets.toRealPath();
        List<Share> shares = new ArrayList<>();
        for (Path folder : folders) {
            shares.add(share(folder.toAbsolutePath().normalize(), hidden));
        }
        // Outer ones first, or they would cover those within them.
        shares.sort(Comparator.comparing(Share::path));
        return new SystemMounts(shares, List.of(hidden));
    }

    private static Share share(Path path, Path secrets) throws IOException {
        if (!Files.exists(path)) {
            throw new FavorException("cannot share " + path + ": there is no such folder.");
        }
        Path real = path.toRealPath();
        if (real.startsWith(secrets)) {
            throw new FavorException(
                    "cannot share " + path + ": it is part of FAVOR_HOME, which holds this worker's key.");
        }
        if (isSandboxes(path.toString()) || isSandboxes(real.toString())) {
            throw new FavorException(
                    "cannot share " + path + ": tasks have their own. Share the folders that they need.");
        }
        return new Share(path, real);
    }

    SystemMounts hiding(Path path) throws IOException {
        return new SystemMounts(
                shares,
                Stream.concat(hidden.stream(), Stream.of(path.toRealPath())).toList());
    }

    static boolean isSystem(String path) {
        return SYSTEM.stream().anyMatch(folder -> JobPaths.isWithin(path, folder));
    }

    private static boolean isSandboxes(String path) {
        return path.equals("/")
                || path.equals("/tmp")
                || Stream.of("/proc", "/dev", PRIVATE).anyMatch(own -> JobPaths.isWithin(path, own));
    }

    /** Says whether the sandbox has its own version of this top-level folder. */
    static boolean isReserved(String top) {
        return Set.of("/proc", "/dev", "/sys", "/etc", PRIVATE).contains(top);
    }

    boolean shows(String path) {
        return isSystem(path) || isShared(path);
    }

    boolean isShared(String path) {
        return shares.stream()
                .anyMatch(share -> JobPaths.isWithin(path, share.path().toString()));
    }

    boolean hasShareWithin(String folder) {
        return shares.stream()
                .map(share -> share.path().toString())
                .anyMatch(share -> JobPaths.isWithin(share, folder) && !share.equals(folder));
    }

    static List<String> system() throws IOException {
        List<String> mounts = new ArrayList<>();
        for (String folder : SYSTEM) {
            Path path = Path.of(folder);
            mounts.addAll(
                    Files.isSymbolicLink(path)
                            ? List.of("--symlink", Files.readSymbolicLink(path).toString(), folder)
                            : readOnly(folder));
        }
        try (DirectoryStream<Path> settings = Files.newDirectoryStream(Path.of("/etc"), SETTINGS)) {
            settings.forEach(path -> mounts.addAll(readOnly(path.toString())));
        }
        return mounts;
    }

    static List<String> network() {
        List<String> mounts = new ArrayList<>(List.of("--share-net"));
        NETWORK.forEach(name -> mounts.addAll(readOnly("/etc/" + name)));
        return mounts;
    }

    /**
     * Returns the options that mount the shares, and then cover every hidden path that they or the system folders would
     * show.
     */
    List<String> sharesAndCovers() {
        List<String> mounts = new ArrayList<>();
        shares.forEach(share -> mounts.addAll(
                List.of("--ro-bind-try", share.real().toString(), share.path().toString())));
        for (Path secret : hidden) {
            if (Files.exists(secret)
                    && hidden.stream().noneMatch(other -> secret.startsWith(other) && !secret.equals(other))) {
                for (String place : placesOf(secret)) {
                    mounts.addAll(
                            Files.isDirectory(secret)
                                    ? List.of("--tmpfs", place, "--remount-ro", place)
                                    : List.of("--ro-bind", "/dev/null", place));
                }
            }
        }
        return mounts;
    }

    private List<String> placesOf(Path secret) {
        return Stream.concat(
                        Stream.of(secret.toString()).filter(SystemMounts::isSystem),
                        shares.stream()
                                .filter(share -> secret.startsWith(share.real()))
                                .map(share -> share.path()
                                        .resolve(share.real().relativize(secret))
                                        .toString()))
                .distinct()
                .toList();
    }

    static List<String> readOnly(String path) {
        return List.of("--ro-bind-try", path, path);
    }
}

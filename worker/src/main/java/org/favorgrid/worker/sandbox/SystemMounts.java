package org.favorgrid.worker.sandbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.worker.sandbox.MountTable.Kind;
import org.favorgrid.worker.sandbox.MountTable.Mount;

/**
 * The system folders and shares that a sealed task sees.
 *
 * @param hidden real paths that stay out of sight even within a system folder or a share
 */
record SystemMounts(List<Share> shares, List<Path> hidden, SystemSettings settings) {
    /** A folder that tasks see at its own path, which may be a link to the real one. */
    record Share(Path path, Path real) {}

    static final SystemMounts NO_SHARES = new SystemMounts(List.of(), List.of(), SystemSettings.MACHINES);
    static final String PRIVATE = "/favor";

    private static final List<String> SYSTEM = List.of("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32");

    /**
     * The parts of /sys that describe the hardware and its drivers. The rest has the firmware's variables, the security policy and other
     * users' control groups.
     */
    private static final List<String> HARDWARE =
            List.of("block", "bus", "class", "dev", "devices", "module", "kernel/mm");

    static SystemMounts of(Path secrets, List<Path> folders) throws IOException {
        Path hidden = secrets.toRealPath();
        List<Share> shares = new ArrayList<>();
        for (Path folder : folders) {
            shares.add(share(folder.toAbsolutePath().normalize(), hidden));
        }
        // Outer ones first, or they would cover those within them.
        shares.sort(Comparator.comparing(Share::path));
        return new SystemMounts(shares, List.of(hidden), SystemSettings.MACHINES);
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
        if (Stream.of(path, real)
                .map(Path::toString)
                .anyMatch(each -> each.equals("/") || each.equals("/tmp") || isSandboxes(each))) {
            throw new FavorException(
                    "cannot share " + path + ": tasks have their own. Share the folders that they need.");
        }
        return new Share(path, real);
    }

    SystemMounts hiding(Path path) throws IOException {
        return new SystemMounts(
                shares,
                Stream.concat(hidden.stream(), Stream.of(path.toRealPath())).toList(),
                settings);
    }

    static boolean isSystem(String path) {
        return SYSTEM.stream().anyMatch(folder -> JobPaths.isWithin(path, folder));
    }

    static boolean isSandboxes(String path) {
        return Stream.of("/proc", "/dev", PRIVATE).anyMatch(own -> JobPaths.isWithin(path, own));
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

    /**
     * Starts a sandbox's mounts, with the machine's system or an image in its place, and the shares.
     *
     * @param network whether tasks have the network, and so need its settings
     */
    MountTable table(Optional<Path> image, boolean network) throws IOException {
        var table = new MountTable(hidden);
        if (image.isPresent()) {
            table.put("/", new Mount(Kind.READ_ONLY, image.get()));
            Stream.of("/proc", "/dev", PRIVATE).forEach(own -> table.put(own, Mount.EMPTY));
        } else {
            for (String folder : SYSTEM) {
                if (Files.exists(Path.of(folder), NOFOLLOW_LINKS)) {
                    table.put(folder, Mount.of(Kind.READ_ONLY, Path.of(folder)));
                }
            }
            // A link costs less than a mount, and R and Java learn the time zone's name from that of /etc/localtime.
            settings.list(network)
                    .forEach((path, real) ->
                            table.put(path, new Mount(isSystem(real.toString()) ? Kind.LINK : Kind.READ_ONLY, real)));
        }
        table.put("/sys", Mount.EMPTY);
        HARDWARE.forEach(part -> table.put("/sys/" + part, new Mount(Kind.READ_ONLY, Path.of("/sys", part))));
        for (Share share : shares) {
            if (Files.exists(share.real())) {
                table.put(table.resolve(share.path().toString(), false), new Mount(Kind.READ_ONLY, share.real()));
            }
        }
        return table;
    }

    /** Returns the options for a command that has no job. */
    List<String> arguments() throws IOException {
        return table(Optional.empty(), false).arguments();
    }
}

package org.favorgrid.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Chooses a place for work folders on a local disk, since a home folder is often on a network file system. */
public final class LocalDisk {
    private static final Pattern NETWORK_TYPES = Pattern.compile(
            "nfs.*|cifs|smb.*|lustre|gpfs|ceph|beegfs|panfs|wekafs|afs|9p|fuse\\.(sshfs|glusterfs|ceph.*)");
    private static final String PREFIX = "favor-work-";

    private LocalDisk() {}

    public static boolean isLocal(Path existing) {
        try {
            return !NETWORK_TYPES.matcher(Files.getFileStore(existing).type()).matches();
        } catch (IOException notInTheMountTable) {
            return true;
        }
    }

    /**
     * The wanted path, if its parent is suitable. Otherwise a private folder in a temporary place that is, and the wanted path becomes a link to
     * that, by which the next run finds it.
     */
    public static Path folderFor(Path wanted, Predicate<Path> suitable) throws IOException {
        if (suitable.test(requireNonNull(wanted.getParent()).toRealPath())) {
            if (Files.isSymbolicLink(wanted)) {
                delete(wanted);
            }
            return wanted;
        }
        Optional<Path> earlier = linkedFrom(wanted);
        if (earlier.isPresent() && suitable.test(earlier.get())) {
            return earlier.get();
        }
        for (String name :
                List.of(Objects.requireNonNullElse(System.getenv("TMPDIR"), ""), "/var/tmp", "/tmp", "/dev/shm")) {
            Path place = Path.of(name);
            if (place.isAbsolute() && Files.isWritable(place) && suitable.test(place.toRealPath())) {
                delete(wanted);
                Path folder = Files.createTempDirectory(place.toRealPath(), PREFIX);
                Files.createSymbolicLink(wanted, folder);
                return folder;
            }
        }
        return wanted;
    }

    /** Deletes a folder that {@link #folderFor} gave, wherever it is. Returns the bytes freed. */
    public static long delete(Path wanted) throws IOException {
        Optional<Path> elsewhere = linkedFrom(wanted);
        return (elsewhere.isPresent() ? FileTrees.delete(elsewhere.get()) : 0) + FileTrees.delete(wanted);
    }

    /** Anyone may have taken the name since the temporary place was last emptied. */
    private static Optional<Path> linkedFrom(Path link) throws IOException {
        if (!Files.isSymbolicLink(link)) {
            return Optional.empty();
        }
        Path folder = Files.readSymbolicLink(link);
        return String.valueOf(folder.getFileName()).startsWith(PREFIX)
                        && Files.isDirectory(folder, NOFOLLOW_LINKS)
                        && Files.getOwner(folder).equals(Files.getOwner(link, NOFOLLOW_LINKS))
                ? Optional.of(folder)
                : Optional.empty();
    }
}

package org.favorgrid.cli.rig;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.favorgrid.store.FileTrees;

/**
 * Runs a command as a user who is not root. Where the tests are root's, that user gets a mount namespace with a way to the checkout and,
 * since many machines keep /dev/fuse to root, a node of its own for that. Otherwise it is whoever runs the tests.
 */
public final class Account {
    static final boolean TESTS_ARE_ROOTS = "root".equals(System.getProperty("user.name"));

    /** Where the user finds the checkout. It is the same for all tests, so that they share one class archive. */
    public static final Path CHECKOUT = TESTS_ARE_ROOTS ? Path.of("/mnt/favor") : Rig.CHECKOUT;

    private static final int UID = 54321;
    private static final String CACHE = "cli/target/test-cache";

    private static final String ENTER = """
            set -e
            exec 8<"$1"
            mount -t tmpfs -o mode=755 none /mnt
            mkdir /mnt/favor
            mount -c --bind /proc/self/fd/8 /mnt/favor
            mknod -m "$2" /mnt/fuse c 10 229
            mount --bind /mnt/fuse /dev/fuse
            uid=$3
            shift 3
            exec setpriv --reuid "$uid" --regid "$uid" --clear-groups "$@" 8<&-
            """;

    private Account() {}

    /** Whether such a user can be given FUSE here. */
    public static boolean canHaveFuse() {
        return Files.isWritable(Path.of("/dev/fuse"));
    }

    /** Whether FUSE can be kept from such a user, without taking namespaces away too. */
    public static boolean canLackFuse() {
        return TESTS_ARE_ROOTS || !canHaveFuse();
    }

    static void enter(ProcessBuilder builder, boolean withFuse, List<Path> owned) throws IOException {
        if (!TESTS_ARE_ROOTS) {
            return;
        }
        for (Path tree : owned) {
            handOver(tree);
        }
        handOver(Files.createDirectories(Rig.CHECKOUT.resolve(CACHE)));
        List<String> command = new ArrayList<>(List.of(
                "unshare",
                "-m",
                "bash",
                "-c",
                ENTER,
                "bash",
                Rig.CHECKOUT.toString(),
                withFuse ? "666" : "600",
                Integer.toString(UID)));
        command.addAll(builder.command());
        builder.command(command);
        builder.environment().put("XDG_CACHE_HOME", CHECKOUT.resolve(CACHE).toString());
    }

    /** Only what root has made, since a change of owner moves a file's change time. */
    private static void handOver(Path path) throws IOException {
        try {
            if ((int) Files.getAttribute(path, "unix:uid", NOFOLLOW_LINKS) == 0) {
                Files.setAttribute(path, "unix:uid", UID, NOFOLLOW_LINKS);
                Files.setAttribute(path, "unix:gid", UID, NOFOLLOW_LINKS);
            }
            for (Path child : Files.isDirectory(path, NOFOLLOW_LINKS) ? FileTrees.children(path) : List.<Path>of()) {
                handOver(child);
            }
        } catch (NoSuchFileException goneMeanwhile) {
            // Then it is nobody's.
        }
    }
}

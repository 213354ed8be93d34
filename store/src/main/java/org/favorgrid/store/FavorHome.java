package org.favorgrid.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.base.windows.WindowsMachine;

/** Where all state lives: FAVOR_HOME, or else the XDG state folder or its like on Windows. */
public record FavorHome(Path root) {
    private static final int WORKER_FORMAT = 1;
    private static final int CLUSTER_FORMAT = 1;

    /** Where it is or would be. */
    public static FavorHome locate() {
        return new FavorHome(variable("FAVOR_HOME")
                .or(() -> ThisSystem.IS_WINDOWS ? onWindows() : Optional.empty())
                .or(() -> variable("XDG_STATE_HOME").filter(Path::isAbsolute).map(state -> state.resolve("favor")))
                .orElseGet(() -> variable("HOME")
                        .orElse(Path.of(System.getProperty("user.home")))
                        .resolve(".local/state/favor")));
    }

    private static Optional<Path> onWindows() {
        return WindowsMachine.hasService()
                ? Optional.of(WindowsMachine.serviceHome())
                : variable("LOCALAPPDATA").map(folder -> folder.resolve("FavorGrid"));
    }

    public static FavorHome open() throws IOException {
        FavorHome usual = locate();
        if (usual.isOfWindowsService() && !Files.isReadable(usual.root.resolve("worker"))) {
            throw new FavorException(
                    "this machine's worker is a service, which only an administrator can reach. Open the prompt with \"Run as administrator\".");
        }
        return open(usual.root);
    }

    public static FavorHome open(Path root) throws IOException {
        try {
            // Each part is private, since a folder that the user made for it may not be.
            return new FavorHome(FileTrees.createPrivate(root).toRealPath());
        } catch (IOException e) {
            throw new FavorException(
                    "cannot keep state in " + FileTrees.describe(e)
                            + ". Set FAVOR_HOME to a folder that you can write.",
                    e);
        }
    }

    /** Whether it belongs to the worker that is installed as a Windows service. */
    public boolean isOfWindowsService() {
        return ThisSystem.IS_WINDOWS && root.equals(WindowsMachine.serviceHome());
    }

    public Path jobs() throws IOException {
        return part("jobs");
    }

    public Path peer() {
        return root.resolve("peer");
    }

    public Path worker() throws IOException {
        return FolderVersionCheck.require(part("worker"), WORKER_FORMAT);
    }

    public Path cluster() throws IOException {
        return FolderVersionCheck.require(part("cluster"), CLUSTER_FORMAT);
    }

    /** The key files with which this home is in a lab, by "user", "worker" or "cluster". */
    public Map<String, Path> memberKeys() {
        Map<String, Path> keys = new LinkedHashMap<>();
        for (String role : List.of("user", "worker", "cluster")) {
            keys.put(role, root.resolve(role).resolve(role + ".key"));
        }
        keys.values().removeIf(Files::notExists);
        return keys;
    }

    public Path userKey() throws IOException {
        return part("user").resolve("user.key");
    }

    /** Holds the last number that a submit file or a JDF was given. */
    public Path jobCounter() throws IOException {
        return part("user").resolve("last-job-number");
    }

    /** Holds the unpacked images of runs on this machine. It may not exist. */
    public Path layers() {
        return root.resolve("user/layers");
    }

    public boolean hasJoined() {
        return Files.exists(root.resolve("user/user.key"));
    }

    private Path part(String name) throws IOException {
        try {
            return FileTrees.createPrivate(root.resolve(name));
        } catch (IOException e) {
            throw new FavorException(
                    "cannot keep state in " + FileTrees.describe(e) + ". Mend that, or set another FAVOR_HOME.", e);
        }
    }

    private static Optional<Path> variable(String name) {
        return UserEnvironment.variable(name).map(Path::of);
    }
}

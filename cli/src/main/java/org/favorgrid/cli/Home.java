package org.favorgrid.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.protocol.FavorException;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.FolderFormat;

/** Where all state lives: FAVOR_HOME, or the XDG state folder. */
public record Home(Path root) {
    private static final int WORKER_FORMAT = 1;
    private static final int CLUSTER_FORMAT = 1;

    /** Where it is or would be. */
    static Home locate() {
        return new Home(variable("FAVOR_HOME")
                .or(() -> variable("XDG_STATE_HOME").filter(Path::isAbsolute).map(state -> state.resolve("favor")))
                .orElseGet(() -> variable("HOME")
                        .orElse(Path.of(System.getProperty("user.home")))
                        .resolve(".local/state/favor")));
    }

    public static Home open() throws IOException {
        try {
            // Each part is private, since a folder that the user made for it may not be.
            return new Home(FileTrees.createPrivate(locate().root).toRealPath());
        } catch (IOException e) {
            throw new FavorException(
                    "cannot keep state in " + FileTrees.describe(e)
                            + ". Set FAVOR_HOME to a folder that you can write.",
                    e);
        }
    }

    public Path jobs() throws IOException {
        return part("jobs");
    }

    public LabFolder lab() {
        return new LabFolder(root.resolve("peer"));
    }

    public Path worker() throws IOException {
        return FolderFormat.require(part("worker"), WORKER_FORMAT);
    }

    public Path cluster() throws IOException {
        return FolderFormat.require(part("cluster"), CLUSTER_FORMAT);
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
        return UsersEnvironment.variable(name).map(Path::of);
    }
}

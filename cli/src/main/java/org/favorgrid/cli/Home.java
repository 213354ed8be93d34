package org.favorgrid.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.protocol.FavorException;
import org.favorgrid.store.FileTrees;

/** Where all state lives: FAVOR_HOME, or the XDG state folder. */
public record Home(Path root) {
    public static Home open() throws IOException {
        Path root = variable("FAVOR_HOME")
                .or(() -> variable("XDG_STATE_HOME").filter(Path::isAbsolute).map(state -> state.resolve("favor")))
                .orElseGet(() -> variable("HOME")
                        .orElse(Path.of(System.getProperty("user.home")))
                        .resolve(".local/state/favor"));
        try {
            // Each part is private, since a folder that the user made for it may not be.
            return new Home(FileTrees.createPrivate(root).toRealPath());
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
        return part("worker");
    }

    public Path userKey() throws IOException {
        return part("user").resolve("user.key");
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
        return Optional.ofNullable(System.getenv(name))
                .filter(value -> !value.isEmpty())
                .map(Path::of);
    }
}

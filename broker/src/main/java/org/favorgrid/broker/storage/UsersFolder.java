package org.favorgrid.broker.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.favorgrid.store.FileNames;

/** A job folder on the machine of its user, whose broker may reach whatever they may. */
public record UsersFolder(Path folder, Path stateFolder) implements FolderStorage {
    /** The path may also be absolute, as the inputs of a submit file or JDF are. */
    @Override
    public Path locate(String path) {
        return FileNames.locate(folder, path);
    }

    @Override
    public Path origin(Path stored) throws IOException {
        return stored.toRealPath();
    }

    @Override
    public Optional<String> linkedFolder(String link) throws IOException {
        Path place = locate(link);
        return Files.isDirectory(place) && place.toRealPath().startsWith(folder)
                ? Optional.of(folder.relativize(place.toRealPath()).toString())
                : Optional.empty();
    }

    @Override
    public void createLink(Path stored, String target) throws IOException {
        Files.createSymbolicLink(stored, Path.of(target));
    }

    @Override
    public Optional<Path> digestCache() {
        return Optional.of(stateFolder.resolve("user/digests.db"));
    }
}

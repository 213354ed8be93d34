package org.favorgrid.worker.slot;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.favorgrid.protocol.Blob;

/** A slot's copies of its last job's large inputs, kept so that the same user's next job need not copy them again. */
final class Spares {
    private final Path folder;
    private final Map<Blob, Path> files = new HashMap<>();
    private String owner = "";

    Spares(Path folder) {
        this.folder = folder;
    }

    /** Knowing a digest gives no right to a blob. */
    void keepOnlyFor(String next) throws IOException {
        if (!next.equals(owner)) {
            clear();
            owner = next;
        }
    }

    void keep(Blob blob, Path file) throws IOException {
        if (!files.containsKey(blob)) {
            files.put(blob, Files.move(file, folder.resolve("spare-" + UUID.randomUUID())));
        }
    }

    /** Returns whether it had the blob, and has moved it there. */
    boolean take(Blob blob, Path place) throws IOException {
        Path file = files.remove(blob);
        if (file != null) {
            Files.move(file, place);
        }
        return file != null;
    }

    void clear() throws IOException {
        for (Path file : files.values()) {
            Files.deleteIfExists(file);
        }
        files.clear();
    }
}

package org.favorgrid.peer.backup;

import java.io.IOException;
import java.nio.file.Path;
import org.favorgrid.base.FavorException;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.FolderLock;

/**
 * A private, locked folder in which a backup is packed or unpacked. Opening it deletes whatever a killed command left
 * there.
 */
public record BackupWorkFolder(Path folder, FolderLock lock) implements AutoCloseable {
    public static BackupWorkFolder in(FavorHome home) throws IOException {
        Path parent = home.root().resolve("backup");
        FolderLock lock = FolderLock.tryTake(parent)
                .orElseThrow(() -> new FavorException("another backup or restore is under way here. Wait for it."));
        Path folder = parent.resolve("files");
        FileTrees.delete(folder);
        return new BackupWorkFolder(FileTrees.createPrivate(folder), lock);
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            FileTrees.delete(folder);
        }
    }
}

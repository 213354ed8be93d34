package org.favorgrid.broker.journal;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.store.Database;
import org.favorgrid.store.ManifestCodec;

/**
 * The journal's record of each task's latest checkpoint. The checkpoint's files are stored with the attempt that saved
 * it.
 */
public final class CheckpointTable {
    private final Database database;
    private final AttemptTable attempts;

    CheckpointTable(Database database, AttemptTable attempts) {
        this.database = database;
        this.attempts = attempts;
    }

    /** Makes a result that is already in the journal its task's checkpoint. */
    public void save(AttemptResult result) throws IOException {
        long serial = result.attempt().serial();
        database.update(
                "UPDATE task SET checkpoint = ? WHERE number = ?",
                serial,
                result.attempt().task());
        Set<Blob> blobs = new HashSet<>(result.outputs().listings());
        blobs.addAll(List.of(result.stdout(), result.stderr()));
        ManifestCodec.expand(result.outputs(), attempts.blobsOf(serial))
                .values()
                .forEach(entry -> blobs.add(entry.blob()));
        blobs.forEach(blob -> database.update("REPLACE INTO saved VALUES (?, ?)", blob.digest(), serial));
    }

    public Checkpoint of(TaskRecord task) {
        return task.checkpoint() == 0
                ? Checkpoint.NONE
                : attempts.find(task.checkpoint())
                        .map(saved -> new Checkpoint(saved.outputs(), saved.stdout(), saved.stderr()))
                        .orElse(Checkpoint.NONE);
    }

    /** A checkpoint has a cause if it was made from files that are not named, and so must stay in the user's own lab. */
    public boolean isPrivate(long attempt) {
        return attempt != 0
                && attempts.find(attempt)
                        .filter(saved -> !saved.cause().isEmpty())
                        .isPresent();
    }

    /** The latest attempt whose checkpoint has these bytes. */
    public Optional<Long> holding(Blob blob) {
        return database.find(
                "SELECT attempt FROM saved WHERE digest = ? ORDER BY attempt DESC LIMIT 1",
                row -> row.getLong(1),
                blob.digest());
    }

    /** Forgets the checkpoints that no open task would go on from, and returns their attempts. */
    public List<Long> dropUnused() {
        List<Long> unused = database.list(
                "SELECT DISTINCT saved.attempt FROM saved JOIN attempt ON serial = saved.attempt"
                        + " WHERE NOT EXISTS (SELECT 1 FROM task WHERE number = attempt.task AND checkpoint = serial AND task.state = 'WAITING')",
                row -> row.getLong(1));
        for (long serial : unused) {
            database.update("DELETE FROM saved WHERE attempt = ?", serial);
            database.update("DELETE FROM content WHERE attempt = ?", serial);
            database.update(
                    "UPDATE task SET checkpoint = NULL WHERE number = (SELECT task FROM attempt WHERE serial = ?1) AND checkpoint = ?1",
                    serial);
        }
        return unused;
    }
}

package org.favorgrid.broker.journal;

import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.Database;
import org.favorgrid.store.DigestVerifyingStream;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.ManifestCodec;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The journal's table of attempts. It also gives access to the stored output and files of their results. */
public final class AttemptTable {
    private final Database database;
    private final JobStateDirectory directory;

    AttemptTable(Database database, JobStateDirectory directory) {
        this.database = database;
        this.directory = directory;
    }

    /** Records that an attempt runs. Returns false if the journal knew of it already. */
    public boolean start(AttemptId attempt, WorkerId worker, String labName, int slot, String reason) {
        int added = database.update(
                "INSERT OR IGNORE INTO attempt (serial, task, seal, lab, lab_name, worker, slot, reason, state) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'RUNNING')",
                attempt.serial(),
                attempt.task(),
                attempt.seal(),
                worker.lab().hex(),
                labName,
                worker.worker(),
                slot,
                reason);
        if (added == 0) {
            end(attempt, AttemptRecord.State.RUNNING, "");
            return false;
        }
        database.update("UPDATE task SET attempts = attempts + 1 WHERE number = ?", attempt.task());
        return true;
    }

    public void end(AttemptId attempt, AttemptRecord.State state, String cause) {
        database.update(
                "UPDATE attempt SET state = ?, cause = ? WHERE serial = ?", state.name(), cause, attempt.serial());
    }

    public void dropRunning(String cause) {
        database.update("UPDATE attempt SET state = 'DROPPED', cause = ? WHERE state = 'RUNNING'", cause);
    }

    /**
     * Deletes the blobs that no result needs, such as those of a fetch that a crash cut short or of a replica that
     * lost.
     */
    public void dropStrayBlobs() throws IOException {
        for (Path blobs :
                Files.isDirectory(directory.attempts()) ? FileTrees.children(directory.attempts()) : List.<Path>of()) {
            if (database.number(
                            "SELECT count(*) FROM attempt WHERE serial = ? AND state NOT IN ('LOST', 'DROPPED')",
                            FileNames.of(blobs))
                    == 0) {
                FileTrees.deleteQuietly(blobs);
            }
        }
    }

    public void finish(AttemptResult result) {
        long serial = result.attempt().serial();
        database.update(
                "UPDATE attempt SET state = ?, exit_status = ?, cause = ?, millis = ?, peak_memory = ?, stdout = ?, stdout_size = ?, stderr = ?,"
                        + " stderr_size = ?, outputs = ?, usage = ? WHERE serial = ?",
                result.outcome() == AttemptOutcome.WORKER_FAULT
                        ? "LOST"
                        : result.outcome().name(),
                result.exitStatus(),
                result.cause(),
                result.millis(),
                result.peakMemory(),
                digest(result.stdout()),
                result.stdout().size(),
                digest(result.stderr()),
                result.stderr().size(),
                result.outputs().equals(Manifest.EMPTY) ? null : ManifestCodec.encode(result.outputs()),
                result.usage().equals(Bytes.NONE) ? null : result.usage().array(),
                serial);
        for (Bytes bytes : result.inline()) {
            database.update(
                    "REPLACE INTO content VALUES (?, ?, ?)",
                    serial,
                    Blob.of(bytes.array()).digest(),
                    bytes.array());
        }
    }

    /** Records what was put in place, and lets go of every blob but those still needed. */
    public void placed(AttemptRecord attempt, List<ManifestEntry> entries, Set<Blob> stillNeeded) {
        long serial = attempt.id().serial();
        database.update("UPDATE attempt SET outputs = ? WHERE serial = ?", ManifestCodec.encode(entries), serial);
        Path stored = directory.blobsOf(serial);
        Set<String> files =
                new HashSet<>(Arrays.asList(requireNonNullElse(stored.toFile().list(), new String[0])));
        for (ManifestEntry entry : entries) {
            if (entry.blob().size() > 0 && !stillNeeded.contains(entry.blob())) {
                String digest = entry.blob().digest();
                database.update("DELETE FROM content WHERE attempt = ? AND digest = ?", serial, digest);
                if (files.remove(digest)) {
                    stored.resolve(digest).toFile().delete();
                }
            }
        }
        if (files.isEmpty()) {
            stored.toFile().delete();
        }
    }

    public Optional<AttemptRecord> find(long serial) {
        return database.find("SELECT * FROM attempt WHERE serial = ?", AttemptRecord::read, serial);
    }

    public List<AttemptRecord> running() {
        return database.list("SELECT * FROM attempt WHERE state = 'RUNNING'", AttemptRecord::read);
    }

    /** How many tasks have finished or have an attempt that runs. */
    public int runningOrDecided() {
        return (int)
                database.number(
                        "SELECT count(*) FROM (SELECT task FROM finish UNION SELECT task FROM attempt WHERE state = 'RUNNING')");
    }

    /** The total time and the peak memory of a task's attempts that ended in a checkpoint. */
    public record Legs(long millis, long peakMemory) {}

    public Map<Integer, Legs> checkpointed() {
        return database
                .list(
                        "SELECT task, sum(millis), max(peak_memory) FROM attempt WHERE state = 'CHECKPOINTED' GROUP BY task",
                        row -> Map.entry(row.getInt(1), new Legs(row.getLong(2), row.getLong(3))))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public List<AttemptRecord> of(int task) {
        return database.list("SELECT * FROM attempt WHERE task = ? ORDER BY serial", AttemptRecord::read, task);
    }

    /** The results that printed anything, of the tasks from one number up to another. */
    public List<AttemptRecord> printedByNumber(int from, int until) {
        return database.list(
                "SELECT attempt.* FROM task JOIN attempt ON serial = result WHERE number >= ? AND number < ? AND task.state IN ('SUCCEEDED', 'FAILED')"
                        + " AND stdout_size + stderr_size > 0 ORDER BY number",
                AttemptRecord::read,
                from,
                until);
    }

    /** The results that printed anything, from one position up to another in the order in which tasks finished. */
    public List<AttemptRecord> printedByDecision(int from, int until) {
        return database.list(
                "SELECT attempt.* FROM finish JOIN task ON number = finish.task JOIN attempt ON serial = result"
                        + " WHERE sequence >= ? AND sequence < ? AND stdout_size + stderr_size > 0 ORDER BY sequence",
                AttemptRecord::read,
                from,
                until);
    }

    /** The attempt that decided a task, and whether the task has succeeded. An attempt can succeed and have its files refused. */
    public record Decision(AttemptRecord attempt, boolean succeeded) {}

    /** All results from one position up to another, in the order in which tasks finished. */
    public List<Decision> decisions(int from, int until) {
        return database.list(
                "SELECT attempt.*, task.state = 'SUCCEEDED' AS succeeded FROM finish JOIN task ON number = finish.task"
                        + " JOIN attempt ON serial = result WHERE sequence >= ? AND sequence < ? ORDER BY sequence",
                row -> new Decision(AttemptRecord.read(row), row.getBoolean("succeeded")),
                from,
                until);
    }

    /**
     * Whether all that is stored of a result can still be read, and is what it was.
     *
     * @param inFolder its files are in the job folder, so that only its streams and appends are stored
     */
    public boolean isIntact(AttemptRecord attempt, boolean inFolder) throws IOException {
        return isIntact(attempt, entry -> !inFolder || entry.kind() == ManifestEntry.Kind.APPENDED);
    }

    /**
     * Whether what is still stored of a result is what it was, when a crash may have cut its placing short. A large file
     * leaves the store as it is placed, so its absence is no damage.
     */
    public boolean isRestIntact(AttemptRecord attempt) throws IOException {
        Path blobs = directory.blobsOf(attempt.id().serial());
        return isIntact(
                attempt,
                entry -> entry.kind() != ManifestEntry.Kind.FILE
                        || entry.blob().size() <= Limits.INLINE_BLOB_BYTES
                        || Files.exists(blobs.resolve(entry.blob().digest())));
    }

    private boolean isIntact(AttemptRecord attempt, Predicate<ManifestEntry> isStored) throws IOException {
        Blobs.Source stored = blobsOf(attempt.id().serial());
        try {
            Set<Blob> blobs = new HashSet<>(List.of(attempt.stdout(), attempt.stderr()));
            ManifestCodec.expand(attempt.outputs(), stored).values().stream()
                    .filter(isStored)
                    .forEach(entry -> blobs.add(entry.blob()));
            for (Blob blob : blobs) {
                Blobs.copy(stored, blob, OutputStream.nullOutputStream());
            }
            return true;
        } catch (Blobs.MismatchException | NoSuchFileException damage) {
            LoggerFactory.getLogger(AttemptTable.class)
                    .warn(
                            "what was stored of task {} is damaged or gone, so it runs again",
                            attempt.id().task());
            return false;
        }
    }

    /** Opens the stored blobs of an attempt. Each is checked against its digest as it is read. */
    public Blobs.Source blobsOf(long serial) {
        return blob -> {
            if (blob.size() == 0) {
                return InputStream.nullInputStream();
            }
            Optional<byte[]> small = blob.size() > Limits.INLINE_BLOB_BYTES
                    ? Optional.empty()
                    : database.find(
                            "SELECT bytes FROM content WHERE attempt = ? AND digest = ?",
                            row -> row.getBytes(1),
                            serial,
                            blob.digest());
            Path file = directory.blobsOf(serial).resolve(blob.digest());
            return new DigestVerifyingStream(
                    small.isPresent() ? new ByteArrayInputStream(small.get()) : Files.newInputStream(file),
                    blob,
                    "a task's output is damaged in " + (small.isPresent() ? directory.journal() : file),
                    () -> {});
        };
    }

    private static @Nullable String digest(Blob blob) {
        return blob.size() == 0 ? null : blob.digest();
    }
}

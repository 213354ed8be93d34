package org.favorgrid.broker.journal;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.HeapEstimate;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.ManifestCodec;
import org.jspecify.annotations.Nullable;

/**
 * A task as the journal holds it.
 *
 * @param bulk its few largest inputs
 * @param phase how many `wait` lines come before it
 * @param transfers as they were given or, for a JDF or submit file, only what comes back
 * @param checkpoint the serial of the attempt that it goes on from, or zero
 * @param result the serial of the attempt that decided it, or zero
 */
public record TaskRecord(
        int number,
        int line,
        int part,
        int phase,
        String command,
        String script,
        Map<String, String> parameters,
        long recipe,
        long key,
        Manifest inputs,
        long inputBytes,
        List<Blob> bulk,
        CommandPaths paths,
        TaskTransfers transfers,
        State state,
        int attempts,
        long result,
        long checkpoint) {
    /** The journal stores the names. */
    public enum State {
        WAITING,
        /** It has an earlier run's result, which is checked for reuse when its phase begins. */
        RECHECK,
        /** As {@link #RECHECK}, for a result that was held. */
        RECHECK_HELD,
        /** It has no result, and the user has left it out of this run. */
        SKIPPED,
        /** It has an unchecked result, which waits until its lab's sample has passed. */
        HELD,
        /** It has its result, whose files may not all be in place. */
        ACCEPTED,
        SUCCEEDED,
        FAILED
    }

    /** The command that checks its result on the user's machine, or nothing. */
    public String check() {
        return transfers instanceof TaskTransfers.Listed listed ? listed.check() : "";
    }

    /** The same task, with what an earlier run left of it. The manifest is what its result or checkpoint was made from. */
    public TaskRecord with(State newState, int attemptsSoFar, long oldResult, long oldCheckpoint, Manifest madeFrom) {
        return new TaskRecord(
                number,
                line,
                part,
                phase,
                command,
                script,
                parameters,
                recipe,
                key,
                madeFrom,
                inputBytes,
                bulk,
                paths,
                transfers,
                newState,
                attemptsSoFar,
                oldResult,
                oldCheckpoint);
    }

    /** See {@link HeapEstimate}. */
    public long footprint() {
        return HeapEstimate.of(command)
                + HeapEstimate.of(script)
                + HeapEstimate.of(parameters.keySet())
                + HeapEstimate.of(parameters.values())
                + HeapEstimate.of(inputs)
                + paths.footprint()
                + transfers.footprint();
    }

    /** Whether it has an earlier run's result, which has yet to be checked for reuse. */
    public boolean awaitsRecheck() {
        return state == State.RECHECK || state == State.RECHECK_HELD;
    }

    public boolean isFinal() {
        return state == State.SUCCEEDED || state == State.FAILED;
    }

    /** The transfers as one text, which is equal for equal transfers and empty for a task that declares none. */
    public static String stored(TaskTransfers transfers) {
        return ColumnEncoding.of(transfers);
    }

    /** Reads the columns by position, which is much quicker than by name. */
    static TaskRecord read(ResultSet row) throws SQLException {
        String command = row.getString(4);
        return new TaskRecord(
                row.getInt(1),
                row.getInt(2),
                row.getInt(3),
                row.getInt(20),
                command,
                Objects.requireNonNullElse(row.getString(5), command),
                ColumnEncoding.pairs(row.getString(6)),
                row.getLong(7),
                row.getLong(8),
                Journal.manifest(row.getBytes(9)),
                row.getLong(10),
                bulk(row.getBytes(11)),
                ColumnEncoding.paths(row.getString(12), row.getString(13), row.getString(14), row.getString(21)),
                ColumnEncoding.transfers(row.getString(15)),
                State.valueOf(row.getString(16)),
                row.getInt(17),
                row.getLong(18),
                row.getLong(19));
    }

    static byte @Nullable [] store(List<Blob> bulk) {
        return bulk.isEmpty()
                ? null
                : ManifestCodec.encode(bulk.stream()
                        .map(blob -> ManifestEntry.file("b", blob, 0, 0))
                        .toList());
    }

    private static List<Blob> bulk(byte @Nullable [] stored) throws SQLException {
        return stored == null
                ? List.of()
                : Journal.manifest(stored).entries().stream()
                        .map(ManifestEntry::blob)
                        .toList();
    }
}

package org.favorgrid.broker.journal;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.store.FileUsageCodec;
import org.jspecify.annotations.Nullable;

/**
 * A started attempt as the journal holds it.
 *
 * @param usage empty for an attempt of 0.1.0, which saw nothing but its task's inputs
 * @param outputs once it has succeeded, only those that were put in place
 */
public record AttemptRecord(
        AttemptId id,
        WorkerId site,
        String labName,
        int slot,
        String reason,
        State state,
        int exitStatus,
        String cause,
        long millis,
        long peakMemory,
        Blob stdout,
        Blob stderr,
        Manifest outputs,
        Optional<Bytes> usage) {
    /** The journal stores the names. */
    public enum State {
        RUNNING,
        SUCCEEDED,
        CHECKPOINTED,
        FAILED,
        /** It ended without a result, through a fault of its worker. */
        LOST,
        /** It ended without a result, through nobody's fault. */
        DROPPED
    }

    /** Reads the columns by position, which is much quicker than by name. */
    static AttemptRecord read(ResultSet row) throws SQLException {
        byte[] outputs = row.getBytes(18);
        return new AttemptRecord(
                new AttemptId(row.getInt(2), row.getLong(3), row.getLong(1)),
                new WorkerId(new LabId(row.getString(4)), row.getString(6)),
                row.getString(5),
                row.getInt(7),
                row.getString(8),
                State.valueOf(row.getString(9)),
                row.getInt(10),
                row.getString(11),
                row.getLong(12),
                row.getLong(13),
                blob(row.getString(14), row.getLong(15)),
                blob(row.getString(16), row.getLong(17)),
                outputs == null ? Manifest.EMPTY : Journal.manifest(outputs),
                usage(row.getBytes(19)));
    }

    /** The files that the attempt used. The list is empty for an attempt of 0.1.0. */
    public FileUsage used() throws IOException {
        return FileUsageCodec.decode(usage.orElse(Bytes.NONE));
    }

    private static Optional<Bytes> usage(byte @Nullable [] stored) {
        return stored == null
                ? Optional.of(Bytes.NONE)
                : Optional.of(new Bytes(stored)).filter(bytes -> stored.length != 1);
    }

    private static Blob blob(@Nullable String digest, long size) {
        return digest == null ? Blob.EMPTY : new Blob(digest, size);
    }
}

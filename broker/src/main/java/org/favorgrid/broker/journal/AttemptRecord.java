package org.favorgrid.broker.journal;

import java.sql.ResultSet;
import java.sql.SQLException;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.Site;
import org.jspecify.annotations.Nullable;

/**
 * A started attempt as the journal holds it.
 *
 * @param outputs once it has succeeded, only those that were put in place
 */
public record AttemptRecord(
        AttemptId id,
        Site site,
        String labName,
        int slot,
        String reason,
        State state,
        int exitStatus,
        String cause,
        long millis,
        Blob stdout,
        Blob stderr,
        Manifest outputs) {
    /** The journal stores the names. */
    public enum State {
        RUNNING,
        SUCCEEDED,
        FAILED,
        /** Its worker is to blame. */
        LOST,
        /** Nobody is. */
        DROPPED
    }

    static AttemptRecord read(ResultSet row) throws SQLException {
        byte[] outputs = row.getBytes("outputs");
        return new AttemptRecord(
                new AttemptId(row.getInt("task"), row.getLong("seal"), row.getLong("serial")),
                new Site(new LabId(row.getString("lab")), row.getString("worker")),
                row.getString("lab_name"),
                row.getInt("slot"),
                row.getString("reason"),
                State.valueOf(row.getString("state")),
                row.getInt("exit_status"),
                row.getString("cause"),
                row.getLong("millis"),
                blob(row.getString("stdout"), row.getLong("stdout_size")),
                blob(row.getString("stderr"), row.getLong("stderr_size")),
                outputs == null ? Manifest.EMPTY : Journal.manifest(outputs));
    }

    private static Blob blob(@Nullable String digest, long size) {
        return digest == null ? Blob.EMPTY : new Blob(digest, size);
    }
}

package org.favorgrid.broker.journal;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Entry;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.store.Listings;
import org.jspecify.annotations.Nullable;

/**
 * A task as the journal holds it.
 *
 * @param bulk its few largest inputs
 * @param named the paths that its command names; a folder stands for all in it
 * @param appends its targets of {@code >>}
 * @param logs where its standard error goes, if to files
 * @param result the serial of the attempt that decided it, or zero
 */
public record TaskRecord(
        int number,
        int line,
        String command,
        String script,
        long recipe,
        long key,
        Manifest inputs,
        long inputBytes,
        List<Blob> bulk,
        List<String> named,
        List<String> appends,
        List<String> logs,
        State state,
        int attempts,
        long result) {
    /** The journal stores the names. */
    public enum State {
        WAITING,
        /** It has an unchecked result, which waits until its lab's sample has passed. */
        HELD,
        /** It has its result, whose files may not all be in place. */
        ACCEPTED,
        SUCCEEDED,
        FAILED
    }

    public boolean isFinal() {
        return state == State.SUCCEEDED || state == State.FAILED;
    }

    static TaskRecord read(ResultSet row) throws SQLException {
        String command = row.getString("command");
        return new TaskRecord(
                row.getInt("number"),
                row.getInt("line"),
                command,
                Objects.requireNonNullElse(row.getString("script"), command),
                row.getLong("recipe"),
                row.getLong("key"),
                Journal.manifest(row.getBytes("inputs")),
                row.getLong("input_bytes"),
                bulk(row.getBytes("bulk")),
                split(row.getString("named")),
                split(row.getString("appends")),
                split(row.getString("logs")),
                State.valueOf(row.getString("state")),
                row.getInt("attempts"),
                row.getLong("result"));
    }

    static byte @Nullable [] store(List<Blob> bulk) {
        return bulk.isEmpty()
                ? null
                : Listings.encode(
                        bulk.stream().map(blob -> Entry.file("b", blob, 0, 0)).toList());
    }

    private static List<Blob> bulk(byte @Nullable [] stored) throws SQLException {
        return stored == null
                ? List.of()
                : Journal.manifest(stored).entries().stream().map(Entry::blob).toList();
    }

    static String join(List<String> paths) {
        return paths.isEmpty() ? "" : String.join("\0", paths) + "\0";
    }

    private static List<String> split(String joined) {
        return joined.isEmpty()
                ? List.of()
                : List.of(joined.substring(0, joined.length() - 1).split("\0", -1));
    }
}

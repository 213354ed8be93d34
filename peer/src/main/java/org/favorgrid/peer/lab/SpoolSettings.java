package org.favorgrid.peer.lab;

import java.time.Duration;
import java.util.List;
import org.favorgrid.base.Quantities;
import org.favorgrid.store.TomlTable;

/**
 * The settings under {@code [spool]}, for the jobs that users submit.
 *
 * @param userBytes how much each user's jobs may take, unless the operator has set another limit for that user
 * @param freeBytes how much of the peer's disk they must leave free
 * @param fetchedMillis how long a job stays after all its results have been fetched
 */
public record SpoolSettings(long userBytes, long freeBytes, long fetchedMillis) {
    public static final SpoolSettings USUAL = new SpoolSettings(
            100_000_000_000L, 1_000_000_000L, Duration.ofDays(7).toMillis());

    /** Reads a limit on a user's space. With "0", they can submit nothing. */
    public static long limit(String text) {
        return text.equals("0") ? 0 : Quantities.bytes(text);
    }

    static SpoolSettings read(TomlTable table) {
        table.allowing(List.of("user_limit", "keep_free", "keep_fetched"));
        return new SpoolSettings(
                table.parsed("user_limit", SpoolSettings::limit).orElse(USUAL.userBytes),
                table.parsed("keep_free", Quantities::bytes).orElse(USUAL.freeBytes),
                table.parsed("keep_fetched", Quantities::millis).orElse(USUAL.fetchedMillis));
    }
}

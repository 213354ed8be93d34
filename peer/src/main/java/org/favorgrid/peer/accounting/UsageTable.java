package org.favorgrid.peer.accounting;

import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.favorgrid.peer.accounting.UsageBuckets.Bucket;
import org.favorgrid.peer.accounting.UsageBuckets.Size;
import org.favorgrid.peer.ledger.UsageAccount;
import org.favorgrid.peer.ledger.UsageAmount;
import org.favorgrid.peer.ledger.UsageEntry;
import org.favorgrid.protocol.LabId;
import org.favorgrid.store.Database;

/** The lab's use, summed by account and {@linkplain UsageBuckets bucket}. It is part of the {@link LedgerDatabase}, which commits it. */
public final class UsageTable {
    /** Another lab names its own users, and may invent any number. Those beyond this many share one account. */
    static final int MAX_USERS_PER_OTHER_LAB = 1000;

    /** No user can have this name. */
    static final String FURTHER_USERS = "(others)";

    /** What was used in a period, whose edges have been moved to those of their buckets. */
    public record Totals(Instant since, Instant until, Map<UsageAccount, UsageAmount> byAccount) {}

    private record Cell(Bucket bucket, UsageAccount account) {}

    private static final String ADD = " ON CONFLICT DO UPDATE SET core_millis = core_millis + excluded.core_millis,"
            + " gpu_millis = gpu_millis + excluded.gpu_millis,"
            + " wasted_core_millis = wasted_core_millis + excluded.wasted_core_millis,"
            + " wasted_gpu_millis = wasted_gpu_millis + excluded.wasted_gpu_millis, tasks = tasks + excluded.tasks";
    private static final String SUMS =
            "sum(core_millis), sum(gpu_millis), sum(wasted_core_millis), sum(wasted_gpu_millis), sum(tasks)";

    private final Database database;

    UsageTable(Database database) {
        this.database = database;
    }

    /** Adds the entries, and merges a few buckets that have grown old. The lab is this one. */
    public void add(LabId self, List<UsageEntry> entries, ZonedDateTime now) {
        var buckets = new UsageBuckets(now);
        Map<Cell, UsageAmount> cells = new LinkedHashMap<>();
        for (UsageEntry entry : entries) {
            for (long from = entry.from(); from < entry.until(); ) {
                Bucket bucket = buckets.containing(from);
                long until = Math.min(entry.until(), bucket.end());
                cells.merge(new Cell(bucket, entry.account()), entry.perMilli().times(until - from), UsageAmount::plus);
                from = until;
            }
        }
        Map<UsageAccount, Long> ids = new HashMap<>();
        cells.forEach((cell, amount) -> database.update(
                "INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?)" + ADD,
                cell.bucket().size().name(),
                cell.bucket().start(),
                ids.computeIfAbsent(cell.account(), account -> idOf(account, self)),
                amount.coreMillis(),
                amount.gpuMillis(),
                amount.wastedCoreMillis(),
                amount.wastedGpuMillis(),
                amount.tasks()));
        mergeOldest(Size.MINUTE, buckets);
        mergeOldest(Size.HOUR, buckets);
    }

    /** Both edges move back to the start of their bucket, so the totals of adjacent periods add up exactly. */
    public Totals totals(UsagePeriod period, ZonedDateTime now) {
        var buckets = new UsageBuckets(now);
        long since = buckets.containing(period.since().toEpochMilli()).start();
        long until = period.until()
                .map(end -> buckets.containing(end.toEpochMilli()).start())
                .orElse(Long.MAX_VALUE);
        Map<UsageAccount, UsageAmount> sums = new HashMap<>();
        database.list(
                        "SELECT lab, user, user_group, lender, pool, sums.* FROM usage_account JOIN (SELECT " + SUMS
                                + ", account FROM usage WHERE size IN ('MINUTE', 'HOUR', 'DAY') AND start >= ? AND start < ?"
                                + " GROUP BY account) AS sums ON account = id",
                        row -> Map.entry(
                                new UsageAccount(
                                        new LabId(row.getString(1)),
                                        row.getString(2),
                                        row.getString(3),
                                        new LabId(row.getString(4)),
                                        row.getString(5)),
                                new UsageAmount(
                                        row.getLong(6),
                                        row.getLong(7),
                                        row.getLong(8),
                                        row.getLong(9),
                                        row.getLong(10))),
                        since,
                        until)
                .forEach(sum -> sums.put(sum.getKey(), sum.getValue()));
        return new Totals(
                Instant.ofEpochMilli(since),
                period.until().isEmpty() ? now.toInstant() : Instant.ofEpochMilli(until),
                sums);
    }

    /** Fills one larger bucket at a time, so that no turn of the peer takes long. */
    private void mergeOldest(Size size, UsageBuckets buckets) {
        database.find(
                        "SELECT start FROM usage WHERE size = ? ORDER BY start LIMIT 1",
                        row -> row.getLong(1),
                        size.name())
                .map(buckets::containing)
                .filter(larger -> larger.size().compareTo(size) > 0)
                .ifPresent(larger -> {
                    database.update(
                            "INSERT INTO usage SELECT ?, ?, account, " + SUMS
                                    + " FROM usage WHERE size = ? AND start < ? GROUP BY account" + ADD,
                            larger.size().name(),
                            larger.start(),
                            size.name(),
                            larger.end());
                    database.update("DELETE FROM usage WHERE size = ? AND start < ?", size.name(), larger.end());
                });
    }

    private long idOf(UsageAccount account, LabId self) {
        Object[] key = {
            account.lab().hex(),
            account.user(),
            account.group(),
            account.lender().hex(),
            account.pool()
        };
        long id = database.number(
                "SELECT id FROM usage_account WHERE lab = ? AND user = ? AND user_group = ? AND lender = ? AND pool = ?",
                key);
        if (id > 0) {
            return id;
        }
        if (!account.lab().equals(self) && !account.user().equals(FURTHER_USERS) && isFull(account)) {
            return idOf(new UsageAccount(account.lab(), FURTHER_USERS, "", account.lender(), account.pool()), self);
        }
        database.update("INSERT INTO usage_account VALUES (NULL, ?, ?, ?, ?, ?)", key);
        return database.number("SELECT last_insert_rowid()");
    }

    private boolean isFull(UsageAccount account) {
        return database.number(
                        "SELECT count(DISTINCT user) >= ? AND NOT max(user = ?) FROM usage_account WHERE lab = ?",
                        MAX_USERS_PER_OTHER_LAB,
                        account.user(),
                        account.lab().hex())
                > 0;
    }
}

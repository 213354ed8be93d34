package org.favorgrid.peer.accounting;

import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.peer.ledger.LabAccount;
import org.favorgrid.peer.ledger.Ledger;
import org.favorgrid.protocol.LabId;
import org.favorgrid.store.Database;

/**
 * Stores the ledger of favors, the use of slots and the audit log in SQLite. Accounts are also kept in memory, so reading one does no
 * I/O. Only one thread may use it.
 */
public final class LedgerDatabase implements Ledger, AutoCloseable {
    /** One attempt that started on one of this lab's workers. */
    public record Run(Instant time, LabId lab, String user, String job, int task, String worker, String command) {}

    /** The audit log keeps this many of the latest attempts. A long command counts as several. */
    public static final long AUDIT_ROWS = 5_000_000;

    private static final int CHARS_PER_AUDIT_ROW = 1000;

    /** Nothing that is sent depends on the audit log, so it does not cost each turn a flush. */
    private static final long AUDIT_DELAY_MILLIS = 500;

    private final Database database;
    private final UsageTable usage;
    private final Map<LabId, LabAccount> accounts = new HashMap<>();
    private final Set<LabId> changed = new HashSet<>();
    private final List<Run> unlogged = new ArrayList<>();
    private long logBy = Long.MAX_VALUE;

    public LedgerDatabase(Path file) {
        database = Database.open(file, Database.migrationsOf(LedgerDatabase.class));
        usage = new UsageTable(database);
        accounts.putAll(storedAccounts());
    }

    @Override
    public LabAccount account(LabId lab) {
        return accounts.getOrDefault(lab, LabAccount.NONE);
    }

    @Override
    public void enter(Favor favor) {
        int added = database.update(
                "INSERT OR IGNORE INTO favor VALUES (?, ?, ?, ?, ?)",
                favor.lab().hex(),
                favor.direction().name(),
                favor.key(),
                favor.coreSeconds(),
                System.currentTimeMillis());
        if (added > 0) {
            accounts.put(favor.lab(), account(favor.lab()).plus(favor));
            changed.add(favor.lab());
        }
    }

    @Override
    public void reverse(LabId lab, String keyPrefix) {
        // The rows stay, at nothing, so that a repeated result does not earn again.
        String rows = " WHERE lab = ?1 AND direction = 'RECEIVED' AND key >= ?2 AND key < ?2 || '~'";
        double amount = database.find(
                        "SELECT total(core_seconds) FROM favor" + rows, row -> row.getDouble(1), lab.hex(), keyPrefix)
                .orElse(0.0);
        database.update("UPDATE favor SET core_seconds = 0" + rows, lab.hex(), keyPrefix);
        accounts.put(lab, account(lab).withoutReceived(amount));
        changed.add(lab);
    }

    /** The accounts as the file has them now, including those of labs that have been removed. Any thread may ask. */
    public Map<LabId, LabAccount> storedAccounts() {
        Map<LabId, LabAccount> stored = new HashMap<>();
        database.list(
                        "SELECT * FROM account",
                        row -> Map.entry(
                                new LabId(row.getString(1)),
                                new LabAccount(row.getDouble(2), row.getDouble(3), row.getDouble(4))))
                .forEach(account -> stored.put(account.getKey(), account.getValue()));
        return stored;
    }

    public UsageTable usage() {
        return usage;
    }

    public void log(Run run) {
        unlogged.add(run);
    }

    /** Makes the favors so far durable. Returns when it must be called again for the audit log's sake. */
    public long commit(long now) {
        if (!unlogged.isEmpty()) {
            logBy = Math.min(logBy, now + AUDIT_DELAY_MILLIS);
        }
        if (now >= logBy || !changed.isEmpty()) {
            writeLog();
        }
        for (LabId lab : changed) {
            LabAccount account = account(lab);
            database.update(
                    "REPLACE INTO account VALUES (?, ?, ?, ?)",
                    lab.hex(),
                    account.given(),
                    account.received(),
                    account.balance());
        }
        changed.clear();
        database.commit();
        return logBy;
    }

    /** The latest runs that pass the filters, oldest first. An empty filter passes all. */
    public List<Run> runs(Instant since, String lab, String user, String worker, int most) {
        return database.list(
                "SELECT * FROM (SELECT * FROM audit WHERE time >= ? AND ? IN ('', lab) AND ? IN ('', user) AND ? IN ('', worker)"
                        + " ORDER BY sequence DESC LIMIT ?) ORDER BY sequence",
                row -> new Run(
                        Instant.ofEpochMilli(row.getLong("time")),
                        new LabId(row.getString("lab")),
                        row.getString("user"),
                        row.getString("job"),
                        row.getInt("task"),
                        row.getString("worker"),
                        row.getString("command")),
                since.toEpochMilli(),
                lab,
                user,
                worker,
                most);
    }

    @Override
    public void close() {
        writeLog();
        commit(0);
        database.close();
    }

    private void writeLog() {
        logBy = Long.MAX_VALUE;
        if (unlogged.isEmpty()) {
            return;
        }
        long sequence = database.number("SELECT max(sequence) FROM audit");
        for (Run run : unlogged) {
            sequence += 1 + run.command().length() / CHARS_PER_AUDIT_ROW;
            database.update(
                    "INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    sequence,
                    run.time().toEpochMilli(),
                    run.lab().hex(),
                    run.user(),
                    run.job(),
                    run.task(),
                    run.worker(),
                    run.command());
        }
        unlogged.clear();
        database.update("DELETE FROM audit WHERE sequence <= (SELECT max(sequence) FROM audit) - ?", AUDIT_ROWS);
    }
}

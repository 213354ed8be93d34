package org.favorgrid.peer.members;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.favorgrid.base.FavorException;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.Database;

/** What the operator has set for each worker and user: a worker's duty and pool, and a user's share and limits. */
public final class MemberSettingsTable {
    public static final double MAX_SHARE = 1_000_000;

    private final Database database;
    private final MemberTable members;

    MemberSettingsTable(Database database, MemberTable members) {
        this.database = database;
        this.members = members;
    }

    /** Sets a worker's duty, which also ends any time for which it was set aside. */
    public void assign(String worker, LabRules.Duty duty) {
        touch(worker);
        database.update("UPDATE worker SET duty = ?, revision = revision + 1 WHERE name = ?", duty.name(), worker);
    }

    /** Moves a worker to a pool. With no pool, the rules place it again. */
    public void move(String worker, Optional<String> pool) {
        touch(worker);
        database.update("UPDATE worker SET pool = ? WHERE name = ?", pool.orElse(null), worker);
    }

    public void allow(String user, LabRules.Allowance allowance) {
        members.require(Role.USER, user);
        if (!(allowance.share() >= 1 / MAX_SHARE && allowance.share() <= MAX_SHARE) || allowance.limit() < 0) {
            throw new FavorException(
                    "a share is a number above 0 and up to 1,000,000, and a limit a whole number of slots from 0 up.");
        }
        database.update("REPLACE INTO allowance VALUES (?, ?, ?)", user, allowance.share(), allowance.limit());
    }

    /** Without a limit, the one in the settings holds. */
    public void limitSpool(String user, Optional<Long> bytes) {
        members.require(Role.USER, user);
        database.update("DELETE FROM spool_limit WHERE user = ?", user);
        bytes.ifPresent(limit -> database.update("INSERT INTO spool_limit VALUES (?, ?)", user, limit));
    }

    public Optional<Long> spoolLimit(String user) {
        return database.find("SELECT bytes FROM spool_limit WHERE user = ?", row -> row.getLong(1), user);
    }

    public Map<String, LabRules.Placement> placements() {
        return database
                .list(
                        "SELECT name, duty, pool, revision FROM worker",
                        row -> Map.entry(
                                row.getString(1),
                                new LabRules.Placement(
                                        LabRules.Duty.valueOf(row.getString(2)),
                                        Optional.ofNullable(row.getString(3)),
                                        row.getLong(4))))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public Map<String, LabRules.Allowance> allowances() {
        return database
                .list(
                        "SELECT name, share, most FROM allowance",
                        row -> Map.entry(row.getString(1), new LabRules.Allowance(row.getDouble(2), row.getInt(3))))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Deletes what was set for a name, so that whoever gets the name next starts afresh. */
    void forget(Role role, String name) {
        if (role == Role.USER) {
            database.update("DELETE FROM spool_limit WHERE user = ?", name);
        }
        database.update(
                role == Role.WORKER ? "DELETE FROM worker WHERE name = ?" : "DELETE FROM allowance WHERE name = ?",
                name);
    }

    private void touch(String worker) {
        members.require(Role.WORKER, worker);
        database.update("INSERT OR IGNORE INTO worker (name) VALUES (?)", worker);
    }
}

package org.favorgrid.peer.members;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.favorgrid.identity.Invitation;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.Database;

/** The invitations that this lab has issued, and the keys that have redeemed each. */
public final class InvitationTable {
    public static final int MAX_USES = 100_000;

    /** How much of an id is shown, and the least that names an invitation. */
    public static final int ID_CHARS = 8;

    /** An invitation as it is stored. Its id is the fingerprint of its key, and its secret is not kept. */
    public record Issued(String id, Role role, String name, int uses, int used, Instant expires, boolean withdrawn) {
        public String shortId() {
            return id.substring(0, ID_CHARS);
        }

        /** Why it cannot be used now. */
        public Optional<String> refusal(Instant now) {
            if (withdrawn) {
                return Optional.of("was withdrawn");
            }
            return used >= uses
                    ? Optional.of("has been used")
                    : now.isAfter(expires) ? Optional.of("has expired") : Optional.empty();
        }
    }

    private static final String SELECT =
            "SELECT *, (SELECT count(*) FROM redemption WHERE invitation = id) AS used FROM invitation ";

    private final Database database;

    InvitationTable(Database database) {
        this.database = database;
    }

    public void add(Invitation invitation, String name, int uses, Instant expires) {
        database.update(
                "INSERT INTO invitation (id, role, name, uses, expires) VALUES (?, ?, ?, ?, ?)",
                invitation.id(),
                invitation.role().name(),
                name,
                uses,
                expires.toEpochMilli());
    }

    public List<Issued> all() {
        return database.list(SELECT + "ORDER BY rowid", InvitationTable::read);
    }

    public Optional<Issued> find(String id) {
        return database.find(SELECT + "WHERE id = ?", InvitationTable::read, id);
    }

    public void withdraw(String id) {
        database.update("UPDATE invitation SET withdrawn = 1 WHERE id = ?", id);
    }

    /** The invitations for several that are neither withdrawn nor expired, and of which a removed member or a revoked key's machine has a copy. */
    public List<ExposedInvitation> exposed(Instant now) {
        return all().stream()
                .filter(issued -> issued.uses() > 1 && !issued.withdrawn() && !now.isAfter(issued.expires()))
                .map(issued -> new ExposedInvitation(
                        issued,
                        formerHolders(issued.id()),
                        redeemers(issued.id(), "exposed AND NOT removed AND NOT revoked")))
                .filter(exposed -> !exposed.joinedSince().isEmpty()
                        || (!exposed.holders().isEmpty()
                                && exposed.invitation().refusal(now).isEmpty()))
                .toList();
    }

    /** The names of those who joined with it, and whose key has been removed or revoked. */
    List<String> formerHolders(String id) {
        return redeemers(id, "(removed OR revoked)");
    }

    /** Withdraws the invitations that would add a key to this user, and so bring a removed one back. */
    void withdrawUnusedOf(String user) {
        database.update(
                "UPDATE invitation SET withdrawn = 1 WHERE role = 'USER' AND name = ? AND uses = 1 AND id NOT IN (SELECT invitation FROM redemption)",
                user);
    }

    /** Withdraws a removed lab's invitations, so that it cannot come straight back. */
    void withdrawThoseUsedBy(String key) {
        database.update(
                "UPDATE invitation SET withdrawn = 1 WHERE id IN (SELECT invitation FROM redemption WHERE key = ?)",
                key);
    }

    boolean wasRedeemedBy(String id, String key) {
        return database.number("SELECT count(*) FROM redemption WHERE invitation = ? AND key = ?", id, key) > 0;
    }

    void redeem(String id, String key) {
        database.update(
                "INSERT OR IGNORE INTO redemption VALUES (?, ?, ?)",
                id,
                key,
                !formerHolders(id).isEmpty());
    }

    private List<String> redeemers(String id, String condition) {
        return database.list(
                "SELECT DISTINCT name FROM redemption JOIN member USING (key) WHERE invitation = ? AND " + condition
                        + " ORDER BY name",
                row -> row.getString(1),
                id);
    }

    private static Issued read(ResultSet row) throws SQLException {
        return new Issued(
                row.getString("id"),
                Role.valueOf(row.getString("role")),
                row.getString("name"),
                row.getInt("uses"),
                row.getInt("used"),
                Instant.ofEpochMilli(row.getLong("expires")),
                row.getBoolean("withdrawn"));
    }
}

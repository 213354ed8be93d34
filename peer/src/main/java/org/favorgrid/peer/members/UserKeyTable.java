package org.favorgrid.peer.members;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.Database;

/** The keys of the lab's present users, one for each machine. A revoked key is refused for good, and its user stays a member. */
public final class UserKeyTable {
    /** How much of a fingerprint is shown, and the least that names a key. */
    public static final int ID_CHARS = 8;

    /** The time at which a key was last seen is written at most this often. */
    private static final Duration SEEN_STEP = Duration.ofMinutes(1);

    /** The machine's name is its own word when it joined, and may be empty. */
    public record Key(
            String fingerprint, String user, String machine, Instant joined, Optional<Instant> seen, boolean revoked) {
        public String id() {
            return fingerprint.substring(0, ID_CHARS);
        }
    }

    private final Database database;
    private final MemberTable members;

    UserKeyTable(Database database, MemberTable members) {
        this.database = database;
        this.members = members;
    }

    public List<Key> all() {
        return database.list(
                "SELECT * FROM member WHERE role = 'USER' AND NOT removed ORDER BY name, joined",
                row -> new Key(
                        row.getString("key"),
                        row.getString("name"),
                        row.getString("machine"),
                        Instant.ofEpochMilli(row.getLong("joined")),
                        Optional.of(row.getLong("seen"))
                                .filter(time -> time > 0)
                                .map(Instant::ofEpochMilli),
                        row.getBoolean("revoked")));
    }

    /** Throws with a message for the operator if there is no such user. */
    public List<Key> of(String user) {
        members.require(Role.USER, user);
        return all().stream().filter(key -> key.user().equals(user)).toList();
    }

    /** Revokes the key whose fingerprint starts with the id, and returns it. */
    public Key revoke(String id) {
        List<Key> found = all().stream()
                .filter(key -> id.length() >= ID_CHARS && key.fingerprint().startsWith(id))
                .toList();
        if (found.size() > 1) {
            throw new FavorException(
                    "several keys start with " + id + ". Give the whole fingerprint, from `favor peer keys --json`.");
        }
        if (found.isEmpty()) {
            throw new FavorException("no user has a key '" + Texts.brief(id, 100) + "'. `favor peer keys` lists them.");
        }
        database.update(
                "UPDATE member SET revoked = 1 WHERE key = ?", found.get(0).fingerprint());
        return found.get(0);
    }

    void nameMachine(String key, String machine) {
        database.update("UPDATE member SET machine = ? WHERE key = ?", machine, key);
    }

    void seen(String key, Instant now) {
        // Reading first spares most requests the write lock.
        if (Math.abs(now.toEpochMilli() - database.number("SELECT seen FROM member WHERE key = ?", key))
                >= SEEN_STEP.toMillis()) {
            database.update("UPDATE member SET seen = ? WHERE key = ?", now.toEpochMilli(), key);
        }
    }
}

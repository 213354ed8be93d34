package org.favorgrid.peer.members;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.Database;

/** The lab's workers and users, with one row for each key. A removed member's row stays, marked as removed. */
public final class MemberTable {
    public record Member(String key, Role role, String name, boolean removed, boolean revoked) {}

    private final Database database;

    MemberTable(Database database) {
        this.database = database;
    }

    public void add(String key, Role role, String name, Instant now) {
        database.update(
                "REPLACE INTO member (key, role, name, joined) VALUES (?, ?, ?, ?)",
                key,
                role.name(),
                name,
                now.toEpochMilli());
    }

    public Optional<Member> find(String key) {
        return database.find("SELECT * FROM member WHERE key = ?", MemberTable::read, key);
    }

    /** The members with this name that have not been removed. A user has one for each key. */
    public List<Member> named(Role role, String name) {
        return database.list(
                "SELECT * FROM member WHERE role = ? AND name = ? AND NOT removed",
                MemberTable::read,
                role.name(),
                name);
    }

    /** As {@link #named}, but throws with a message for the operator if there is none. */
    List<Member> require(Role role, String name) {
        List<Member> keys = named(role, name);
        if (keys.isEmpty()) {
            throw new FavorException("no %s is called %s. The lab has: %s."
                    .formatted(role.word(), name, Texts.brief(String.join(", ", names(role)), 300)));
        }
        return keys;
    }

    public List<String> names(Role role) {
        return database.list(
                "SELECT DISTINCT name FROM member WHERE role = ? AND NOT removed ORDER BY name",
                row -> row.getString(1),
                role.name());
    }

    /** Each present member's place in the order of joining, from 1. It stands for the name where that may not be shown. */
    public Map<String, Integer> numbers(Role role) {
        Map<String, Integer> numbers = numbersWithRemoved(role);
        numbers.keySet().retainAll(Set.copyOf(names(role)));
        return numbers;
    }

    Map<String, Integer> numbersWithRemoved(Role role) {
        Map<String, Integer> numbers = new HashMap<>();
        database.list(
                        "SELECT name, row_number() OVER (ORDER BY min(rowid)) FROM member WHERE role = ? GROUP BY name",
                        row -> Map.entry(row.getString(1), row.getInt(2)),
                        role.name())
                .forEach(member -> numbers.put(member.getKey(), member.getValue()));
        return numbers;
    }

    void remove(String key) {
        database.update("UPDATE member SET removed = 1 WHERE key = ?", key);
    }

    /** The name, with the first number from this one on that makes it new. A removed user's name stays taken, since their accounts and files go by it. */
    String freeName(Role role, String name, int from) {
        String free = name;
        for (int number = Math.max(2, from); isTaken(role, free); number++) {
            free = name.substring(0, Math.min(name.length(), 56)) + "-" + number;
        }
        return free;
    }

    private boolean isTaken(Role role, String name) {
        return database.number(
                        "SELECT count(*) FROM member WHERE role = ? AND name = ? AND (role = 'USER' OR NOT removed)",
                        role.name(),
                        name)
                > 0;
    }

    private static Member read(ResultSet row) throws SQLException {
        return new Member(
                row.getString("key"),
                Role.valueOf(row.getString("role")),
                row.getString("name"),
                row.getBoolean("removed"),
                row.getBoolean("revoked"));
    }
}

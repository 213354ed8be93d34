package org.favorgrid.peer.members;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.Database;

/** The groups under which the lab's users are accounted. A user is in at most one. */
public final class GroupTable {
    private final Database database;
    private final MemberTable members;

    GroupTable(Database database, MemberTable members) {
        this.database = database;
        this.members = members;
    }

    /** With no group, the user leaves theirs. */
    public void assign(String user, Optional<String> group) {
        members.require(Role.USER, user);
        database.update("DELETE FROM group_member WHERE user = ?", user);
        group.ifPresent(name -> {
            database.update("INSERT OR IGNORE INTO user_group (name) VALUES (?)", name);
            database.update("INSERT INTO group_member VALUES (?, ?)", user, name);
        });
    }

    public Map<String, String> byUser() {
        return database
                .list("SELECT user, user_group FROM group_member", row -> Map.entry(row.getString(1), row.getString(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** A number for each group that there has ever been. It stands for the name where that may not be shown. */
    Map<String, Integer> numbers() {
        return database
                .list("SELECT name, number FROM user_group", row -> Map.entry(row.getString(1), row.getInt(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}

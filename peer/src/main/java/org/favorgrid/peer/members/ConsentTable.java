package org.favorgrid.peer.members;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.peer.sharing.HomeOnlyRule;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.Database;

/** What this lab and others have told each other of their grants, and whose jobs stay at home. */
public final class ConsentTable {
    /** The grants that this lab last told another, and those that it heard in return. */
    public record Exchange(LabId lab, LabGrants told, LabGrants heard) {}

    private static final String EVERYONE = "";

    private final Database database;
    private final MemberTable members;

    ConsentTable(Database database, MemberTable members) {
        this.database = database;
        this.members = members;
    }

    public List<Exchange> exchanges() {
        return database.list(
                "SELECT * FROM exchanged_grants",
                row -> new Exchange(
                        new LabId(row.getString("lab")),
                        new LabGrants(row.getBoolean("told_lends"), row.getBoolean("told_sends")),
                        new LabGrants(row.getBoolean("heard_lends"), row.getBoolean("heard_sends"))));
    }

    public void save(Exchange exchange) {
        database.update(
                "REPLACE INTO exchanged_grants VALUES (?, ?, ?, ?, ?)",
                exchange.lab().hex(),
                exchange.told().lendsTo(),
                exchange.told().sendsTo(),
                exchange.heard().lendsTo(),
                exchange.heard().sendsTo());
    }

    public HomeOnlyRule homeOnly() {
        Set<String> users = new HashSet<>(database.list("SELECT user FROM home_only", row -> row.getString(1)));
        boolean everyone = users.remove(EVERYONE);
        return new HomeOnlyRule(everyone, users);
    }

    /** Sets the rule for one user, or for the lab as a whole. A user's rule outlasts their removal, as their history does. */
    public void keepHome(Optional<String> user, boolean kept) {
        if (kept || user.filter(homeOnly().users()::contains).isEmpty()) {
            user.ifPresent(name -> members.require(Role.USER, name));
        }
        database.update(
                kept ? "REPLACE INTO home_only VALUES (?)" : "DELETE FROM home_only WHERE user = ?",
                user.orElse(EVERYONE));
    }

    /** Returns the labs that 0.1.0 lent to without having accepted them, and forgets them. */
    public Set<LabId> takeFormerlyLentTo() {
        List<LabId> labs = database.list("SELECT lab FROM formerly_lent_to", row -> new LabId(row.getString(1)));
        database.update("DELETE FROM formerly_lent_to");
        return Set.copyOf(labs);
    }
}

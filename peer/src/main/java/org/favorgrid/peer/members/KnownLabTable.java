package org.favorgrid.peer.members;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.identity.LabChain;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.store.Database;

/** The other labs that this one has met, and what its operator has decided about each. */
public final class KnownLabTable {
    /** The fewest digits by which an operator may name a lab. */
    public static final int SHORT_ID_CHARS = 8;

    /** How much of a lab's name is kept when part of its id is added. */
    private static final int BASE_NAME_CHARS = 30;

    /** Whether this lab deals with another at all. The constants' names are stored in the database. */
    public enum Membership {
        /** It is shut out if a lab through which it joined is removed. */
        THROUGH_INVITER,
        /** The operator has accepted it, so it stays even if its inviter is removed. */
        BY_NAME,
        REMOVED
    }

    /** What the operator has decided about one grant. The constants' names are stored in the database. */
    public enum Decision {
        UNDECIDED,
        GRANTED,
        REFUSED
    }

    /**
     * One lab.
     *
     * @param name the one that it goes by here, which no other lab is ever given once this one has been accepted
     * @param inviter the lab that signed its certificate. The founder signed its own.
     */
    public record Lab(
            LabId id,
            String name,
            String chainPem,
            Address address,
            LabId inviter,
            Membership membership,
            Decision lending,
            Decision sending) {
        /** Whether it has been given either grant. */
        public boolean isAccepted() {
            return lending == Decision.GRANTED || sending == Decision.GRANTED;
        }

        public boolean isUndecided() {
            return lending == Decision.UNDECIDED && sending == Decision.UNDECIDED;
        }

        /** Whether an operator who writes this could mean it: by its name here, the name that it chose, or the start of its id. */
        public boolean answersTo(String given) {
            return name.equalsIgnoreCase(given)
                    || baseName().equals(base(given))
                    || (given.length() >= SHORT_ID_CHARS && id.hex().startsWith(given.toLowerCase(Locale.ROOT)));
        }

        /** What labs that chose the same name have in common. */
        public String baseName() {
            int dash = name.lastIndexOf('-');
            boolean hasIdAdded =
                    dash > 0 && name.length() - dash > 6 && id.hex().startsWith(name.substring(dash + 1));
            return base(hasIdAdded ? name.substring(0, dash) : name);
        }

        private static String base(String name) {
            return StringUtils.left(name, BASE_NAME_CHARS).toLowerCase(Locale.ROOT);
        }
    }

    private final Database database;
    private final LabChain self;

    KnownLabTable(Database database, LabChain self) {
        this.database = database;
        this.self = self;
    }

    public List<Lab> all() {
        return database.list("SELECT * FROM lab ORDER BY name", KnownLabTable::read);
    }

    /** The labs that have not been shut out. */
    public List<Lab> welcome() {
        return all().stream()
                .filter(lab -> refusal(LabChain.fromPem(lab.chainPem())).isEmpty())
                .toList();
    }

    /** As {@link #welcome}, but it reads no certificates unless some lab has been removed. */
    public List<Lab> notShutOut() {
        List<Lab> all = all();
        return all.stream().anyMatch(lab -> lab.membership() == Membership.REMOVED) ? welcome() : all;
    }

    public Optional<Lab> find(LabId id) {
        return database.find("SELECT * FROM lab WHERE id = ?", KnownLabTable::read, id.hex());
    }

    /** Finds a lab by the name that the status shows, or by its id. */
    public Lab named(String name) {
        return database.find("SELECT * FROM lab WHERE name = ?1 OR id = ?1", KnownLabTable::read, name)
                .orElseThrow(() -> unknown(name));
    }

    /** Finds the one lab that an operator can mean. Any stranger may choose a name, so one that fits several is refused. */
    public Lab unambiguous(String given) {
        // A whole id cannot be imitated, except as a name.
        List<Lab> all = all();
        List<Lab> meant = all.stream()
                .filter(lab -> lab.id().hex().equals(given))
                .findAny()
                .map(List::of)
                .orElseGet(
                        () -> all.stream().filter(lab -> lab.answersTo(given)).toList());
        if (meant.size() > 1) {
            throw new FavorException(
                    "%d labs could be meant by %s. Ask the operator of the one that you want for its id, and give that:%s"
                            .formatted(
                                    meant.size(),
                                    given,
                                    meant.stream()
                                            .limit(10)
                                            .map(lab -> "\n  " + describe(lab))
                                            .collect(Collectors.joining())));
        }
        return meant.stream().findAny().orElseThrow(() -> unknown(given));
    }

    /** Its name, with what a stranger cannot choose. */
    public String describe(Lab lab) {
        return "%s (id %s, %s)"
                .formatted(
                        lab.name(),
                        lab.id().hex(),
                        lab.inviter().equals(lab.id()) ? "the grid's founder" : "invited by " + nameOf(lab.inviter()));
    }

    /** The name of this lab or another. One that has not been met goes by its id. */
    public String nameOf(LabId lab) {
        return lab.equals(self.id()) ? self.name() : find(lab).map(Lab::name).orElse(lab.hex());
    }

    /** Adds a lab with no grant, or updates the chain and address of one that is known. */
    public Lab meet(LabChain lab, Address address) {
        Optional<Lab> known = find(lab.id());
        if (known.isEmpty()) {
            database.update(
                    "INSERT INTO lab (id, name, chain, address, inviter, membership) VALUES (?, ?, ?, ?, ?, 'THROUGH_INVITER')",
                    lab.id().hex(),
                    freeName(lab),
                    lab.pem(),
                    address.toString(),
                    inviterOf(lab).hex());
        } else if (!known.get().address().equals(address)
                || !known.get().chainPem().equals(lab.pem())) {
            database.update(
                    "UPDATE lab SET chain = ?, address = ?, inviter = ? WHERE id = ?",
                    lab.pem(),
                    address.toString(),
                    inviterOf(lab).hex(),
                    lab.id().hex());
        }
        return find(lab.id()).orElseThrow();
    }

    public void setMembership(LabId lab, Membership membership) {
        database.update("UPDATE lab SET membership = ? WHERE id = ?", membership.name(), lab.hex());
    }

    public void decide(LabId lab, Decision lending, Decision sending) {
        database.update(
                "UPDATE lab SET lending = ?, sending = ? WHERE id = ?", lending.name(), sending.name(), lab.hex());
    }

    /** Why this lab will have nothing to do with that one: it was removed, or came in through one that was. */
    public Optional<String> refusal(LabChain lab) {
        List<LabId> line = new ArrayList<>(List.of(lab.id()));
        line.addAll(lab.inviters());
        for (LabId link : line) {
            Optional<Lab> known = find(link);
            Membership membership = known.map(Lab::membership).orElse(Membership.THROUGH_INVITER);
            if (link.equals(self.id()) || (membership == Membership.BY_NAME && link.equals(lab.id()))) {
                break;
            }
            if (membership == Membership.REMOVED) {
                return Optional.of("lab %s has shut out lab %s%s"
                        .formatted(
                                self.name(),
                                known.orElseThrow().name(),
                                link.equals(lab.id()) ? "" : ", through which " + lab.name() + " joined"));
            }
        }
        return Optional.empty();
    }

    public void delete(LabId lab) {
        database.update("DELETE FROM lab WHERE id = ?", lab.hex());
        database.update("DELETE FROM lab_contact WHERE lab = ?", lab.hex());
        database.update("DELETE FROM exchanged_grants WHERE lab = ?", lab.hex());
    }

    /** If the table is filling up, deletes the unaccepted labs that joined through a removed one. */
    void makeRoom() {
        List<Lab> all = all();
        if (all.size() > Limits.LABS / 2) {
            all.stream()
                    .filter(lab -> lab.membership() == Membership.THROUGH_INVITER
                            && lab.isUndecided()
                            && refusal(LabChain.fromPem(lab.chainPem())).isPresent())
                    .toList()
                    .forEach(lab -> delete(lab.id()));
        }
    }

    /** A lab is its key, so two may pick one name. The later one gets part of its id added, as does a name that looks like an id. */
    private String freeName(LabChain lab) {
        String name = lab.name();
        for (int digits = 6;
                name.equals(self.name())
                        || name.matches("[0-9a-f]{32}")
                        || database.number("SELECT count(*) FROM lab WHERE name = ?", name) > 0;
                digits += 2) {
            name = StringUtils.left(lab.name(), BASE_NAME_CHARS) + "-"
                    + lab.id().hex().substring(0, digits);
        }
        return name;
    }

    private static FavorException unknown(String name) {
        return new FavorException(
                "no other lab is called " + Texts.brief(name, 100) + ". `favor peer labs` lists them.");
    }

    private static LabId inviterOf(LabChain lab) {
        return lab.inviters().stream().findFirst().orElse(lab.id());
    }

    private static Lab read(ResultSet row) throws SQLException {
        String inviter = row.getString("inviter");
        return new Lab(
                new LabId(row.getString("id")),
                row.getString("name"),
                row.getString("chain"),
                Address.parse(row.getString("address")),
                inviter == null ? inviterOf(LabChain.fromPem(row.getString("chain"))) : new LabId(inviter),
                Membership.valueOf(row.getString("membership")),
                Decision.valueOf(row.getString("lending")),
                Decision.valueOf(row.getString("sending")));
    }
}

package org.favorgrid.peer.members;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.identity.LabChain;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabId;
import org.favorgrid.store.Database;

/** The other labs that this one has met, and how far it trusts each. */
public final class KnownLabTable {
    /** Any member can admit labs at no cost, so their number must be limited. */
    static final int MAX_LABS = 1000;

    /** How far a lab is trusted. The constants' names are stored in the database. */
    public enum Trust {
        /** It may borrow from us, but our jobs do not go there. */
        AWAITING,
        ACCEPTED,
        /** The operator has accepted it, so it stays even if its inviter is removed. */
        ACCEPTED_BY_NAME,
        REMOVED
    }

    public record Lab(LabId id, String name, String chainPem, Address address, Trust trust) {
        public boolean isAccepted() {
            return trust == Trust.ACCEPTED || trust == Trust.ACCEPTED_BY_NAME;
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
        return all.stream().anyMatch(lab -> lab.trust() == Trust.REMOVED) ? welcome() : all;
    }

    public Optional<Lab> find(LabId id) {
        return database.find("SELECT * FROM lab WHERE id = ?", KnownLabTable::read, id.hex());
    }

    /** Finds a lab by the name that the status shows, or by its id. */
    public Lab named(String name) {
        return database.find("SELECT * FROM lab WHERE name = ?1 OR id = ?1", KnownLabTable::read, name)
                .orElseThrow(() ->
                        new FavorException("no other lab is called " + name + ". `favor peer status` lists them."));
    }

    /** Adds a lab with this trust, or updates the chain and address of one that is known. */
    public Lab meet(LabChain lab, Address address, Trust trust) {
        Optional<Lab> known = find(lab.id());
        if (known.isEmpty()) {
            database.update(
                    "INSERT INTO lab VALUES (?, ?, ?, ?, ?)",
                    lab.id().hex(),
                    freeName(lab),
                    lab.pem(),
                    address.toString(),
                    trust.name());
        } else if (!known.get().address().equals(address)
                || !known.get().chainPem().equals(lab.pem())) {
            database.update(
                    "UPDATE lab SET chain = ?, address = ? WHERE id = ?",
                    lab.pem(),
                    address.toString(),
                    lab.id().hex());
        }
        return find(lab.id()).orElseThrow();
    }

    public void trust(LabId lab, Trust trust) {
        database.update("UPDATE lab SET trust = ? WHERE id = ?", trust.name(), lab.hex());
    }

    /** Why this lab will have nothing to do with that one: it was removed, or came in through one that was. */
    public Optional<String> refusal(LabChain lab) {
        if (find(lab.id()).isEmpty() && database.number("SELECT count(*) FROM lab") >= MAX_LABS) {
            return Optional.of("lab %s already knows its limit of %d labs".formatted(self.name(), MAX_LABS));
        }
        List<LabId> line = new ArrayList<>(List.of(lab.id()));
        line.addAll(lab.inviters());
        for (LabId link : line) {
            Optional<Lab> known = find(link);
            Trust trust = known.map(Lab::trust).orElse(Trust.AWAITING);
            if (link.equals(self.id()) || (trust == Trust.ACCEPTED_BY_NAME && link.equals(lab.id()))) {
                break;
            }
            if (trust == Trust.REMOVED) {
                return Optional.of("lab %s has shut out lab %s%s"
                        .formatted(
                                self.name(),
                                known.orElseThrow().name(),
                                link.equals(lab.id()) ? "" : ", through which " + lab.name() + " joined"));
            }
        }
        return Optional.empty();
    }

    /** If the table is filling up, deletes the unaccepted labs that joined through a removed one. */
    void makeRoom() {
        List<Lab> all = all();
        if (all.size() > MAX_LABS / 2) {
            all.stream()
                    .filter(lab -> lab.trust() == Trust.AWAITING
                            && refusal(LabChain.fromPem(lab.chainPem())).isPresent())
                    .toList()
                    .forEach(lab -> database.update(
                            "DELETE FROM lab WHERE id = ?", lab.id().hex()));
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
            name = lab.name().substring(0, Math.min(30, lab.name().length())) + "-"
                    + lab.id().hex().substring(0, digits);
        }
        return name;
    }

    private static Lab read(ResultSet row) throws SQLException {
        return new Lab(
                new LabId(row.getString("id")),
                row.getString("name"),
                row.getString("chain"),
                Address.parse(row.getString("address")),
                Trust.valueOf(row.getString("trust")));
    }
}

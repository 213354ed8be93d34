package org.favorgrid.peer.members;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.ContactVersion;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.SignedContact;
import org.favorgrid.store.Database;

/** The latest signed contact of each lab, this lab's own included. Only verified ones are stored. */
public final class ContactTable {
    public record Stored(LabId lab, ContactVersion version, SignedContact signed) {}

    private final Database database;

    ContactTable(Database database) {
        this.database = database;
    }

    public List<Stored> all() {
        return database.list("SELECT * FROM lab_contact", ContactTable::read);
    }

    public Optional<Stored> find(LabId lab) {
        return database.find("SELECT * FROM lab_contact WHERE lab = ?", ContactTable::read, lab.hex());
    }

    /** Returns false, and changes nothing, unless it is later than the one that is stored. */
    public boolean save(LabId lab, ContactVersion version, SignedContact signed) {
        return database.update(
                        """
                        INSERT INTO lab_contact VALUES (?1, ?2, ?3, ?4)
                        ON CONFLICT DO UPDATE SET epoch = ?2, counter = ?3, signed = ?4 WHERE (epoch, counter) < (?2, ?3)""",
                        lab.hex(),
                        version.epoch(),
                        version.counter(),
                        signed.bytes().array())
                > 0;
    }

    private static Stored read(ResultSet row) throws SQLException {
        return new Stored(
                new LabId(row.getString("lab")),
                new ContactVersion(row.getLong("epoch"), row.getLong("counter")),
                new SignedContact(new Bytes(row.getBytes("signed"))));
    }
}

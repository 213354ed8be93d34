package org.favorgrid.broker.journal;

import java.util.List;
import java.util.Optional;
import org.favorgrid.store.Database;

/** The items of a stream that have not come through. */
public final class ItemTable {
    private final Database database;

    ItemTable(Database database) {
        this.database = database;
    }

    /** As one that is on its way. */
    public void put(ItemRecord item) {
        database.update(
                "REPLACE INTO item (id, origin, stage, value, stamp, digest, arrived, entered, missed, state) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 'OPEN')",
                item.id(),
                item.origin(),
                item.stage(),
                item.value(),
                item.stamp(),
                item.digest(),
                item.arrived(),
                item.entered(),
                item.missed());
    }

    /** A line that waits to be let in, which is when its deadline starts. */
    public void putWaiting(long id, String line, String stage) {
        database.update(
                "INSERT INTO item (id, origin, stage, value, stamp, digest, arrived, entered, missed, state) VALUES (?1, ?2, ?3, ?2, '', '', 0, 0, 0, 'RETRY')",
                id,
                line,
                stage);
    }

    public ItemRecord get(long id) {
        return database.find("SELECT * FROM item WHERE id = ?", ItemRecord::read, id)
                .orElseThrow();
    }

    public List<ItemRecord> open() {
        return database.list("SELECT * FROM item WHERE state = 'OPEN' ORDER BY id", ItemRecord::read);
    }

    public void markMissed(long id) {
        database.update("UPDATE item SET missed = 1 WHERE id = ?", id);
    }

    public void remove(long id) {
        database.update("DELETE FROM item WHERE id = ?", id);
    }

    public void setAside(long id, ItemRecord.Trouble trouble) {
        database.update(
                "UPDATE item SET state = 'ASIDE', cause = ?, last_words = ?, hint = ?, files = ? WHERE id = ?",
                trouble.cause(),
                trouble.lastWords(),
                trouble.hint(),
                trouble.files(),
                id);
    }

    /** The next few of those that are set aside, the latest first. */
    public List<ItemRecord.SetAside> aside(long before, int most) {
        return database.list(
                "SELECT * FROM item WHERE id < ? AND state = 'ASIDE' ORDER BY id DESC LIMIT ?",
                ItemRecord::readAside,
                before,
                most);
    }

    public List<ItemRecord.SetAside> asideFrom(String origin) {
        return database.list("SELECT * FROM item WHERE state = 'ASIDE' AND origin = ?", ItemRecord::readAside, origin);
    }

    public long countAside(String stage) {
        return database.number("SELECT count(*) FROM item WHERE state = 'ASIDE' AND stage = ?", stage);
    }

    /** Has all that are set aside wait to be let in again, and returns how many those are. */
    public int retryAll() {
        return database.update("UPDATE item SET state = 'RETRY' WHERE state = 'ASIDE'");
    }

    public long countRetries() {
        return database.number("SELECT count(*) FROM item WHERE state = 'RETRY'");
    }

    public Optional<ItemRecord.SetAside> firstRetry() {
        return database.find("SELECT * FROM item WHERE state = 'RETRY' ORDER BY id LIMIT 1", ItemRecord::readAside);
    }

    /** The names of the stages at which there are any. */
    public List<String> stages() {
        return database.list("SELECT DISTINCT stage FROM item", row -> row.getString(1));
    }
}

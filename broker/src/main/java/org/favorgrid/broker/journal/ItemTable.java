package org.favorgrid.broker.journal;

import java.util.List;
import java.util.Optional;
import org.favorgrid.store.Database;

/**
 * The journal's table of a stream's unfinished items: those in progress, those set aside after a failure, and those
 * that wait for a retry.
 */
public final class ItemTable {
    private final Database database;

    ItemTable(Database database) {
        this.database = database;
    }

    /** Stores the item as being in progress. */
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

    /** Stores a line that the stream has no room for yet. Its deadline starts only when it is admitted. */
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

    /** Marks every item that is set aside for a retry, and returns how many there were. */
    public int retryAll() {
        return database.update("UPDATE item SET state = 'RETRY' WHERE state = 'ASIDE'");
    }

    public long countRetries() {
        return database.number("SELECT count(*) FROM item WHERE state = 'RETRY'");
    }

    public Optional<ItemRecord.SetAside> firstRetry() {
        return database.find("SELECT * FROM item WHERE state = 'RETRY' ORDER BY id LIMIT 1", ItemRecord::readAside);
    }

    /** The names of the stages that have unfinished items. */
    public List<String> stages() {
        return database.list("SELECT DISTINCT stage FROM item", row -> row.getString(1));
    }
}

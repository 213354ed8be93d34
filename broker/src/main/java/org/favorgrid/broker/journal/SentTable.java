package org.favorgrid.broker.journal;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.Database;

/** The journal's record of what other labs have been given, in any run of the job. */
public final class SentTable {
    /** The constants' names are stored in the journal. */
    public enum Kind {
        CHECKPOINT,
        FILE,
        IMAGE,
        SOFTWARE,
        VARIABLE
    }

    /** One thing that a lab was given. Its digest is empty and its size is -1 where they do not apply. */
    public record Item(Kind kind, String name, String digest, long size) {
        public static Item named(Kind kind, String name) {
            return new Item(kind, name, "", -1);
        }

        public static Item file(String path, Blob blob) {
            return new Item(Kind.FILE, JobPaths.forUser(path), blob.digest(), blob.size());
        }
    }

    /** A lab, with the number of attempts whose commands it was sent. */
    public record Recipient(LabId id, String name, long attempts) {}

    private final Database database;
    private final FileTable files;

    SentTable(Database database, FileTable files) {
        this.database = database;
        this.files = files;
    }

    /** Adds a lab or counts more attempts for it. An empty name leaves the one that it has. */
    public void addAttempts(LabId lab, String name, int attempts) {
        database.update("""
                INSERT INTO sent_lab VALUES (?, ?, ?)
                ON CONFLICT DO UPDATE SET name = coalesce(nullif(excluded.name, ''), name), attempts = attempts + excluded.attempts""", lab.hex(), name, attempts);
    }

    public void add(LabId lab, Item item) {
        insert(lab, item.digest(), item.kind().name(), item.name(), item.size());
    }

    /** Adds every file of a listing that the journal has. */
    public void addListing(LabId lab, Blob listing) throws IOException {
        insert(lab, listing.digest(), "LISTING", "", -1);
        if (database.number("SELECT EXISTS (SELECT 1 FROM sent_listed WHERE listing = ?)", listing.digest()) == 0) {
            for (Map.Entry<String, ManifestEntry> listed :
                    files.expand(new Manifest(List.of(), List.of(listing))).entrySet()) {
                if (isFile(listed.getValue())) {
                    Item file = Item.file(listed.getKey(), listed.getValue().blob());
                    database.update(
                            "INSERT OR IGNORE INTO sent_listed VALUES (?, ?, ?, ?)",
                            listing.digest(),
                            file.digest(),
                            file.name(),
                            file.size());
                }
            }
        }
    }

    /** Whether the entry stands for a file's content. */
    public static boolean isFile(ManifestEntry entry) {
        return entry.kind() == ManifestEntry.Kind.FILE && !entry.isPlaceholder();
    }

    /** Whether the lab is listed as having these bytes, under any name. */
    public boolean has(LabId lab, Blob blob) {
        return database.number("""
                        SELECT EXISTS (SELECT 1 FROM sent WHERE lab = ?1 AND digest = ?2)
                            OR EXISTS (SELECT 1 FROM sent INDEXED BY sent_listings CROSS JOIN sent_listed ON listing = sent.digest
                                WHERE lab = ?1 AND kind = 'LISTING' AND sent_listed.digest = ?2)""", lab.hex(), blob.digest()) != 0;
    }

    /** Forgets the files that are not among so many latest rows, and records that the list has a gap. */
    public void keepLatest(int rows) {
        if (database.update(
                        "DELETE FROM sent WHERE rowid <= (SELECT max(rowid) FROM sent) - ? AND kind IN ('FILE', 'CHECKPOINT')",
                        rows)
                > 0) {
            database.update("REPLACE INTO sent_gap VALUES (1)");
        }
    }

    /** Whether more may have been sent than is listed. */
    public boolean hasGap() {
        return database.number("SELECT count(*) FROM sent_gap") != 0;
    }

    public List<Recipient> recipients() {
        return database.list(
                "SELECT lab, coalesce(nullif(name, ''), substr(lab, 1, 8)), attempts FROM sent_lab ORDER BY 2",
                row -> new Recipient(new LabId(row.getString(1)), row.getString(2), row.getLong(3)));
    }

    /** Gives what one lab has, by kind and name, without holding it all in memory. */
    public void forEach(LabId lab, IOConsumer<Item> reader) throws IOException {
        database.forEach(
                """
                SELECT kind, name, digest, size FROM sent WHERE lab = ?1 AND kind <> 'LISTING'
                UNION SELECT 'FILE', listed.name, listed.digest, listed.size FROM sent JOIN sent_listed AS listed ON listing = sent.digest
                    WHERE lab = ?1 AND kind = 'LISTING'
                ORDER BY 1, 2""",
                row -> new Item(Kind.valueOf(row.getString(1)), row.getString(2), row.getString(3), row.getLong(4)),
                reader,
                lab.hex());
    }

    private void insert(LabId lab, String digest, String kind, String name, long size) {
        database.update("INSERT OR IGNORE INTO sent VALUES (?, ?, ?, ?, ?)", lab.hex(), digest, kind, name, size);
    }
}

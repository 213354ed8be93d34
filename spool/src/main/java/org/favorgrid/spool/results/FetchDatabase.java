package org.favorgrid.spool.results;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.spool.job.FileList;
import org.favorgrid.spool.job.HomeFiles;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.store.Database;
import org.favorgrid.store.FileState;
import org.favorgrid.store.ManifestCodec;

/** What fetches need to know of one submitted job beside its journal: their receipts, and the files that were submitted. */
public final class FetchDatabase implements AutoCloseable {
    /** The limit on the receipts of one path. The oldest go first. */
    private static final int MAX_PER_PATH = 32;

    private static final List<String> MIGRATIONS = Database.migrationsOf(FetchDatabase.class);

    private final SpooledJob job;
    private final long submission;
    private final Database database;

    /** The caller keeps submissions away until this is closed. */
    public FetchDatabase(SpooledJob job) throws IOException {
        this.job = job;
        submission = FileState.of(job.submission()).modified();
        database = Database.openOneOfMany(job.fetches(), MIGRATIONS);
    }

    /** Returns a path's receipts, the latest last. */
    public List<FetchReceipt> of(String path) {
        return database.list(
                "SELECT entry, destination, basis, start, part, part_size, done FROM receipt WHERE path = ? ORDER BY number",
                row -> new FetchReceipt(
                        entry(row),
                        row.getString(2),
                        row.getString(3),
                        row.getLong(4),
                        new Blob(row.getString(5), row.getLong(6)),
                        row.getBoolean(7)),
                path);
    }

    /** Returns what has landed in a folder since the job was last submitted, in the order in which it did. */
    public List<ManifestEntry> landedIn(String destination) {
        return database.list(
                "SELECT entry FROM receipt WHERE destination = ? AND submission = ? AND done ORDER BY number",
                FetchDatabase::entry,
                destination,
                submission);
    }

    boolean isFetchedSinceSubmitted(String path) {
        return database.number("SELECT count(*) FROM receipt WHERE path = ? AND submission = ?", path, submission) != 0;
    }

    /** Makes {@link #submitted} true of the latest submission, whose list may be too long to read for every page. */
    void indexSubmitted() throws IOException {
        if (database.number("SELECT submission FROM indexed_list") == submission) {
            return;
        }
        database.update("DELETE FROM submitted");
        database.update("DELETE FROM indexed_list");
        FileList.forEach(
                HomeFiles.submittedList(job),
                entry -> database.update(
                        "REPLACE INTO submitted VALUES (?, ?)", entry.path(), ManifestCodec.encode(List.of(entry))));
        database.update("INSERT INTO indexed_list VALUES (?)", submission);
        database.commit();
    }

    /** Returns what the user's machine had at a path, which is a deletion if it sent nothing. */
    ManifestEntry submitted(String path) {
        return database.find("SELECT entry FROM submitted WHERE path = ?", FetchDatabase::entry, path)
                .orElse(ManifestEntry.deleted(path));
    }

    /** As {@link FileTable#writtenBeyond}, for the paths that have receipts. */
    List<String> pathsBeyond(String path, boolean descending, int most) {
        return database.list(
                descending
                        ? "SELECT DISTINCT path FROM receipt WHERE path < coalesce(nullif(?, ''), x'') ORDER BY path DESC LIMIT ?"
                        : "SELECT DISTINCT path FROM receipt WHERE path > ? ORDER BY path LIMIT ?",
                row -> row.getString(1),
                path,
                most);
    }

    void add(FetchReceipt receipt) {
        database.update(
                "REPLACE INTO receipt VALUES ((SELECT max(number) + 1 FROM receipt), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                receipt.path(),
                receipt.content(),
                ManifestCodec.encode(List.of(receipt.version())),
                receipt.destination(),
                receipt.basis(),
                receipt.start(),
                receipt.part().digest(),
                receipt.part().size(),
                receipt.done(),
                submission);
        database.update(
                "DELETE FROM receipt WHERE number IN (SELECT number FROM receipt WHERE path = ? ORDER BY number DESC LIMIT -1 OFFSET ?)",
                receipt.path(),
                MAX_PER_PATH);
    }

    void commit() {
        database.commit();
    }

    @Override
    public void close() {
        database.close();
    }

    private static ManifestEntry entry(ResultSet row) throws SQLException {
        try {
            return ManifestCodec.decode(row.getBytes(1)).entries().get(0);
        } catch (IOException e) {
            throw new SQLException(e.getMessage(), e);
        }
    }
}

package org.favorgrid.broker.journal;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.broker.storage.FolderStorage;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.Database;
import org.favorgrid.store.FileState;
import org.favorgrid.store.ManifestCodec;
import org.jspecify.annotations.Nullable;

/**
 * The journal's record of the job folder: how each input looked when it was planned, and which files the job has
 * written.
 */
public final class FileTable {
    /**
     * A path as it was when this run was planned.
     *
     * @param content empty unless it is an input
     * @param program a task runs it
     */
    public record Planned(String path, String stamp, Optional<String> content, boolean program) {}

    /** The job's last write to a path. {@code created} says that nothing was there before this job. */
    public record Written(long attempt, String content, String stamp, boolean created) {}

    private static final String PLANNED = "SELECT path, stamp, content, program FROM file WHERE ";

    private final Database database;

    FileTable(Database database) {
        this.database = database;
    }

    /** The digest that any run found for the path with exactly this stamp, if the stamp can be relied on. */
    public Optional<String> knownContent(String path, String stamp) {
        return database.find(
                "SELECT content FROM file WHERE path = ? AND stamp = ? AND content IS NOT NULL AND (settled OR run = (SELECT run FROM job))",
                row -> row.getString(1),
                path,
                stamp);
    }

    /** Notes how a path looks. A note without content never replaces one of the same run. */
    public void note(int run, String path, FileState state, @Nullable String content, boolean settled) {
        database.update("""
                INSERT INTO file (path, run, stamp, size, content, settled) VALUES (?, ?, ?, ?, ?, ?)
                ON CONFLICT DO UPDATE SET stamp = excluded.stamp, size = excluded.size, content = excluded.content, settled = excluded.settled,
                    program = program AND run = excluded.run, run = excluded.run
                WHERE run <> excluded.run OR excluded.content IS NOT NULL""", path, run, state.stamp(), state.size(), content, settled);
    }

    public void markProgram(String path) {
        database.update("UPDATE file SET program = 1 WHERE path = ?", path);
    }

    public void forget(String path) {
        database.update("DELETE FROM file WHERE path = ?", path);
    }

    /** Deletes every stored listing whose digest is not among these. */
    public void keepListings(Set<String> digests) {
        for (String digest : database.list("SELECT digest FROM listing", row -> row.getString(1))) {
            if (!digests.contains(digest)) {
                database.update("DELETE FROM listing WHERE digest = ?", digest);
            }
        }
    }

    public void dropOlderThan(int run) {
        database.update("DELETE FROM file WHERE run <> ?", run);
    }

    public Optional<Planned> planned(String path) {
        return database.find(PLANNED + "path = ?", FileTable::planned, path);
    }

    /** A few of the inputs that have these bytes. */
    public List<Planned> holding(Blob blob) {
        return database.list(PLANNED + "content = ? LIMIT 8", FileTable::planned, blob.digest());
    }

    public List<Blob> largestInputs(int most) {
        return database.list(
                "SELECT DISTINCT content, size FROM file WHERE content IS NOT NULL AND size >= ? ORDER BY size DESC, content LIMIT ?",
                row -> new Blob(row.getString(1), row.getLong(2)),
                Limits.BULK_BYTES,
                most);
    }

    public Optional<Written> written(String path) {
        return database.find(
                "SELECT attempt, content, stamp, created FROM written WHERE path = ?",
                row -> new Written(row.getLong(1), row.getString(2), row.getString(3), row.getBoolean(4)),
                path);
    }

    /** The next few paths that the job has written: after this one, or before it if the order is descending. The empty path starts either. */
    public List<String> writtenBeyond(String path, boolean descending, int most) {
        return database.list(
                descending
                        ? "SELECT path FROM written WHERE path < coalesce(nullif(?, ''), x'') ORDER BY path DESC LIMIT ?"
                        : "SELECT path FROM written WHERE path > ? ORDER BY path LIMIT ?",
                row -> row.getString(1),
                path,
                most);
    }

    public void wrote(String path, Written write) {
        database.update(
                "REPLACE INTO written VALUES (?, ?, ?, ?, ?)",
                path,
                write.attempt(),
                write.content(),
                write.stamp(),
                write.created());
    }

    /** Forgets the job's write to a path, which has been undone. */
    public void unwrote(String path) {
        database.update("DELETE FROM written WHERE path = ?", path);
    }

    /** Whether the job has written the path, and nobody has changed it since. */
    public boolean isAsTheJobLeftIt(FolderStorage folder, String path) throws IOException {
        Optional<Written> written = written(path);
        if (written.isEmpty()) {
            return false;
        }
        Path file = folder.locate(path);
        FileState state = FileState.of(file);
        return state.stamp().equals(written.get().stamp())
                || state.toEntry(path, file).content().equals(written.get().content());
    }

    public Blob saveListing(List<ManifestEntry> entries) {
        byte[] bytes = ManifestCodec.encode(entries);
        Blob listing = Blob.of(bytes);
        database.update("INSERT OR IGNORE INTO listing VALUES (?, ?)", listing.digest(), bytes);
        return listing;
    }

    public Optional<byte[]> listing(Blob blob) {
        return database.find("SELECT bytes FROM listing WHERE digest = ?", row -> row.getBytes(1), blob.digest());
    }

    /** Every input of a task, by path. */
    public NavigableMap<String, ManifestEntry> expand(Manifest inputs) throws IOException {
        return ManifestCodec.expand(
                inputs,
                blob -> new ByteArrayInputStream(
                        listing(blob).orElseThrow(() -> new IOException("the journal lacks a list of files"))));
    }

    private static Planned planned(ResultSet row) throws SQLException {
        return new Planned(
                row.getString(1), row.getString(2), Optional.ofNullable(row.getString(3)), row.getBoolean(4));
    }
}

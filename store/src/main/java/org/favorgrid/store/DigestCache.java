package org.favorgrid.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.favorgrid.protocol.Blob;
import org.jspecify.annotations.Nullable;

/** Remembers the digests of large files across all of a user's jobs, so that an unchanged file is read only once. */
public final class DigestCache implements AutoCloseable {
    /** Some file systems keep times this coarsely, so a younger file could change without its stamp changing. */
    private static final long SETTLING_NANOS = 2_000_000_000L;

    /** A smaller file is hashed in less time than its row takes to write. */
    private static final long MIN_BYTES = 1 << 20;

    private static final int MAX_ROWS = 1_000_000;

    private final Path file;
    private @Nullable Database database;

    public DigestCache(Path file) {
        this.file = file;
    }

    /** Whether any later write must change the file's stamp. */
    public static boolean isSettled(FileState state) {
        return TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()) - state.changed() > SETTLING_NANOS;
    }

    /** A file's digest, and its state from before it was read, which must have been settled by then. */
    public record Hashed(Path file, FileState state, Blob blob) {}

    /** Reads a file, and throws if that has changed since it was looked at. */
    public interface Hasher {
        Blob hash() throws IOException;
    }

    /**
     * Returns the cached digest, or else calls the hasher. The state must have been read just before. Safe for many
     * threads.
     */
    public Blob hash(Path file, FileState state, Hasher hasher) throws IOException {
        if (state.size() < MIN_BYTES) {
            return hasher.hash();
        }
        Optional<Blob> known = find(file, state);
        if (known.isPresent()) {
            return known.get();
        }
        boolean settled = isSettled(state);
        Blob blob = hasher.hash();
        if (settled) {
            remember(List.of(new Hashed(file, state, blob)));
        }
        return blob;
    }

    /** Returns the cached digest of a file of any size. */
    public Optional<Blob> find(Path file, FileState state) throws IOException {
        return database()
                .find(
                        "SELECT digest FROM digest WHERE path = ? AND stamp = ?",
                        row -> new Blob(row.getString(1), state.size()),
                        file.toUri().toString(),
                        state.stamp());
    }

    /** Stores the digests in one transaction, which makes it worth while for small files too. */
    public synchronized void remember(List<Hashed> files) throws IOException {
        for (Hashed each : files) {
            database()
                    .update(
                            "REPLACE INTO digest VALUES (?, ?, ?)",
                            each.file().toUri().toString(),
                            each.state().stamp(),
                            each.blob().digest());
        }
        database().update("DELETE FROM digest WHERE rowid <= (SELECT max(rowid) FROM digest) - ?", MAX_ROWS);
        database().commit();
    }

    private synchronized Database database() throws IOException {
        if (database == null) {
            FileTrees.createPrivate(requireNonNull(file.getParent()));
            database = Database.openOrCopy(file, Database.migrationsOf(DigestCache.class));
        }
        return database;
    }

    @Override
    public synchronized void close() {
        if (database != null) {
            database.close();
        }
    }
}

package org.favorgrid.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOConsumer;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.FormatVersion;
import org.favorgrid.base.Texts;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;

/**
 * One connection to a SQLite file, which one thread writes and any may read. Writes gather in a transaction until {@link #commit},
 * which is how many events share one flush to disk.
 *
 * <p>This is plain JDBC because every job opens a new journal: docs/architecture.md has what the libraries cost.
 */
public final class Database implements AutoCloseable {
    /** Reads one row. */
    public interface Row<T> {
        T read(ResultSet row) throws SQLException;
    }

    /**
     * The bytes per millisecond at which a copy is refreshed, so that following a large job does not load the file
     * server.
     */
    private static final long COPIED_PER_MILLI = 10_000;

    /** SQLite's default. */
    private static final int PAGES_PER_CHECKPOINT = 1000;

    /** How long another process's lock is waited for. */
    private static final int BUSY_MILLIS = 60_000;

    /** How long a file that cannot be opened is tried again. A mount commonly remembers a name for a second. */
    private static final int OPENING_MILLIS = 3_000;

    private static final int OPENING_PAUSE_MILLIS = 100;

    private static final int SMALL_CACHE_KIB = 128;

    private final Path file;
    private final Map<String, PreparedStatement> statements = new HashMap<>();

    /** Empty for a copy, and for a file in a folder that this process has locked. */
    private final Optional<MachineClaim> claim;

    private Connection connection;
    private boolean writing;
    private boolean keepsLog;

    private Database(Path file, Connection connection, Optional<MachineClaim> claim) {
        this.file = file;
        this.connection = connection;
        this.claim = claim;
    }

    /**
     * Opens or creates the file, and brings it up to date. It is refused while another machine has it open.
     *
     * @param migrations one script for each version of the format, oldest first
     */
    public static Database open(Path file, List<String> migrations) {
        try {
            return connect(file, MachineClaim.take(file)).prepared(database -> database.migrate(migrations));
        } catch (IOException e) {
            throw failure(file, e);
        }
    }

    /**
     * Opens the file for a caller that only reads, or whose writes need not last. If another machine may have it open,
     * this opens a copy of it.
     */
    public static Database openOrCopy(Path file, List<String> migrations) {
        return openOrCopy(file, database -> database.migrate(migrations));
    }

    /** As {@link #open}, for one of many files in a folder that this process has locked. It takes no claim, and caches little. */
    public static Database openOneOfMany(Path file, List<String> migrations) {
        return new Database(file, connectWithRetries(file), Optional.empty()).prepared(database -> {
            database.executeOnce("PRAGMA cache_size = -" + SMALL_CACHE_KIB);
            database.migrate(migrations);
        });
    }

    private static Database openOrCopy(Path file, Consumer<Database> preparation) {
        try {
            Optional<MachineClaim> claim = MachineClaim.takeIfFree(file);
            return claim.isPresent() ? connect(file, claim.get()).prepared(preparation) : copyOf(file, preparation);
        } catch (IOException e) {
            throw failure(file, e);
        }
    }

    private static Database copyOf(Path file, Consumer<Database> preparation) throws IOException {
        return DatabaseCopy.open(
                file,
                copy -> new Database(file, connection(file, "jdbc:sqlite:" + copy.toUri()), Optional.empty())
                        .prepared(preparation.andThen(Database::verify)));
    }

    /** Brings a copy up to date, and takes its time over that, since whoever asks will ask again. The file itself always is up to date. */
    public synchronized void refresh(List<String> migrations) {
        if (claim.isPresent()) {
            return;
        }
        try {
            LockSupport.parkNanos(
                    TimeUnit.MILLISECONDS.toNanos(500 + file.toFile().length() / COPIED_PER_MILLI));
            Connection latest = copyOf(file, copy -> copy.migrate(migrations)).connection;
            close();
            statements.clear();
            connection = latest;
        } catch (IOException e) {
            throw failure(file, e);
        }
    }

    private Database prepared(Consumer<Database> preparation) {
        try {
            preparation.accept(this);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
        return this;
    }

    /** Loads SQLite, which the first {@link #open} would otherwise wait for. */
    public static void preload() {
        try (var database = new Database(
                Path.of("memory"), connection(Path.of("memory"), "jdbc:sqlite::memory:"), Optional.empty())) {
            database.update("CREATE TABLE t AS SELECT ?", database.number("SELECT 1"));
        }
    }

    private static Database connect(Path file, MachineClaim claim) throws IOException {
        try {
            return new Database(file, connectWithRetries(file), Optional.of(claim));
        } catch (RuntimeException e) {
            claim.close();
            throw e;
        }
    }

    /**
     * SQLite gives up at once in two states that pass. A mount may still remember a log that another machine has just deleted, which can
     * then be neither opened nor created. And of two that give a new file its log at once, one is told that it is locked, since each
     * would wait for the other.
     */
    private static Connection connectWithRetries(Path file) {
        long start = System.nanoTime();
        while (true) {
            try {
                return connection(file, "jdbc:sqlite:" + file.toUri());
            } catch (FavorException e) {
                int code = e.getCause() instanceof SQLException cause ? cause.getErrorCode() : 0;
                long patience = code == SQLiteErrorCode.SQLITE_BUSY.code
                        ? BUSY_MILLIS
                        : code == SQLiteErrorCode.SQLITE_CANTOPEN.code ? OPENING_MILLIS : 0;
                if (TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) >= patience) {
                    throw e;
                }
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(OPENING_PAUSE_MILLIS));
        }
    }

    private static Connection connection(Path file, String url) {
        var config = new org.sqlite.SQLiteConfig();
        config.setBusyTimeout(BUSY_MILLIS);
        config.setJournalMode(org.sqlite.SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(org.sqlite.SQLiteConfig.SynchronousMode.FULL);
        config.setGetGeneratedKeys(false);
        try {
            return config.createConnection(url);
        } catch (SQLException e) {
            throw failure(file, e);
        }
    }

    /** As {@link #copyTo}, but leaves the file in whatever format it has. */
    public static void copy(Path file, Path copy) {
        try (var database = openOrCopy(file, asItIs -> {})) {
            database.copyTo(copy);
        }
    }

    /** The scripts 1.sql, 2.sql and so on that lie beside a class. */
    public static List<String> migrationsOf(Class<?> owner) {
        List<String> scripts = new ArrayList<>();
        while (true) {
            try (InputStream in = owner.getResourceAsStream((scripts.size() + 1) + ".sql")) {
                if (in == null) {
                    return scripts;
                }
                scripts.add(new String(in.readAllBytes(), UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private void migrate(List<String> migrations) {
        if (number("PRAGMA user_version") == migrations.size()) {
            return;
        }
        begin();
        // Asked again under the lock, since another process may have been first.
        int version = (int) number("PRAGMA user_version");
        FormatVersion.refuseNewer(file, version, migrations.size());
        migrations.subList(version, migrations.size()).forEach(this::script);
        script("PRAGMA user_version = " + migrations.size());
        commit();
    }

    /** Runs statements that take no arguments. */
    public synchronized void script(String sql) {
        begin();
        executeOnce(sql);
    }

    private void executeOnce(String sql) {
        try (var statement = connection.createStatement()) {
            statement.executeUpdate(sql);
        } catch (SQLException e) {
            throw failure(file, e);
        }
    }

    /** Returns how many rows changed. */
    public synchronized int update(String sql, @Nullable Object... arguments) {
        begin();
        return execute(sql, arguments);
    }

    public <T> List<T> list(String sql, Row<T> reader, @Nullable Object... arguments) {
        return listWithin(Long.MAX_VALUE, row -> 0, sql, reader, arguments);
    }

    /** Stops after the row with which their sizes reach the limit. */
    public synchronized <T> List<T> listWithin(
            long limit, ToLongFunction<T> size, String sql, Row<T> reader, @Nullable Object... arguments) {
        try (ResultSet rows = prepare(sql, arguments).executeQuery()) {
            List<T> all = new ArrayList<>();
            for (long total = 0; total < limit && rows.next(); ) {
                T row = reader.read(rows);
                all.add(row);
                total += size.applyAsLong(row);
            }
            return all;
        } catch (SQLException e) {
            throw failure(file, e);
        }
    }

    /** Gives each row to the action as it is read. The action must not use the database. */
    public synchronized <T> void forEach(String sql, Row<T> reader, IOConsumer<T> action, @Nullable Object... arguments)
            throws IOException {
        try (ResultSet rows = prepare(sql, arguments).executeQuery()) {
            while (rows.next()) {
                action.accept(reader.read(rows));
            }
        } catch (SQLException e) {
            throw failure(file, e);
        }
    }

    /** For a query that gives at most one row. */
    public <T> Optional<T> find(String sql, Row<T> reader, @Nullable Object... arguments) {
        List<T> all = list(sql, reader, arguments);
        return all.isEmpty() ? Optional.empty() : Optional.of(all.get(0));
    }

    /** The first column of the only row, or zero. */
    public long number(String sql, @Nullable Object... arguments) {
        return find(sql, row -> row.getLong(1), arguments).orElse(0L);
    }

    /** Reads every page, and throws {@link DamagedDatabaseException} for the first that is not in order. */
    public synchronized void verify() {
        String finding;
        // The check's program and the pages that it read would stay in memory, and a lab has a thousand journals open.
        try (var statement = connection.createStatement()) {
            finding = statement.executeQuery("PRAGMA quick_check(1)").getString(1);
            statement.execute("PRAGMA shrink_memory");
        } catch (SQLException e) {
            throw failure(file, e);
        }
        if (!finding.equals("ok")) {
            Matcher page = Pattern.compile("(?i)page (?:number )?([0-9]+)").matcher(finding);
            throw page.find()
                    ? DamagedDatabaseException.at(
                            file, (Long.parseLong(page.group(1)) - 1) * WriteAheadLogCheck.PAGE_BYTES)
                    : new DamagedDatabaseException(file, "(" + Texts.brief(finding, 200) + ")");
        }
    }

    /** Writes a consistent copy, even while another process writes. */
    public synchronized void copyTo(Path copy) {
        execute("VACUUM INTO ?", copy.toString());
    }

    /** Takes the write lock now, so that what is read next stays true until the commit. */
    public synchronized void begin() {
        if (!writing) {
            claim.ifPresent(MachineClaim::confirm);
            if (claim.filter(MachineClaim::isBeingCopied).isPresent() != keepsLog) {
                // A log that keeps starting again would outrun the copy of a large file.
                keepsLog = !keepsLog;
                // A pragma acts when it is compiled, so it cannot be one of the kept statements.
                executeOnce("PRAGMA wal_autocheckpoint = " + (keepsLog ? 0 : PAGES_PER_CHECKPOINT));
            }
            execute("BEGIN IMMEDIATE");
            writing = true;
        }
    }

    public synchronized boolean isWriting() {
        return writing;
    }

    public synchronized void commit() {
        if (writing) {
            claim.ifPresent(MachineClaim::confirm);
            execute("COMMIT");
            writing = false;
        }
    }

    public synchronized void rollBack() {
        if (writing) {
            writing = false;
            execute("ROLLBACK");
        }
    }

    /** Drops whatever was not committed. */
    @Override
    public synchronized void close() {
        try {
            if (!connection.isClosed()) {
                claim.ifPresent(MachineClaim::confirm);
                connection.close();
                if (claim.isPresent()) {
                    claim.get().close();
                }
            }
        } catch (SQLException e) {
            throw failure(file, e);
        } catch (IOException e) {
            throw failure(file, e);
        }
    }

    private int execute(String sql, @Nullable Object... arguments) {
        try {
            return prepare(sql, arguments).executeUpdate();
        } catch (SQLException e) {
            throw failure(file, e);
        }
    }

    private PreparedStatement prepare(String sql, @Nullable Object[] arguments) throws SQLException {
        PreparedStatement statement = statements.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            statements.put(sql, statement);
        }
        for (int i = 0; i < arguments.length; i++) {
            statement.setObject(i + 1, arguments[i]);
        }
        return statement;
    }

    private static FavorException failure(Path file, SQLException e) {
        if (e.getErrorCode() == SQLiteErrorCode.SQLITE_NOTADB.code) {
            return DamagedDatabaseException.at(file, 0);
        }
        if (e.getErrorCode() == SQLiteErrorCode.SQLITE_CORRUPT.code) {
            return new DamagedDatabaseException(file, "in a page that was just read");
        }
        if (e.getErrorCode() == SQLiteErrorCode.SQLITE_FULL.code) {
            return new FavorException("the disk that holds " + file.getParent() + " is full. Make room there.", e);
        }
        return new FavorException(
                "cannot use %s: %s. Check that its disk has room and that the file is intact."
                        .formatted(file, e.getMessage()),
                e);
    }

    private static FavorException failure(Path file, IOException e) {
        return new FavorException(
                "cannot use %s: %s. Check that you may write in its folder, and that its disk has room."
                        .formatted(file, FileTrees.describe(e)),
                e);
    }
}

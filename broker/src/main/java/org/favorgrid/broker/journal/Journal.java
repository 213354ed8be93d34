package org.favorgrid.broker.journal;

import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.store.Database;
import org.favorgrid.store.ManifestCodec;

/**
 * The SQLite database that holds everything about one job, so that a new broker can resume it. This class handles the
 * job's own row, and gives access to the other tables. Nothing lasts until {@link #commit}. For one thread.
 */
public final class Journal implements AutoCloseable {
    private static final List<String> MIGRATIONS = Database.migrationsOf(Journal.class);

    private static final List<String> PRUNING = List.of(
            "DELETE FROM attempt WHERE serial = ?",
            "DELETE FROM content WHERE attempt = ?",
            "DELETE FROM saved WHERE attempt = ?",
            "DELETE FROM part WHERE attempt = ?",
            "DELETE FROM written WHERE attempt = ?");

    private final JobStateDirectory directory;
    private final Database database;
    private final TaskTable tasks;
    private final AttemptTable attempts;
    private final FileTable files;
    private final AppendTable appends;
    private final CheckpointTable checkpoints;

    private Journal(JobStateDirectory directory, Database database) {
        this.directory = directory;
        this.database = database;
        tasks = new TaskTable(database);
        attempts = new AttemptTable(database, directory);
        files = new FileTable(database);
        appends = new AppendTable(database);
        checkpoints = new CheckpointTable(database, attempts);
    }

    public static Journal open(JobStateDirectory directory) {
        return new Journal(directory, Database.open(directory.journal(), MIGRATIONS));
    }

    /**
     * Opens the journal for reading. While another machine runs the job, this is a copy, which {@link #refresh} brings
     * up to date.
     */
    public static Journal watch(JobStateDirectory directory) {
        return new Journal(directory, Database.openOrCopy(directory.journal(), MIGRATIONS));
    }

    /** Opens the journal of one of the many jobs in a lab's spool. */
    public static Journal openAtLab(JobStateDirectory directory) {
        return new Journal(directory, Database.openOneOfMany(directory.journal(), MIGRATIONS));
    }

    public void refresh() {
        database.refresh(MIGRATIONS);
    }

    static Journal verified(Journal journal) {
        try {
            journal.database.verify();
        } catch (RuntimeException e) {
            journal.close();
            throw e;
        }
        return journal;
    }

    /**
     * The serial from which a run numbers its attempts, so that no serial is used twice even if none was journalled.
     */
    public static long firstSerial(int run) {
        return (long) run << 32;
    }

    public static int runOf(long serial) {
        return (int) (serial >> 32);
    }

    public JobStateDirectory folder() {
        return directory;
    }

    public TaskTable tasks() {
        return tasks;
    }

    public AttemptTable attempts() {
        return attempts;
    }

    public FileTable files() {
        return files;
    }

    public AppendTable appends() {
        return appends;
    }

    public CheckpointTable checkpoints() {
        return checkpoints;
    }

    public TaskGroupTable profiles() {
        return new TaskGroupTable(database);
    }

    public ItemTable items() {
        return new ItemTable(database);
    }

    public StreamTable stream() {
        return new StreamTable(database);
    }

    /** Deletes a task and all that its attempts left here, and returns their serials. */
    public List<Long> prune(int task) {
        List<Long> serials = database.list("SELECT serial FROM attempt WHERE task = ?", row -> row.getLong(1), task);
        for (long serial : serials) {
            for (String statement : PRUNING) {
                database.update(statement, serial);
            }
        }
        tasks.remove(task);
        return serials;
    }

    public PhaseTable phases() {
        return new PhaseTable(database);
    }

    public OutsidePathTable outside() {
        return new OutsidePathTable(database);
    }

    public SentTable sent() {
        return new SentTable(database, files);
    }

    public StayedFileTable stayed() {
        return new StayedFileTable(database);
    }

    public OriginalFileTable originals() {
        return new OriginalFileTable(database);
    }

    public PathChangeTable effects() {
        return new PathChangeTable(database);
    }

    /** The job's numbers. The counter file holds the last number that any of the user's jobs took. */
    public JobNumbers numbers(Path counter) {
        return new JobNumbers(database, counter);
    }

    public OutdatedResultTable outdated() {
        return new OutdatedResultTable(database);
    }

    public SoftwareTable software() {
        return new SoftwareTable(database);
    }

    public RunEnvironmentTable runs() {
        return new RunEnvironmentTable(database);
    }

    public Optional<JobHeader> header() {
        return database.find(
                "SELECT token, secret, created, run, on_grid, home_only FROM job",
                row -> new JobHeader(
                        row.getString(1),
                        row.getLong(2),
                        row.getLong(3),
                        row.getInt(4),
                        row.getBoolean(5),
                        row.getBoolean(6)));
    }

    public Optional<JobStatus> status() {
        Map<String, Long> byLab = new TreeMap<>();
        database.list("SELECT name, results FROM lab_results", row -> Map.entry(row.getString(1), row.getLong(2)))
                .forEach(lab -> byLab.put(lab.getKey(), lab.getValue()));
        return database.find(
                "SELECT * FROM job",
                row -> new JobStatus(
                        JobId.shortId(row.getString("token")),
                        row.getString("name"),
                        row.getString("folder"),
                        row.getString("source"),
                        JobState.valueOf(row.getString("state")),
                        row.getInt("total"),
                        row.getInt("running"),
                        row.getInt("succeeded"),
                        row.getInt("failed"),
                        row.getInt("held"),
                        row.getLong("attempts"),
                        row.getLong("attempts_lost"),
                        new JobStatus.Costs(
                                row.getLong("bytes_sent"),
                                row.getLong("bytes_saved"),
                                row.getLong("replica_millis"),
                                row.getLong("preempted_millis"),
                                row.getLong("check_millis")),
                        row.getString("reason"),
                        row.getString("error"),
                        row.getLong("started"),
                        row.getLong("ended"),
                        byLab));
    }

    /** Forgets every result. What the job wrote in its folder stays known, and so does its id. */
    public void startAfresh(Path jobFolder, String source, long now) {
        int run = header().map(JobHeader::run).orElse(0);
        // The rest of the token is new, so that peers and workers take nothing of the earlier runs for this one's.
        String id = header().map(last -> JobId.shortId(last.token())).orElse("");
        database.script(
                "DELETE FROM job; DELETE FROM task; DELETE FROM attempt; DELETE FROM content; DELETE FROM listing;"
                        + " DELETE FROM part; DELETE FROM stretch; DELETE FROM verdict; DELETE FROM saved; DELETE FROM cause; DELETE FROM caused;"
                        + " DELETE FROM original; DELETE FROM effect; DELETE FROM run; DELETE FROM software; DELETE FROM outdated; DELETE FROM failed_before");
        var random = new SecureRandom();
        byte[] token = new byte[16];
        random.nextBytes(token);
        database.update(
                "INSERT INTO job (folder, source, name, token, secret, created, run) VALUES (?, ?, '', ?, ?, ?, ?)",
                jobFolder.toString(),
                source,
                id + HexFormat.of().formatHex(token).substring(id.length()),
                random.nextLong(),
                now,
                run);
    }

    public JobHeader beginRun(String name, boolean onGrid, boolean homeOnly, long now) {
        database.script(
                "DELETE FROM barrier; DELETE FROM shown; DELETE FROM outside; DELETE FROM outdated WHERE fate <> 'KEPT'; UPDATE job SET phase = 0");
        database.update(
                "UPDATE job SET run = run + 1, name = ?, on_grid = ?, home_only = ?, started = ?, ended = 0, state = 'RUNNING',"
                        + " running = 0, failed = 0, bytes_sent = 0, reason = '', error = '', if_unshared = ''",
                name,
                onGrid,
                homeOnly,
                now);
        return header().orElseThrow();
    }

    /** Returns the options by which the latest run chose among the tasks, or nothing. */
    public String selection() {
        return database.find("SELECT selection FROM job", row -> row.getString(1))
                .orElse("");
    }

    /** Records how this run has chosen among the tasks, and counts the failed ones that it leaves as they are. */
    public void selected(String options) {
        database.update(
                "UPDATE job SET selection = ?1, failed = iif(?1 = '', 0, (SELECT count(*) FROM task WHERE state = 'FAILED'))",
                options);
    }

    /** Begins a run that goes on with the last one's plan, its phase and its failed tasks. No result may be waiting to be placed. */
    public void continueRun() {
        // Only a job's very first run begins at the moment of its creation.
        database.update("UPDATE job SET run = run + 1, started = max(started, created + 1), running = 0, reason = ''");
        Map<TaskRecord.State, Integer> counts = tasks.countByState();
        database.update("UPDATE job SET failed = ?", counts.getOrDefault(TaskRecord.State.FAILED, 0));
        planned(
                status().orElseThrow().total(),
                counts.getOrDefault(TaskRecord.State.SUCCEEDED, 0),
                counts.getOrDefault(TaskRecord.State.HELD, 0));
    }

    /** Records that a lab has planned this run, and in which boot of its machine. */
    public void plannedAtLab(String boot) {
        database.update("UPDATE job SET boot = ?", boot);
    }

    /** Returns what {@link #plannedAtLab} was given, or nothing. */
    public String boot() {
        return database.find("SELECT boot FROM job", row -> row.getString(1)).orElse("");
    }

    /** Whether the job is one that a lab keeps, so that its folder's path is another machine's. */
    public boolean isSubmitted() {
        return !boot().isEmpty();
    }

    public void planned(int total, int kept, int held) {
        database.update("UPDATE job SET total = ?, succeeded = ?, held = ?", total, kept, held);
        database.script(
                "DELETE FROM lab_results; INSERT INTO lab_results SELECT lab_name, count(*) FROM finish"
                        + " CROSS JOIN task ON number = finish.task JOIN attempt ON serial = result WHERE task.state = 'SUCCEEDED' GROUP BY lab_name");
    }

    public void save(JobStatus status) {
        database.update(
                "UPDATE job SET state = ?, total = ?, running = ?, succeeded = ?, failed = ?, attempts = ?, attempts_lost = ?, bytes_sent = ?,"
                        + " bytes_saved = ?, replica_millis = ?, preempted_millis = ?, check_millis = ?, held = ?, reason = ?, error = ?, ended = ?, alive = ?",
                status.state().name(),
                status.total(),
                status.running(),
                status.succeeded(),
                status.failed(),
                status.attempts(),
                status.attemptsLost(),
                status.costs().bytesSent(),
                status.costs().bytesSaved(),
                status.costs().replicaMillis(),
                status.costs().preemptedMillis(),
                status.costs().checkMillis(),
                status.held(),
                status.reason(),
                status.error(),
                status.ended(),
                System.currentTimeMillis());
        status.resultsByLab()
                .forEach((lab, results) -> database.update("REPLACE INTO lab_results VALUES (?, ?)", lab, results));
    }

    public void judge(LabId lab, String name, boolean honest) {
        database.update("REPLACE INTO verdict VALUES (?, ?, ?)", lab.hex(), name, honest);
    }

    /** The labs that --verify found honest, or wrong, with their names. */
    public Map<LabId, String> judged(boolean honest) {
        Map<LabId, String> labs = new LinkedHashMap<>();
        database.list(
                        "SELECT lab, name FROM verdict WHERE honest = ?",
                        row -> Map.entry(new LabId(row.getString(1)), row.getString(2)),
                        honest)
                .forEach(lab -> labs.put(lab.getKey(), lab.getValue()));
        return labs;
    }

    public void markCancelled(long now) {
        database.update("UPDATE job SET state = 'CANCELLED', running = 0, reason = '', ended = ?", now);
    }

    /** Records why a job has failed whose broker could not do so. */
    public void markFailed(String error, long now) {
        database.update(
                "UPDATE job SET state = 'FAILED', running = 0, reason = '', error = ?, ended = ? WHERE state = 'RUNNING'",
                error,
                now);
    }

    /** Whether anything waits to be committed. */
    public boolean isWriting() {
        return database.isWriting();
    }

    public void commit() {
        database.commit();
    }

    public void copyTo(JobStateDirectory other) {
        database.copyTo(other.journal());
    }

    /** Drops whatever was not committed. */
    @Override
    public void close() {
        database.close();
    }

    static Manifest manifest(byte[] stored) throws SQLException {
        try {
            return ManifestCodec.decode(stored);
        } catch (IOException e) {
            throw new SQLException(e.getMessage(), e);
        }
    }
}

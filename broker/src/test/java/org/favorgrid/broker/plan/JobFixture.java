package org.favorgrid.broker.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.FileTable;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.request.RunScope;
import org.favorgrid.broker.software.SettledSoftware;
import org.favorgrid.broker.storage.SpooledFolder;
import org.favorgrid.broker.storage.UsersFolder;
import org.favorgrid.broker.usage.FileUsageCheck;
import org.favorgrid.broker.usage.InputChangeDetector;
import org.favorgrid.broker.usage.ManifestLookup;
import org.favorgrid.broker.usage.UnnamedFileDetector;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.list.TaskList;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.SchedulingOptions;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileUsageCodec;

/** A job with a real folder and a real journal. Tests plan it as {@code favor run} does, and then say how each task ended. */
public final class JobFixture implements AutoCloseable {
    public static final WorkerId WORKER = new WorkerId(new LabId("a".repeat(32)), "oak");

    public final Path folder;
    public final JobStateDirectory state;

    /** These apply from the next plan on. */
    public FolderAccess.Mode mode = FolderAccess.Mode.WHOLE;

    public JobRequest.Start start = JobRequest.Start.AS_LEFT;
    public RunScope scope = RunScope.WHOLE;
    public TaskTransfers.Inferred transfers = TaskTransfers.Inferred.NONE;
    public Map<String, String> usersEnvironment = Map.of();
    public String setup = "";
    public boolean onGrid;

    /** The folder is then a lab's copy of one that the user has in their home. */
    public boolean isSubmitted;

    public List<Path> software = List.of();

    private final Path root;
    private Journal journal;
    private FolderView view;
    private JobPlanner planner;
    private PhaseSequencer phases;
    private int attempts;

    public JobFixture(Path temporary) throws IOException {
        root = temporary.toRealPath();
        folder = Files.createDirectory(root.resolve("job"));
        state = new JobStateDirectory(Files.createDirectories(root.resolve("state/jobs/1")));
        open();
    }

    public Journal journal() {
        return journal;
    }

    public FolderView view() {
        return view;
    }

    JobPlanner planner() {
        return planner;
    }

    PhaseSequencer phases() {
        return phases;
    }

    public Path write(String path, String text) throws IOException {
        Files.createDirectories(folder.resolve(path).getParent());
        return Files.writeString(folder.resolve(path), text);
    }

    /** Begins a new run of this task list. */
    public JobPlanner.Plan plan(String... lines) throws IOException {
        var text = new ByteArrayInputStream(String.join("\n", lines).getBytes(UTF_8));
        return plan(new TaskList("tasks.txt", text, transfers, TaskProfile.PLAIN));
    }

    public JobPlanner.Plan plan(JobDescription description) throws IOException {
        restart();
        phases = new PhaseSequencer(request(), journal, view);
        planner = new JobPlanner(
                request(),
                journal,
                view,
                description,
                isSubmitted
                        ? new PlanPurpose.RunSubmitted(new SettledSoftware(List.of(), false, ""))
                        : new PlanPurpose.Run());
        JobPlanner.Plan plan = planner.begin(false, PlanProgress.UNWATCHED);
        phases.start(plan, planner.tasks());
        journal.commit();
        return plan;
    }

    /** Opens the journal again, as the next broker would. Whatever was not committed is lost. */
    public void restart() throws IOException {
        close();
        open();
    }

    public TaskRecord task(int number) {
        return journal.tasks().find(number).orElseThrow();
    }

    public List<TaskRecord.State> states() {
        return journal.tasks().page(0).stream().map(TaskRecord::state).toList();
    }

    /** The task succeeds, after it has used the folder in these ways. */
    public void succeed(int task, FileUse... uses) throws IOException {
        end(task, 0, "", "", new FileUsage(List.of(uses), true, true));
    }

    public void fail(int task, int exitStatus, String stderr, FileUse... uses) throws IOException {
        end(task, exitStatus, "", stderr, new FileUsage(List.of(uses), true, true));
    }

    /** Journals the last attempt of a task. */
    public void end(int task, int exitStatus, String stdout, String stderr, FileUsage usage) throws IOException {
        long serial = Journal.firstSerial(journal.header().orElseThrow().run()) + ++attempts;
        var attempt = new AttemptId(task, 0, serial);
        var reported = new AttemptResult(
                attempt,
                exitStatus == 0 ? AttemptOutcome.SUCCEEDED : AttemptOutcome.FAILED,
                exitStatus,
                exitStatus == 0 ? "" : "exit " + exitStatus,
                1,
                0,
                Blob.of(stdout.getBytes(UTF_8)),
                Blob.of(stderr.getBytes(UTF_8)),
                Manifest.EMPTY,
                FileUsageCodec.encode(usage),
                store(serial, stdout, stderr));
        var inputs = new ManifestLookup(journal.files());
        var check = new FileUsageCheck(
                request(),
                journal,
                view,
                new InputChangeDetector(view),
                inputs,
                new UnnamedFileDetector(view, inputs, ""));
        journal.attempts().start(attempt, WORKER, "alpha", 0, "");
        journal.attempts().finish(check.check(task(task), reported, false));
        journal.tasks().decide(attempt, exitStatus == 0 ? TaskRecord.State.SUCCEEDED : TaskRecord.State.FAILED);
        journal.commit();
    }

    /** Adds a file to the outputs of a task that has succeeded, and puts it in the job folder. */
    public void place(int task, String path, String text) throws IOException {
        AttemptRecord attempt = journal.attempts().find(task(task).result()).orElseThrow();
        view.originals().willChange(path, task);
        Path file = write(path, text);
        FileState placed = FileState.of(file);
        ManifestEntry output = placed.toEntry(path, file);
        journal.files()
                .wrote(path, new FileTable.Written(attempt.id().serial(), output.content(), placed.stamp(), true));
        journal.attempts().placed(attempt, List.of(output), Set.of());
        journal.commit();
    }

    /** Ends the run in this state, after 2.5 seconds. */
    public JobStatus finish(JobState end) {
        long started = journal.status().orElseThrow().started();
        List<TaskRecord.State> states = states();
        var status = new JobStatus(
                "0123456789ab",
                "demo",
                folder.toString(),
                "-",
                end,
                states.size(),
                0,
                Collections.frequency(states, TaskRecord.State.SUCCEEDED),
                Collections.frequency(states, TaskRecord.State.FAILED),
                0,
                attempts,
                0,
                new JobStatus.Costs(0, 0, 0, 0, 0),
                "",
                "",
                started,
                started + 2500,
                Map.of());
        journal.save(status);
        journal.commit();
        return status;
    }

    public FileUse read(String path) throws IOException {
        return new FileUse(
                path, FileUse.Kind.OPENED, view.find(path).orElseThrow().version());
    }

    public static FileUse missed(String path) {
        return new FileUse(path, FileUse.Kind.MISSING, 0);
    }

    public static FileUse listed(String path) {
        return new FileUse(path, FileUse.Kind.LISTED, 1);
    }

    @Override
    public void close() {
        view.close();
        journal.close();
    }

    /** Writes large streams to files, as a fetch would, and returns the small ones. */
    private List<Bytes> store(long serial, String... streams) throws IOException {
        List<Bytes> inline = new ArrayList<>();
        for (String stream : streams) {
            byte[] bytes = stream.getBytes(UTF_8);
            if (bytes.length > Limits.INLINE_BLOB_BYTES) {
                Files.write(
                        Files.createDirectories(state.blobsOf(serial))
                                .resolve(Blob.of(bytes).digest()),
                        bytes);
            } else {
                inline.add(new Bytes(bytes));
            }
        }
        return inline;
    }

    private void open() throws IOException {
        journal = Journal.open(state);
        view = new FolderView(request(), journal, false);
    }

    public JobRequest request() {
        Path users = isSubmitted ? root.resolve("user/job") : folder;
        return new JobRequest(
                users,
                users.toString(),
                mode,
                root.resolve("user"),
                root.resolve("state"),
                "-",
                "demo",
                new TreeMap<>(),
                Set.of(),
                setup,
                start,
                4,
                SchedulingOptions.DEFAULT,
                scope,
                onGrid,
                false,
                false,
                software,
                Set.of(),
                true,
                usersEnvironment,
                0022,
                isSubmitted
                        ? new SpooledFolder(folder, users, root.resolve("software"))
                        : new UsersFolder(folder, root.resolve("state")));
    }
}

package org.favorgrid.simulator.grid;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.core.RecoveredState;
import org.favorgrid.broker.core.SchedulableTask;
import org.favorgrid.broker.core.TaskSource;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.result.ResultJournal;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.SchedulingPolicy;
import org.jspecify.annotations.Nullable;

/** A job's journal, kept in memory. What has been committed outlives the job's broker, and the rest dies with it. */
final class SimJournal implements ResultJournal {
    /**
     * A task's state.
     *
     * @param result the serial of the attempt that decided it, or zero
     * @param sequence rises with each decision
     */
    record Task(int number, TaskRecord.State state, long result, long sequence) {}

    /** How far one of a stream's items has come. The times are those of the wall clock. */
    record Item(int stage, long arrived, long entered, boolean hasLeft) {}

    private record Attempt(
            BrokerEffect.Started start,
            AttemptRecord.State state,
            @Nullable AttemptResult result) {}

    final MemoryTransaction transaction = new MemoryTransaction();

    /** Every item that the stream has taken in, by its number. */
    final Map<Long, Item> items = new TreeMap<>();

    private final SimJob job;
    private final Workload workload;

    /**
     * The tasks by their numbers. A task that is missing here is waiting, unless the job is a stream, in which case it
     * does not exist.
     */
    private final Map<Integer, Task> tasks = new HashMap<>();

    private final Map<Long, Attempt> attempts = new HashMap<>();
    private final Map<Integer, Checkpoint> checkpoints = new HashMap<>();
    private final Map<LabId, Boolean> verdicts = new HashMap<>();
    private long decisions;
    private int run;

    SimJournal(SimJob job, Workload workload) {
        this.job = job;
        this.workload = workload;
    }

    @Override
    public boolean start(BrokerEffect.Started started) {
        boolean isNew = !attempts.containsKey(started.attempt().serial());
        transaction.put(attempts, started.attempt().serial(), new Attempt(started, AttemptRecord.State.RUNNING, null));
        return isNew;
    }

    @Override
    public void finish(AttemptResult result) {
        update(result.attempt(), AttemptRecord.State.valueOf(result.outcome().name()), result);
    }

    @Override
    public void end(AttemptId attempt, AttemptRecord.State state, String cause) {
        update(attempt, state, null);
    }

    @Override
    public void saveCheckpoint(AttemptResult result) {
        transaction.put(
                checkpoints,
                result.attempt().task(),
                new Checkpoint(result.outputs(), result.stdout(), result.stderr()));
    }

    @Override
    public void decide(AttemptId attempt, TaskRecord.State state) {
        setTask(attempt.task(), state, attempt.serial());
        transaction.remove(checkpoints, attempt.task());
        job.noteOnCommit(
                state == TaskRecord.State.FAILED
                        ? new BrokerEffect.GiveUp(attempt)
                        : new BrokerEffect.Accept(workerOf(attempt.serial()), resultOf(attempt.serial()), false));
    }

    @Override
    public void hold(AttemptId attempt) {
        setTask(attempt.task(), TaskRecord.State.HELD, attempt.serial());
    }

    @Override
    public void settle(int task, TaskRecord.State state) {
        Task accepted = requireNonNull(tasks.get(task));
        transaction.put(tasks, task, new Task(task, state, accepted.result(), accepted.sequence()));
    }

    @Override
    public void reopen(int task) {
        setTask(task, TaskRecord.State.WAITING, 0);
    }

    @Override
    public void judge(BrokerEffect.Judged verdict) {
        transaction.put(verdicts, verdict.lab(), verdict.honest());
    }

    @Override
    public Optional<AttemptRecord> attempt(long serial) {
        return Optional.ofNullable(attempts.get(serial)).map(SimJournal::toRecord);
    }

    @Override
    public List<AttemptRecord> held(int group, LabId lab, int afterTask) {
        return heldIn(group)
                .filter(result ->
                        result.id().task() > afterTask && result.site().lab().equals(lab))
                .sorted(Comparator.comparingInt(result -> result.id().task()))
                .limit(workload.page)
                .toList();
    }

    @Override
    public List<AttemptRecord> unplaced() {
        return tasksIn(TaskRecord.State.ACCEPTED)
                .map(task -> attempt(task.result()).orElseThrow())
                .toList();
    }

    @Override
    public void commit() throws IOException {
        if (transaction.hasChanges()) {
            job.requireRoomInJournal();
            job.reach(CrashPoint.BEFORE_COMMIT);
        }
        transaction.commit();
    }

    AttemptResult resultOf(long serial) {
        return requireNonNull(requireNonNull(attempts.get(serial)).result());
    }

    WorkerId workerOf(long serial) {
        return requireNonNull(attempts.get(serial)).start().site();
    }

    /** Returns the tasks that are in one state, in the order in which they reached it. */
    Stream<Task> tasksIn(TaskRecord.State state) {
        return tasks.values().stream()
                .filter(task -> task.state() == state)
                .sorted(Comparator.comparingLong(Task::sequence));
    }

    boolean hasTask(int number) {
        return tasks.containsKey(number);
    }

    /** Gives a stream a new task. */
    void addTask(int number) {
        setTask(number, TaskRecord.State.WAITING, 0);
    }

    /** Deletes a stream's task, with all its attempts. */
    void removeTask(int number) {
        transaction.remove(tasks, number);
        for (Attempt attempt : List.copyOf(attempts.values())) {
            if (attempt.start().attempt().task() == number) {
                transaction.remove(attempts, attempt.start().attempt().serial());
            }
        }
    }

    List<RecoveredState.Running> running() {
        return attempts.values().stream()
                .filter(attempt -> attempt.state() == AttemptRecord.State.RUNNING)
                .map(Attempt::start)
                .sorted(Comparator.comparingLong(start -> start.attempt().serial()))
                .map(start -> new RecoveredState.Running(start.attempt(), start.site(), start.slot()))
                .toList();
    }

    void dropRunning() {
        running().forEach(each -> update(each.attempt(), AttemptRecord.State.DROPPED, null));
    }

    /** Frees the memory of a job that is over. */
    void clear() {
        tasks.clear();
        attempts.clear();
    }

    /**
     * Returns what a new broker finds. Tasks that failed wait again, as they do when a user runs the same command again.
     *
     * @param policies gives each task group its scheduling policy
     */
    RecoveredState beginRun(long ageMillis, IntFunction<SchedulingPolicy> policies) {
        tasksIn(TaskRecord.State.FAILED).toList().forEach(task -> reopen(task.number()));
        return new RecoveredState(
                Journal.firstSerial(++run),
                run == 1 ? OptionalLong.empty() : OptionalLong.of(ageMillis),
                judged(true),
                judged(false),
                IntStream.range(0, workload.parts.size())
                        .mapToObj(group -> group(group, policies.apply(group)))
                        .toList());
    }

    private void setTask(int number, TaskRecord.State state, long result) {
        transaction.put(tasks, number, new Task(number, state, result, ++decisions));
    }

    /** As in SQL, an update of an attempt that is not there does nothing. */
    private void update(AttemptId attempt, AttemptRecord.State state, @Nullable AttemptResult result) {
        Attempt known = attempts.get(attempt.serial());
        if (known != null) {
            transaction.put(attempts, attempt.serial(), new Attempt(known.start(), state, result));
        }
    }

    private static AttemptRecord toRecord(Attempt attempt) {
        BrokerEffect.Started start = attempt.start();
        Optional<AttemptResult> result = Optional.ofNullable(attempt.result());
        return new AttemptRecord(
                start.attempt(),
                start.site(),
                start.labName(),
                start.slot(),
                start.reason(),
                attempt.state(),
                result.map(AttemptResult::exitStatus).orElse(0),
                result.map(AttemptResult::cause).orElse(""),
                result.map(AttemptResult::millis).orElse(0L),
                result.map(AttemptResult::peakMemory).orElse(0L),
                result.map(AttemptResult::stdout).orElse(Blob.EMPTY),
                result.map(AttemptResult::stderr).orElse(Blob.EMPTY),
                result.map(AttemptResult::outputs).orElse(Manifest.EMPTY),
                result.map(AttemptResult::usage));
    }

    private RecoveredState.Part group(int group, SchedulingPolicy policy) {
        List<Task> known = tasks.values().stream()
                .filter(task -> workload.groupOf(task.number()) == group)
                .toList();
        int waiting = (int) known.stream()
                .filter(task -> task.state() == TaskRecord.State.WAITING)
                .count();
        return new RecoveredState.Part(
                workload.groupConfig(new JobId(job.id.lab(), job.id.user(), job.id.token(), group)),
                new Source(group),
                workload.isStream() ? waiting : waiting + workload.tasksIn(group) - known.size(),
                heldIn(group).map(result -> result.site().lab()).collect(Collectors.toSet()),
                running().stream()
                        .filter(each -> workload.groupOf(each.attempt().task()) == group)
                        .toList(),
                policy);
    }

    private Stream<AttemptRecord> heldIn(int group) {
        return tasksIn(TaskRecord.State.HELD)
                .filter(task -> workload.groupOf(task.number()) == group)
                .map(task -> attempt(task.result()).orElseThrow());
    }

    private Set<LabId> judged(boolean honest) {
        return verdicts.entrySet().stream()
                .filter(each -> each.getValue() == honest)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    private final class Source implements TaskSource {
        private final int group;
        private int last;

        Source(int group) {
            this.group = group;
        }

        @Override
        public List<SchedulableTask> next() {
            List<SchedulableTask> page = new ArrayList<>();
            while (page.size() < workload.page && last < workload.tasks) {
                find(++last).ifPresent(page::add);
            }
            return page;
        }

        @Override
        public Optional<SchedulableTask> find(int number) {
            return number >= 1 && number <= workload.tasks && waits(number)
                    ? Optional.of(task(number))
                    : Optional.empty();
        }

        @Override
        public int lastNumber() {
            return workload.tasks;
        }

        @Override
        public void rewind() {
            last = 0;
        }

        @Override
        public List<Blob> largestInputs() {
            return workload.allInputs;
        }

        private boolean waits(int number) {
            Task task = tasks.get(number);
            return workload.groupOf(number) == group
                    && (task == null ? !workload.isStream() : task.state() == TaskRecord.State.WAITING);
        }

        private SchedulableTask task(int number) {
            List<Blob> inputs = workload.inputs.apply(number);
            return new SchedulableTask(
                    number,
                    job.id.token().hashCode() * 31L + number,
                    0,
                    "",
                    Optional.empty(),
                    Manifest.EMPTY,
                    inputs.stream().mapToLong(Blob::size).sum(),
                    inputs,
                    workload.outputs(),
                    checkpoints.getOrDefault(number, Checkpoint.NONE),
                    false,
                    false);
        }
    }
}

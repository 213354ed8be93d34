package org.favorgrid.simulator.grid;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.favorgrid.broker.core.TaskGroupConfig;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.TaskSettings;
import org.favorgrid.replication.SchedulingOptions;

/** Describes a job or stream to simulate. The methods that set an option change it and return it, so that calls can be chained. */
public final class Workload {
    /**
     * The form of a stream. Its tasks are numbered from one, item by item and then stage by stage.
     *
     * @param gapMillis the time from one item's arrival to the next one's
     * @param deadlineMillis the time that an item has for all stages, or zero for no deadline
     * @param maxRunning the most tasks that one stage may run at once
     */
    public record StreamShape(int items, int stages, long gapMillis, long deadlineMillis, int maxRunning) {
        public long itemOf(int task) {
            return (task - 1) / stages + 1L;
        }

        public int stageOf(int task) {
            return (task - 1) % stages;
        }
    }

    static final int CHECKPOINT_CODE = 85;
    static final String STATE_FILE = "state";

    private static final OutputSelection SAVING = new OutputSelection(List.of(), List.of(), List.of(STATE_FILE));

    public final int tasks;
    final IntToLongFunction work;
    String user = "user";
    IntPredicate failing = task -> false;
    IntFunction<List<Blob>> inputs = task -> List.of();
    List<Blob> allInputs = List.of();
    int maxRunning = Integer.MAX_VALUE;
    int retries = 2;
    boolean homeOnly;
    List<TaskNeeds> parts = List.of(TaskNeeds.NONE);
    long checkpointEvery = Long.MAX_VALUE;
    int page = 32;
    SchedulingOptions strategy = SchedulingOptions.DEFAULT;
    Optional<StreamShape> stream = Optional.empty();

    private Workload(int tasks, IntToLongFunction work) {
        this.tasks = tasks;
        this.work = work;
    }

    public static Workload of(int tasks, long millis) {
        return of(tasks, task -> millis);
    }

    /** Returns a job. The function gives each task's work by its number, in milliseconds at speed 1. */
    public static Workload of(int tasks, IntToLongFunction work) {
        return new Workload(tasks, work);
    }

    /** Returns a stream. Each task's work, by its number, is in milliseconds at speed 1. */
    public static Workload streaming(StreamShape shape, IntToLongFunction work) {
        var workload = new Workload(shape.items() * shape.stages(), work);
        workload.stream = Optional.of(shape);
        return workload;
    }

    public Workload by(String other) {
        user = other;
        return this;
    }

    public Workload atOnce(int most) {
        maxRunning = most;
        return this;
    }

    /** Makes the selected tasks fail wherever they run. */
    public Workload failing(IntPredicate which) {
        failing = which;
        return this;
    }

    public Workload retries(int most) {
        retries = most;
        return this;
    }

    /** Makes one task group for each argument. A job's tasks, or a stream's stages, are dealt to the groups in turn. */
    public Workload needing(TaskNeeds... each) {
        parts = List.of(each);
        return this;
    }

    public Workload savingEvery(long work) {
        checkpointEvery = work;
        return this;
    }

    /**
     * Sets how many tasks the broker reads from its journal at once. A small number makes a small job behave like a
     * large one.
     */
    public Workload readInPagesOf(int size) {
        page = size;
        return this;
    }

    public Workload keptAtHome() {
        homeOnly = true;
        return this;
    }

    public Workload reading(IntFunction<List<Blob>> each) {
        inputs = each;
        allInputs = IntStream.rangeClosed(1, tasks)
                .mapToObj(each)
                .flatMap(List::stream)
                .distinct()
                .limit(Message.Introduction.MAX_INPUTS)
                .toList();
        return this;
    }

    public Workload with(SchedulingOptions other) {
        strategy = other;
        return this;
    }

    public Workload replicas(int most) {
        return with(strategy.withReplicas(most));
    }

    public boolean fails(int task) {
        return failing.test(task);
    }

    public boolean isStream() {
        return stream.isPresent();
    }

    public Optional<StreamShape> streamShape() {
        return stream;
    }

    int groupOf(int task) {
        return (stream.isPresent() ? stream.get().stageOf(task) : task - 1) % parts.size();
    }

    int tasksIn(int part) {
        return tasks / parts.size() + (part < tasks % parts.size() ? 1 : 0);
    }

    boolean savesCheckpoints() {
        return checkpointEvery != Long.MAX_VALUE;
    }

    OutputSelection outputs() {
        return savesCheckpoints() ? SAVING : OutputSelection.ALL;
    }

    TaskGroupConfig groupConfig(JobId part) {
        TaskNeeds needs = parts.get(part.part());
        return new TaskGroupConfig(
                part,
                new TaskSettings(
                        "job",
                        FolderAccess.whole("/job"),
                        List.of(),
                        0,
                        0,
                        savesCheckpoints() ? CHECKPOINT_CODE : 0,
                        List.of(),
                        ""),
                needs,
                maxRunning,
                new TaskGroupConfig.Retries(retries, false, Set.of()),
                homeOnly || !needs.shape().uses().isEmpty(),
                strategy);
    }
}

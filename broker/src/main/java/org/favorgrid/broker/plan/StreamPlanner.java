package org.favorgrid.broker.plan;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.broker.journal.JobHeader;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.software.JobSoftware;
import org.favorgrid.broker.software.SoftwareHistory;
import org.favorgrid.broker.software.SoftwarePlanner;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.protocol.Blob;

/**
 * Writes a stream's tasks into the journal one at a time, and removes the records of their inputs when they end. It
 * throws IllegalArgumentException or ShellSyntaxException for a bad task.
 */
public final class StreamPlanner {
    private record Noted(Set<String> paths, List<Blob> listings, long millis) {}

    private static final String ITEM = "item";
    private static final String OUTPUT = "output";

    private final JobRequest request;
    private final Journal journal;
    private final JobHeader header;
    private final FolderView view;
    private final Optional<SoftwarePlanner> software;
    private final Optional<SoftwareHistory> earlierSoftware;
    private final List<StagePlanner> stages = new ArrayList<>();
    private final List<TaskProfile> profiles = new ArrayList<>();
    private final List<Integer> groups = new ArrayList<>();
    private final Map<Integer, Noted> noted = new HashMap<>();

    /** How many tasks each path was noted for. */
    private final Map<String, Integer> users = new HashMap<>();

    /** The journal's run must have begun. */
    public StreamPlanner(JobRequest request, Journal journal, FolderView view) {
        this.request = request;
        this.journal = journal;
        header = journal.header().orElseThrow();
        this.view = view;
        earlierSoftware = journal.software().isEmpty() ? Optional.empty() : Optional.of(new SoftwareHistory(journal));
        software = request.isSealed() ? Optional.of(new SoftwarePlanner(request, journal, false)) : Optional.empty();
    }

    /**
     * Adds the next stage and plans a made-up item for it, which decides the stage's task group. Notes for the user
     * come only from here.
     *
     * @return whether it appends to its output
     */
    public boolean addStage(TaskSpec sample, ItemFiles files, Consumer<String> notes) throws IOException {
        int position = stages.size();
        var stage = new StagePlanner(request, journal, view, header.run(), software, note -> {
            if (groups.size() == position) {
                notes.accept(note);
            }
        });
        Set<String> paths = new HashSet<>();
        TaskFiles found = stage.planSample(sample, files, paths::add);
        TaskProfile profile = stage.builder.profile(sample.profile(), found);
        if (!profiles.contains(profile)) {
            profiles.add(profile);
        }
        stages.add(stage);
        groups.add(profiles.indexOf(profile));
        paths.forEach(this::forgetIfUnused);
        return found.paths().appends().contains(files.output());
    }

    /** Journals the task groups and their software, once all stages have been added. Returns what the user is told of it. */
    public List<String> settle(SoftwarePlanner.Blame blame, ByteProgress packing) throws IOException {
        if (software.isEmpty()) {
            journal.profiles().replace(profiles);
            return List.of();
        }
        SoftwarePlanner.Settled settled = software.get().settle(profiles, blame, packing);
        journal.profiles().replace(settled.profiles());
        Set<String> variables = JobSoftware.variables(request, journal);
        stages.forEach(stage -> stage.builder.variables.settle(variables, blame));
        return settled.notes();
    }

    public static long itemOf(TaskRecord task) {
        return Long.parseLong(requireNonNull(task.parameters().get(ITEM)));
    }

    /** What the next stage takes, or nothing. */
    public static String outputOf(TaskRecord task) {
        return requireNonNull(task.parameters().get(OUTPUT));
    }

    public int partOf(int stage) {
        return groups.get(stage);
    }

    /** Finishes starting the stream. Call it once the tasks that an earlier run left have been planned again. */
    public void started() {
        journal.files().dropOlderThan(header.run());
        dropUnusedListings();
        journal.planned(0, 0, 0);
    }

    /** A task that has this number already is replaced, and its attempts still count if nothing has changed. */
    public void plan(int stage, int number, long item, TaskSpec spec, ItemFiles files) throws IOException {
        release(number);
        StagePlanner planner = stages.get(stage);
        var mine = new Noted(new HashSet<>(), new ArrayList<>(0), System.currentTimeMillis());
        noted.put(number, mine);
        TaskBuilder.Draft draft = planner.draft(number, spec, files, path -> {
            if (mine.paths().add(path)) {
                users.merge(path, 1, Integer::sum);
            }
        });
        mine.listings().addAll(draft.files().inputs().listings());
        Optional<TaskRecord> before = journal.tasks().find(number);
        before.ifPresent(old -> journal.tasks().remove(number));
        // Numbers come round again, and equal lines are separate items.
        long key = planner.builder.key(header.secret() + item, draft);
        var labelled = new TaskSpec(
                spec.line(),
                spec.command(),
                Map.of(ITEM, Long.toString(item), OUTPUT, files.output()),
                spec.transfers(),
                spec.profile());
        TaskRecord task = TaskBuilder.record(number, partOf(stage), 0, labelled, draft, key);
        long checkpoint = before.filter(old -> old.key() == key && old.state() == TaskRecord.State.WAITING)
                .map(TaskRecord::checkpoint)
                .filter(saved -> earlierSoftware.isEmpty()
                        || earlierSoftware
                                .get()
                                .isAllThere(saved, spec.profile().image()))
                .orElse(0L);
        journal.tasks()
                .add(List.of(task.with(
                        task.state(), before.map(TaskRecord::attempts).orElse(0), 0, checkpoint, task.inputs())));
    }

    /** Removes the records of a task's inputs, when it has ended or could not be planned. */
    public void release(int number) {
        Noted was = noted.remove(number);
        if (was == null) {
            return;
        }
        for (String path : was.paths()) {
            users.computeIfPresent(path, (key, count) -> count == 1 ? null : count - 1);
            forgetIfUnused(path);
        }
        if (!was.listings().isEmpty()) {
            dropUnusedListings();
        }
    }

    /** Makes the next task of each stage read all its inputs again, because one has changed. */
    public void refresh() {
        stages.forEach(StagePlanner::refreshNow);
    }

    /** When a task was planned, in milliseconds since 1970. */
    public long plannedAt(int number) {
        Noted task = noted.get(number);
        return task == null ? Long.MAX_VALUE / 1_000_000 : task.millis();
    }

    private void forgetIfUnused(String path) {
        if (!users.containsKey(path) && stages.stream().noneMatch(stage -> stage.shares(path))) {
            journal.files().forget(path);
        }
    }

    private void dropUnusedListings() {
        journal.files()
                .keepListings(Stream.concat(
                                noted.values().stream().flatMap(each -> each.listings().stream()),
                                stages.stream().flatMap(StagePlanner::sharedListings))
                        .map(Blob::digest)
                        .collect(Collectors.toSet()));
    }
}

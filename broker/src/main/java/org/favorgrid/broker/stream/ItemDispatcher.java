package org.favorgrid.broker.stream;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.base.Require;
import org.favorgrid.broker.core.BrokerCore;
import org.favorgrid.broker.core.TaskGroupCore;
import org.favorgrid.broker.journal.ItemRecord;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.StreamTable;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.plan.ItemFiles;
import org.favorgrid.broker.plan.StreamPlanner;
import org.favorgrid.broker.stream.flow.StreamItem;
import org.favorgrid.broker.stream.source.LineSource;
import org.favorgrid.jobspec.pipeline.WatchPattern;
import org.favorgrid.jobspec.shell.ShellSyntaxException;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;

/** Plans a task for each item, and plans it again when one of its inputs has changed. */
final class ItemDispatcher {
    private static final int MAX_CHANGES = 10;

    private final Journal journal;
    private final StageTemplates stages;
    private final StreamPlanner planner;
    private final Optional<WatchPattern> watch;
    private final ItemTracker items;
    private final StreamCleanup cleanup;
    private final Path folder;

    /** How often each task has been planned again. */
    private final Map<Integer, Integer> changes = new HashMap<>();

    ItemDispatcher(
            Path folder,
            Journal journal,
            StageTemplates stages,
            StreamPlanner planner,
            Optional<WatchPattern> watch,
            ItemTracker items,
            StreamCleanup cleanup) {
        this.folder = folder;
        this.journal = journal;
        this.stages = stages;
        this.planner = planner;
        this.watch = watch;
        this.items = items;
        this.cleanup = cleanup;
    }

    /** Returns whether the item has a task now. If not, it has left the flow. */
    boolean plan(StreamItem item) {
        int number = items.flow.task(item);
        try {
            if (plan(item, number, journal.items().get(item.id))) {
                return true;
            }
            items.drop(item);
        } catch (IllegalArgumentException | ShellSyntaxException e) {
            items.fail(item, ItemRecord.Trouble.of(String.valueOf(e.getMessage())));
        } catch (IOException e) {
            items.fail(item, ItemRecord.Trouble.of("cannot read an input: " + FileTrees.describe(e)));
        }
        prune(number, Optional.empty());
        return false;
    }

    /** Plans again the tasks that take any of the blobs that are gone, and those that have read a file while it changed. */
    void replace(Set<Blob> gone, Set<Integer> stale, BrokerCore core, long now) throws IOException {
        Map<Blob, Boolean> listings = new HashMap<>();
        for (List<TaskRecord> page : journal.tasks().pages()) {
            for (TaskRecord task : page) {
                if (task.state() == TaskRecord.State.WAITING
                        && (stale.contains(task.number()) || takes(task, gone, listings))) {
                    replace(task, core.parts().get(task.part()), now);
                }
            }
        }
    }

    /** Takes a task out of the journal, and has its attempts' files deleted, except for the folder that is to be kept. */
    void prune(int number, Optional<Path> kept) {
        for (long serial : journal.prune(number)) {
            cleanup.addBlobsOf(serial);
            Optional.of(journal.folder().asideOf(number, serial))
                    .filter(aside -> !kept.equals(Optional.of(aside)))
                    .ifPresent(cleanup::add);
        }
        planner.release(number);
        changes.remove(number);
        cleanup.taskEnded();
    }

    private void replace(TaskRecord task, TaskGroupCore group, long now) {
        StreamItem item = items.flow.withTask(task.number()).orElseThrow();
        group.abort(task.number(), "an input changed", now);
        planner.refresh();
        if (changes.merge(task.number(), 1, Integer::sum) > MAX_CHANGES) {
            items.fail(
                    item,
                    ItemRecord.Trouble.of("an input changed " + MAX_CHANGES + " times before its task had read it"));
            prune(task.number(), Optional.empty());
        } else if (plan(item)) {
            group.arrived(task.number());
        }
    }

    private boolean takes(TaskRecord task, Set<Blob> blobs, Map<Blob, Boolean> listings) throws IOException {
        for (Blob listing : task.inputs().listings()) {
            if (!listings.containsKey(listing)) {
                listings.put(
                        listing,
                        journal.files().expand(new Manifest(List.of(), List.of(listing))).values().stream()
                                .map(ManifestEntry::blob)
                                .anyMatch(blobs::contains));
            }
        }
        return task.inputs().entries().stream().map(ManifestEntry::blob).anyMatch(blobs::contains)
                || task.inputs().listings().stream().anyMatch(listing -> listings.getOrDefault(listing, false));
    }

    /** Returns false if the item's file has been replaced, and is or will be another item. */
    private boolean plan(StreamItem item, int number, ItemRecord record) throws IOException {
        boolean isFile = stages.takesAFile(item.stage());
        String problem = isFile ? "" : LineSource.problem(record.value());
        Require.that(problem.isEmpty(), problem);
        Require.that(
                !isFile || Files.exists(FileNames.resolve(folder, record.value())),
                record.value() + " was removed before this stage could take it");
        String stamp = record.stamp();
        if (items.isWatchedFile(record)) {
            stamp = watch.orElseThrow().look(record.value()).stamp();
            if (isSuperseded(record, stamp)) {
                return false;
            }
        }
        String output = stages.output(item.stage(), record.value(), item.id);
        item.makes(output);
        planner.plan(
                item.stage(),
                number,
                item.id,
                stages.task(item.stage(), record.value(), item.id),
                new ItemFiles(
                        isFile ? record.value() : "", record.digest().isEmpty() ? "" : stamp, record.digest(), output));
        return true;
    }

    private boolean isSuperseded(ItemRecord item, String stamp) throws IOException {
        Optional<StreamTable.Seen> seen =
                journal.stream().seen(item.value()).filter(was -> was.digest().equals(item.digest()));
        if (seen.isEmpty() || seen.get().stamp().equals(stamp)) {
            return seen.isEmpty();
        }
        // The watcher has not seen this change yet. The file may only have been touched.
        if (Blobs.hash(FileNames.resolve(folder, item.value()).toRealPath())
                .digest()
                .equals(item.digest())) {
            return false;
        }
        // Whatever it comes to hold is new, even if that is what it held before.
        journal.stream().unsee(item.value());
        return true;
    }
}

package org.favorgrid.client.plan;

import java.io.IOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.plan.CheckInputs;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;

/** Gathers the paths that a job's tasks name, as those are planned. */
final class NamedPathCollector {
    private final JobRequest request;
    private final Journal journal;
    private final FolderView view;
    private final NavigableSet<String> inFolder = new TreeSet<>();
    private final Set<Blob> listings = new HashSet<>();
    private final NavigableSet<String> listed = new TreeSet<>();

    private final Set<String> outsideOutputs = new HashSet<>();

    NamedPathCollector(JobRequest request, Journal journal, FolderView view) {
        this.request = request;
        this.journal = journal;
        this.view = view;
    }

    /** What the task lists must be named by paths of the job. */
    void add(TaskSpec task, TaskRecord planned) throws IOException {
        if (task.transfers() instanceof TaskTransfers.Listed transfers) {
            transfers.sends().forEach(send -> listed.add(send.from()));
            addFilesOfCheck(transfers);
            return;
        }
        outsideOutputs.addAll(planned.transfers().outside().outputs());
        planned.inputs().entries().forEach(this::add);
        for (Blob listing : planned.inputs().listings()) {
            if (listings.add(listing)) {
                journal.files()
                        .expand(new Manifest(List.of(), List.of(listing)))
                        .values()
                        .forEach(this::add);
            }
        }
    }

    NavigableSet<String> inFolder() throws IOException {
        NavigableSet<String> existing = new TreeSet<>();
        // A task is also given the folders that its outputs need.
        for (String path : inFolder) {
            view.find(path).ifPresent(file -> existing.add(path));
        }
        return existing;
    }

    Set<String> outsideOutputs() {
        return outsideOutputs;
    }

    NavigableSet<String> listed() {
        return listed;
    }

    private void add(ManifestEntry entry) {
        if (!entry.isPlaceholder() && entry.kind() != ManifestEntry.Kind.DELETED && !JobPaths.isOutside(entry.path())) {
            inFolder.add(entry.path());
        }
    }

    /** A check may call a script of the job folder, or compare a result with a file there. */
    private void addFilesOfCheck(TaskTransfers.Listed transfers) {
        for (String path : CheckInputs.named(request, transfers.check())) {
            if (Files.isRegularFile(request.storage().locate(path))
                    && transfers.fetches().stream().noneMatch(fetch -> JobPaths.isWithin(path, fetch.to()))) {
                listed.add(path);
            }
        }
    }
}

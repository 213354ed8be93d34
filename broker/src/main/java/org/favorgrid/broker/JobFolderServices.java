package org.favorgrid.broker;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.output.OutputWriter;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.usage.OpenedFiles;
import org.favorgrid.broker.usage.TaskInputs;
import org.favorgrid.broker.usage.UnnamedFiles;
import org.favorgrid.broker.usage.UsageCheck;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.store.FolderSource;

/** All that one run does with the job folder: it shows it to tasks, checks what they used of it, and places what they changed. */
final class JobFolderServices implements AutoCloseable {

    final FolderView view;
    final InputServer inputs;
    final FolderQueryServer queries;
    final OutputWriter placer;
    final OpenedFiles opened;

    private final JobRequest request;
    private final Journal journal;
    private final LabId ownLab;
    private final UnnamedFiles unnamed;
    private final UsageCheck usage;
    private final FolderQueryServer.Listener listener;
    private final boolean hasCheckpoints;

    /** Workers may have the small files of a job that has run before, and then ask for those that they lack. */
    private final boolean sendsSmallInputs;

    JobFolderServices(
            JobRequest request,
            Journal journal,
            FolderView view,
            LabId ownLab,
            IntToLongFunction since,
            FolderQueryServer.Listener listener) {
        this.request = request;
        this.journal = journal;
        this.view = view;
        this.ownLab = ownLab;
        this.listener = listener;
        int run = journal.header().orElseThrow().run();
        var manifests = new TaskInputs(journal.files());
        inputs = new InputServer(request.folder(), journal, view, run);
        queries = new FolderQueryServer(request, ownLab, view, inputs, listener);
        placer = new OutputWriter(request, journal, view, manifests, ownLab, since);
        opened = new OpenedFiles(view);
        unnamed = new UnnamedFiles(view, manifests, request.description());
        usage = new UsageCheck(request, journal, view, opened, manifests, unnamed);
        hasCheckpoints = journal.profiles().all().stream().anyMatch(profile -> profile.checkpointCode() != 0);
        sendsSmallInputs = request.onGrid() && (run == 1 || view.isChanging());
    }

    /** For a worker in this process, which reads files where they are. */
    FolderSource localFolder() {
        return new FolderSource() {
            @Override
            public Optional<FileInfo> find(String path) throws IOException {
                return view.find(path);
            }

            @Override
            public NavigableMap<String, FileInfo.Kind> list(String folder) throws IOException {
                return view.list(folder);
            }

            @Override
            public FileChannel open(FileInfo file) throws IOException {
                if (!file.isOfManifest()) {
                    return view.open(file);
                }
                try {
                    return inputs.openNamed(file.blob());
                } catch (IOException e) {
                    listener.changed(file.blob(), e);
                    throw e;
                }
            }
        };
    }

    /** Adds what the core does not know. */
    Attempt complete(WorkerId site, Attempt attempt) throws IOException {
        boolean allNamed = !site.lab().equals(ownLab)
                && request.mode() == FolderAccess.Mode.WHOLE
                && unnamed.areAllNamed(attempt.inputs());
        return attempt.with(
                new Attempt.FolderState(view.version(), allNamed),
                sendsSmallInputs ? inputs.smallInputs(site, attempt) : List.of());
    }

    /** The result as the core is to hear of it. Its outputs are all listed. */
    AttemptResult check(WorkerId site, AttemptResult result, Collection<ManifestEntry> outputs) throws IOException {
        AttemptOutcome outcome = result.outcome();
        boolean otherLab = !site.lab().equals(ownLab);
        if (outcome == AttemptOutcome.VOID || outcome == AttemptOutcome.STALE) {
            return result.with(AttemptOutcome.WORKER_FAULT, "it gave a verdict that is the broker's to give");
        }
        boolean isPlain = result.usage().equals(Bytes.NONE) && !hasCheckpoints && (!otherLab || outputs.isEmpty());
        Optional<TaskRecord> task =
                isPlain || outcome == AttemptOutcome.WORKER_FAULT || outcome == AttemptOutcome.DECLINED
                        ? Optional.empty()
                        : journal.tasks()
                                .find(result.attempt().task())
                                .filter(open -> open.state() == TaskRecord.State.WAITING);
        if (task.isEmpty()) {
            return result.with(Bytes.NONE);
        }
        AttemptResult checked = usage.check(task.get(), result, otherLab);
        boolean lands =
                checked.outcome() == AttemptOutcome.SUCCEEDED || checked.outcome() == AttemptOutcome.CHECKPOINTED;
        Optional<String> trespass = otherLab && lands ? placer.trespass(task.get(), outputs) : Optional.empty();
        return trespass.isPresent() ? usage.asVoid(result, trespass.get()) : checked;
    }

    @Override
    public void close() {
        queries.close();
    }
}

package org.favorgrid.broker;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import org.favorgrid.base.loop.LimitedExecutor;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.output.OutputWriter;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.software.JobSoftware;
import org.favorgrid.broker.usage.FileUsageCheck;
import org.favorgrid.broker.usage.InputChangeDetector;
import org.favorgrid.broker.usage.ManifestLookup;
import org.favorgrid.broker.usage.UnnamedFileDetector;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.store.JobFolderReader;
import org.favorgrid.transport.link.Link;

/** Holds the components that serve, check and write the job folder's files during one run. They show it to tasks, check what tasks used, and write what they changed. */
final class JobFolderServices implements AutoCloseable {
    final FolderView view;
    final InputServer inputs;
    final FolderQueryServer queries;
    final OutputWriter writer;
    final InputChangeDetector opened;

    private final JobRequest request;
    private final Journal journal;
    private final LabId ownLab;
    private final UnnamedFileDetector unnamed;
    private final FileUsageCheck usage;
    private final FolderQueryServer.Listener listener;
    private final SentRecorder sent;
    private final boolean hasCheckpoints;
    private final Optional<JobSoftware> software;

    /**
     * Whether small inputs are sent along with attempts. They are not sent when a job other than a stream runs again,
     * since workers may have them already, and can ask for those that they lack.
     */
    private final boolean sendsSmallInputs;

    JobFolderServices(
            JobRequest request,
            Journal journal,
            FolderView view,
            LabId ownLab,
            IntToLongFunction since,
            LimitedExecutor queryThreads,
            SentRecorder sent,
            FolderQueryServer.Listener listener)
            throws IOException {
        this.request = request;
        this.journal = journal;
        this.view = view;
        this.ownLab = ownLab;
        this.listener = listener;
        this.sent = sent;
        int run = journal.header().orElseThrow().run();
        var manifests = new ManifestLookup(journal.files());
        software = journal.software().isEmpty() ? Optional.empty() : Optional.of(new JobSoftware(request, journal));
        inputs = new InputServer(request.storage(), journal, view, software, listener);
        queries = new FolderQueryServer(request, ownLab, view, inputs, queryThreads, listener);
        writer = new OutputWriter(request, journal, view, manifests, ownLab, since);
        opened = new InputChangeDetector(view);
        unnamed = new UnnamedFileDetector(view, manifests, request.description());
        usage = new FileUsageCheck(request, journal, view, opened, manifests, unnamed);
        hasCheckpoints = journal.profiles().all().stream().anyMatch(profile -> profile.checkpointCode() != 0);
        sendsSmallInputs = request.onGrid() && (run == 1 || view.isChanging());
    }

    /** Answers a worker's question about the folder on another thread, and ignores any other message. */
    void answerIfQuestion(Message message, Link from) {
        if (message instanceof Message.FromWorker relayed && relayed.report() instanceof WorkerReport.Ask ask) {
            queries.ask(relayed.site(), ask, answer -> {
                if (!relayed.site().lab().equals(ownLab)) {
                    sent.answered(relayed.site().lab(), ask.query(), answer);
                }
                from.send(List.of(new Message.ToWorker(
                        relayed.job(), relayed.site(), new BrokerInstruction.Reply(ask.id(), answer))));
            });
        }
    }

    /** Returns the folder for a worker in this process, which reads files where they are. */
    JobFolderReader localFolder() {
        return new JobFolderReader() {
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

    /**
     * Adds what the core does not know: the software for the worker's lab to a task group's settings, and the folder's state and the
     * small inputs to an attempt. It records what the message gives to another lab.
     */
    Message complete(Message message) throws IOException {
        if (message instanceof Message.ToWorker relayed && !relayed.site().lab().equals(ownLab)) {
            record(relayed);
        }
        if (software.isPresent()
                && message instanceof Message.ToWorker relayed
                && relayed.order() instanceof BrokerInstruction.Configure configure) {
            Blob description = software.get()
                    .description(relayed.job().part(), !relayed.site().lab().equals(ownLab));
            return new Message.ToWorker(
                    relayed.job(),
                    relayed.site(),
                    new BrokerInstruction.Configure(
                            configure.lease(), configure.setting().with(description)));
        }
        return message instanceof Message.ToWorker relayed && relayed.order() instanceof BrokerInstruction.Run run
                ? new Message.ToWorker(
                        relayed.job(),
                        relayed.site(),
                        new BrokerInstruction.Run(run.lease(), complete(relayed.site(), run.attempt())))
                : message;
    }

    private void record(Message.ToWorker relayed) throws IOException {
        if (relayed.order() instanceof BrokerInstruction.Configure configure) {
            sent.configured(
                    relayed.site().lab(),
                    configure.setting(),
                    software.map(all -> all.sentToOtherLabs(relayed.job().part()))
                            .orElse(List.of()));
        } else if (relayed.order() instanceof BrokerInstruction.Run run) {
            sent.ran(relayed.site().lab(), run.attempt());
        }
    }

    private Attempt complete(WorkerId worker, Attempt attempt) throws IOException {
        boolean allNamed = !worker.lab().equals(ownLab)
                && request.mode() == FolderAccess.Mode.WHOLE
                && unnamed.areAllNamed(attempt.inputs());
        OutsidePaths outside = view.outside().isUsed()
                ? journal.tasks()
                        .find(attempt.id().task())
                        .map(task -> task.transfers().outside())
                        .orElse(OutsidePaths.NONE)
                : OutsidePaths.NONE;
        return attempt.with(
                new Attempt.FolderState(view.version(), allNamed, outside),
                sendsSmallInputs ? inputs.smallInputs(worker, attempt) : List.of());
    }

    /** Returns the result, with another outcome if its task read a file that has changed, or did what another lab may not do. */
    AttemptResult check(WorkerId worker, AttemptResult result, Collection<ManifestEntry> outputs) throws IOException {
        AttemptOutcome outcome = result.outcome();
        boolean otherLab = !worker.lab().equals(ownLab);
        boolean concernsSoftware = software.isPresent() && software.get().concerns(result);
        boolean isPlain = result.usage().equals(Bytes.NONE)
                && !concernsSoftware
                && !hasCheckpoints
                && (!otherLab || outputs.isEmpty());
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
        if (concernsSoftware) {
            checked = software.orElseThrow().check(task.get().part(), checked, otherLab);
        }
        boolean isPlaced =
                checked.outcome() == AttemptOutcome.SUCCEEDED || checked.outcome() == AttemptOutcome.CHECKPOINTED;
        Optional<String> forbiddenOutput =
                otherLab && isPlaced ? writer.forbiddenOutput(task.get(), outputs) : Optional.empty();
        return forbiddenOutput.isPresent() ? usage.asVoid(result, forbiddenOutput.get()) : checked;
    }

    @Override
    public void close() {
        queries.close();
    }
}

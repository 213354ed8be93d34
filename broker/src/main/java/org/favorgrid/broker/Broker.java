package org.favorgrid.broker;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.broker.core.BrokerCore;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.journal.JobHeader;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.output.SqliteResultJournal;
import org.favorgrid.broker.plan.JobPlanner;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.result.ResultPipeline;
import org.favorgrid.broker.result.ResultRecorder;
import org.favorgrid.broker.result.ResultTotals;
import org.favorgrid.broker.software.JobSoftware;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.JobFolderReader;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.jspecify.annotations.Nullable;

/**
 * Runs a planned job to its end. The broker owns the job's journal, and its link to the peer.
 *
 * <p>Every event is handled on one loop, in turns. {@link BrokerCore} decides what runs where, {@link ResultPipeline} records,
 * sends and places what it has decided, and {@link JobLifecycle} says when the job is over.
 */
public final class Broker implements LinkHandler {
    private static final int PLANNED_AT_ONCE = 256;

    private final JobRequest request;
    private final int run;
    private final BrokerCore core;
    private final ResultPipeline results;
    private final ResultFetcher fetcher;
    private final CheckCommandRunner checks;
    private final JobFolderServices files;
    private final SentRecorder sent;
    private final LiveOutputFiles liveOutput;
    private final JobStatusKeeper statusKeeper;
    private final JobLifecycle lifecycle;
    private final ProgressReporter reporter;
    private final Optional<TaskFeed> feed;
    private final TransferMonitor transfers = new TransferMonitor();
    private final PeerConnection peer = new PeerConnection();
    private final EventLoop loop;
    private volatile Consumer<String> notes = note -> {};
    private boolean hasSeenVoid;
    private boolean isEndUnheard;

    /**
     * The journal belongs to the broker's thread from {@link #start} until {@link #await} returns.
     *
     * @param view the job folder as the journal's current phase sees it
     * @param onCommit is called whenever another connection to the journal may find something new
     * @param feed is present if the job is a stream
     * @param planner is present if the rest of a large sweep has yet to be planned
     */
    public Broker(
            JobRequest request,
            Journal journal,
            FolderView view,
            Identity user,
            BrokerResources resources,
            Runnable onCommit,
            Optional<TaskFeed> feed,
            Optional<JobPlanner> planner)
            throws IOException {
        loop = resources.loops().apply(this::endTurn);
        this.feed = feed;
        this.request = request;
        JobHeader header = journal.header().orElseThrow();
        run = header.run();
        JobStatus status = journal.status().orElseThrow();
        boolean firstRun = header.created() == status.started();
        core = CoreLoader.of(
                request,
                journal,
                user,
                firstRun,
                feed,
                resources.taskBytes(),
                () -> planner.filter(this::planMore).isPresent());
        sent = new SentRecorder(journal, user.lab(), feed.isPresent(), loop::postWhenRoom);
        files = new JobFolderServices(
                request,
                journal,
                view,
                user.lab(),
                task -> feed.isPresent() ? feed.get().plannedAt(task) : status.started(),
                resources.queries(),
                sent,
                this::inputChanged);
        files.writer.beginPhase();
        var totals = ResultTotals.after(status);
        var recorder = new ResultRecorder(new SqliteResultJournal(journal), files.writer, totals);
        results = new ResultPipeline(core, recorder, new PipelineShell());
        fetcher = new ResultFetcher(
                journal.folder(),
                peer::link,
                resources.fetchers(),
                resources.space(),
                transfers.downloads,
                new FetchEvents(loop, results, this::stop));
        checks = new CheckCommandRunner(request, journal, core, recorder, files.writer, loop, resources, this::stop);
        liveOutput = new LiveOutputFiles(journal.folder());
        statusKeeper = new JobStatusKeeper(journal, recorder, totals, files.inputs, feed, onCommit);
        lifecycle = new JobLifecycle(
                request, journal, core, recorder, files, statusKeeper, feed, note -> notes.accept(note));
        reporter = new ProgressReporter(
                core.parts().get(0).job(), status.succeeded(), journal, feed.isPresent(), EventLoop.now());
        Files.deleteIfExists(journal.folder().cancelMark());
        FileTrees.delete(journal.folder().live());
        if (firstRun) {
            FileTrees.delete(journal.folder().attempts());
        }
        journal.commit();
    }

    /** Returns the job's id at the peer. Ask before {@link #start}. */
    public JobId job() {
        return core.parts().get(0).job().whole();
    }

    public void start() {
        feed.ifPresent(stream -> stream.start(core, () -> loop.post(() -> {}), results::isFetching));
        loop.start();
    }

    /** Returns the job folder as a worker in this process reads it. */
    public JobFolderReader localFolder() {
        return files.localFolder();
    }

    /** Has the broker move the files of a worker in this process. Call it before that worker is connected. */
    public void takeResultsFrom(LocalResults worker) {
        fetcher.local = worker;
    }

    /** Sets who is told, on the broker's thread, of what the user may not expect. Call it before {@link #start}. */
    public void onNote(Consumer<String> listener) {
        notes = listener;
    }

    /** Returns the status as of the last commit. Any thread may ask. */
    public JobStatus status() {
        return statusKeeper.status();
    }

    public List<TransferProgress> transfers() {
        return transfers.current(request.onGrid(), EventLoop.now());
    }

    /** Completes with the address of the job's web page, if the peer serves pages. */
    public CompletableFuture<String> page() {
        return peer.page;
    }

    /**
     * Returns the address of the job's {@link #page}, if the peer has given one. It first waits a few seconds at most
     * for the peer to answer.
     */
    public Optional<String> awaitPage() {
        return peer.awaitPage(loop.ended());
    }

    /** Ends the job early, and kills its attempts. What has finished is kept. */
    public void stop(JobState state, String why) {
        feed.ifPresent(TaskFeed::stopping);
        loop.post(() -> lifecycle.stop(state, why));
    }

    /** Tells the broker why the peer cannot be reached for now. */
    public void unreachable(String why) {
        peer.answered();
        loop.post(() -> {
            if (peer.link().isEmpty()) {
                core.parts().forEach(group -> group.disconnected(why));
            }
        });
    }

    /** Returns whether attempts may still be running after {@link #await}, because the peer has not confirmed the job's end. */
    public boolean isEndUnheard() {
        return isEndUnheard;
    }

    /** Runs something on the broker's thread, unless that has ended. Meanwhile the journal and the job folder do not change. */
    public void post(Runnable work) {
        loop.post(work::run);
    }

    /** Ends the run but not the job, whose attempts go on for a later broker to collect. */
    public void leave() {
        loop.post(loop::close);
    }

    /** Completes when {@link #await} would no longer wait for tasks. */
    public CompletableFuture<@Nullable Void> lastTurn() {
        return loop.ended();
    }

    /** Returns when the run has ended and its last state is in the journal. */
    public JobStatus await() {
        Optional<Throwable> crash = loop.ended()
                .handle((nothing, failure) -> Optional.ofNullable(failure))
                .join();
        fetcher.close();
        checks.close();
        files.close();
        isEndUnheard = new RunEnding(request, core, lifecycle, statusKeeper, reporter, peer).finish(crash);
        return status();
    }

    @Override
    public void opened(Link opened) {
        loop.post(() -> {
            peer.opened(opened, core.parts().get(0).job());

            core.parts().forEach(group -> group.connected(EventLoop.now()));
        });
    }

    @Override
    public void received(Link from, List<Message> messages) {
        for (Message message : messages) {
            transfers.received(message, EventLoop.now());
            if (message instanceof Message.Ended) {
                peer.endHeard();
            }
            // A task is waiting for the answer, so the question does not queue for the broker's thread.
            files.answerIfQuestion(message, from);
        }
        loop.postWhenRoom(() -> {
            for (Message message : peer.isOn(from) ? messages : List.<Message>of()) {
                if (message instanceof Message.Refused refused) {
                    stop(JobState.FAILED, "the peer refused the job: " + refused.reason());
                } else if (message instanceof Message.Cancelled) {
                    stop(JobState.CANCELLED, "the lab's operator cancelled it, or you did on its page.");
                } else if (message instanceof Message.Watched watched) {
                    reporter.asked(!watched.page().isEmpty());
                    peer.shownAt(watched.page());
                } else {
                    results.received(message, EventLoop.now());
                }
            }
            peer.answered();
        });
    }

    @Override
    public void closed(Link closed, String reason) {
        loop.post(() -> {
            if (peer.isOn(closed)) {
                peer.closed();
                reporter.linkClosed();
                if (request.isSubmitted()) {
                    // Nothing would dial again.
                    stop(JobState.FAILED, "the peer closed the job's link" + JobLifecycle.RUN_AGAIN);
                }
                core.parts()
                        .forEach(group ->
                                group.disconnected("the link to the peer broke (" + reason + "); trying again"));
            }
        });
    }

    @Override
    public InputStream serve(Link from, BlobRequest wanted) throws IOException {
        boolean otherLab = wanted.forOtherLab().isPresent();
        try {
            InputStream bytes = files.inputs.open(wanted.blob(), wanted.offset(), otherLab);
            wanted.forOtherLab().ifPresent(lab -> sent.fetched(lab, wanted.blob()));
            return transfers.uploading(wanted, bytes);
        } catch (IOException e) {
            inputChanged(wanted.blob(), e);
            // The cause may name a file, which another lab must not learn of.
            throw otherLab ? new IOException("that is no input of this job, or no longer") : e;
        }
    }

    /** Deals with an input that could not be given to a worker. A stream plans its tasks again, and any other job stops. */
    private void inputChanged(Blob input, IOException cause) {
        if (cause instanceof JobSoftware.Damaged) {
            stop(JobState.FAILED, cause.getMessage() + JobLifecycle.RUN_AGAIN);
        } else if (feed.isPresent()) {
            loop.post(() -> feed.get().unavailable(input));
        } else if (cause instanceof InputServer.NamedInputChanged
                || cause instanceof JobFolderReader.ChangedException) {
            stop(JobState.FAILED, cause.getMessage() + JobLifecycle.RUN_AGAIN);
        }
    }

    private long endTurn(long now) throws IOException {
        lifecycle.haltIfDue();
        results.endTurn(now);
        lifecycle.haltIfDue();
        checks.startWaiting();
        long feedWake = feed.isPresent() ? feed.get().turn(now) : Long.MAX_VALUE;
        long wake = Math.min(feedWake, transfers.nextWake(now));
        // The stop is posted, so that one more turn commits what this one has placed.
        lifecycle.whyGiveUp().ifPresent(why -> stop(JobState.FAILED, why));
        lifecycle.whyRefuse().ifPresent(why -> stop(JobState.REFUSED, why));
        files.opened.checkSome(now).ifPresent(lifecycle::stopForChange);
        if (lifecycle.beginNextPhase()) {
            return now;
        }
        if (lifecycle.isOver()) {
            loop.close();
        }
        return Math.min(reporter.nextWake(status(), statusKeeper.figures()), Math.min(wake, results.nextWake()));
    }

    private void abandoned(BrokerEffect.Abandoned attempt) {
        if (attempt.waste() == BrokerEffect.Waste.VOID && !hasSeenVoid) {
            hasSeenVoid = true;
            notes.accept("Note: another lab could not run task %d: %s."
                    .formatted(attempt.attempt().task(), Texts.brief(attempt.cause(), 1000)));
        } else if (attempt.waste() == BrokerEffect.Waste.STALE
                && feed.isEmpty()
                && Journal.runOf(attempt.attempt().serial()) == run) {
            lifecycle.stop(JobState.FAILED, attempt.cause() + JobLifecycle.RUN_AGAIN);
        }
    }

    private boolean planMore(JobPlanner planner) {
        try {
            return planner.extend(PLANNED_AT_ONCE);
        } catch (FavorException | IOException e) {
            stop(
                    JobState.FAILED,
                    e instanceof IOException io ? FileTrees.describe(io) : String.valueOf(e.getMessage()));
            return false;
        }
    }

    private final class PipelineShell implements ResultPipeline.Shell {
        @Override
        public void fetch(JobId group, WorkerId worker, AttemptResult result) {
            fetcher.start(group, worker, result);
        }

        @Override
        public AttemptResult check(WorkerId worker, AttemptResult result, Collection<ManifestEntry> outputs)
                throws IOException {
            return fetcher.hasSpaceFor(result, outputs)
                    ? files.check(worker, result, outputs)
                    : result.with(Bytes.NONE).with(AttemptOutcome.WORKER_FAULT, ResultFetcher.NO_SPACE);
        }

        @Override
        public Message complete(Message message) throws IOException {
            return files.complete(message);
        }

        @Override
        public void performed(BrokerEffect effect, long now) throws IOException {
            liveOutput.note(effect);
            sent.note(effect);
            if (effect instanceof BrokerEffect.Abandoned attempt) {
                abandoned(attempt);
            }
            reporter.note(effect, now);
            feed.ifPresent(stream -> stream.note(effect));
        }

        @Override
        public void beforeCommit() {
            sent.endTurn();
            statusKeeper.save(core.running(), transfers.explain(core.waitingReason(), EventLoop.now()));
        }

        @Override
        public void send(List<Message> messages, long now) {
            statusKeeper.publish();
            List<Message> batch = new ArrayList<>(messages);
            batch.addAll(reporter.report(status(), statusKeeper.figures(), statusKeeper.bytesNeeded(), false, now));
            peer.send(batch);
        }
    }
}

package org.favorgrid.broker;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.broker.core.BrokerCore;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.core.TaskGroupCore;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.JobHeader;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.PhaseTable;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.output.PhaseAppender;
import org.favorgrid.broker.plan.JobPlanner;
import org.favorgrid.broker.plan.PhaseSequencer;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerOrder;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.FolderSource;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;

/** Runs a planned job to its end: it owns the journal, the link and the threads, and does what {@link BrokerCore} decides. */
public final class Broker implements LinkHandler {
    private static final int PLANNED_AT_ONCE = 256;
    private static final String RUN_AGAIN = ". Run the same command again to go on with what is there now.";

    private final JobRequest request;
    private final Journal journal;
    private final JobHeader header;
    private final BrokerCore core;
    private final ResultRecorder recorder;
    private final JobFolderServices files;
    private final PhaseSequencer phases;
    private final ResultFetcher fetches;
    private final ProgressReporter reporter;
    private final JobCounts standing;
    private final PeerConnection line = new PeerConnection();
    private final Optional<TaskFeed> feed;
    private final ResultCheckRunner checks;
    private final EventLoop loop = new EventLoop("broker", this::endTurn);
    private final List<AttemptId> storedThisTurn = new ArrayList<>();
    private final CompletableFuture<String> firstVoid = new CompletableFuture<>();
    private Optional<JobState> stop = Optional.empty();
    private String error = "";
    private boolean isEndUnheard;

    /**
     * The journal belongs to the broker's thread from {@link #start} until {@link #await} returns.
     *
     * @param view of the journal's current phase
     * @param planner what has yet to plan the rest of a large sweep
     * @param onCommit told whenever another connection to the journal may find something new
     * @param feed for a stream
     */
    public Broker(
            JobRequest request,
            Journal journal,
            FolderView view,
            Identity user,
            Runnable onCommit,
            Optional<TaskFeed> feed,
            Optional<JobPlanner> planner)
            throws IOException {
        this.feed = feed;
        this.request = request;
        this.journal = journal;
        header = journal.header().orElseThrow();
        JobStatus status = journal.status().orElseThrow();
        boolean firstRun = header.created() == status.started();
        core = CoreLoader.of(
                request,
                journal,
                user,
                firstRun,
                feed,
                () -> planner.filter(this::planMore).isPresent());
        checks = new ResultCheckRunner(request, new CheckListener());
        files = new JobFolderServices(
                request,
                journal,
                view,
                user.lab(),
                task -> feed.isPresent() ? feed.get().plannedAt(task) : status.started(),
                this::inputChanged);
        files.placer.beginPhase();
        phases = new PhaseSequencer(request, journal, view);
        recorder = new ResultRecorder(journal, files.placer, checks);
        reporter = new ProgressReporter(core.parts().get(0).job(), status.succeeded(), EventLoop.now());

        standing = new JobCounts(journal, recorder, files.inputs, feed, onCommit);
        fetches = new ResultFetcher(journal.folder(), line::link, new FetchListener());
        Files.deleteIfExists(journal.folder().cancelMark());
        FileTrees.delete(journal.folder().live());
        if (firstRun) {
            FileTrees.delete(journal.folder().attempts());
        }
        journal.commit();
    }

    public void start() {
        feed.ifPresent(stream -> stream.start(core, () -> loop.post(() -> {}), fetches::isFetching));
        loop.start();
    }

    /** The job folder, for a worker in this process. */
    public FolderSource localFolder() {
        return files.localFolder();
    }

    /** Completes with a note for the user when another lab's attempt is first found void. */
    public CompletableFuture<String> firstVoid() {
        return firstVoid;
    }

    /** As of the last commit. */
    public JobStatus status() {
        return standing.status();
    }

    /** Where the job can be watched. It completes only if the peer serves pages. */
    public CompletableFuture<String> page() {
        return line.page;
    }

    /** Waits until the peer has had its chance to give the {@link #page}, but only a few seconds. */
    public Optional<String> awaitPage() {
        return line.awaitPage(loop.ended());
    }

    /** Ends the job early, and kills its attempts. What has finished is kept. */
    public void stop(JobState state, String why) {
        feed.ifPresent(TaskFeed::stopping);
        loop.post(() -> halt(state, why));
    }

    private void halt(JobState state, String why) {
        if (stop.isEmpty()) {
            stop = Optional.of(state);
            error = why;
        }
    }

    /** The peer cannot be reached for now. */
    public void unreachable(String why) {
        line.answered();
        loop.post(() -> {
            if (line.link().isEmpty()) {
                core.parts().forEach(part -> part.disconnected(why));
            }
        });
    }

    /** After {@link #await}: whether attempts may be running on, since the peer has not said that it knows of the job's end. */
    public boolean isEndUnheard() {
        return isEndUnheard;
    }

    /** Returns when the job has ended and its last state is in the journal. */
    public JobStatus await() {
        Optional<Throwable> crash = loop.ended()
                .handle((nothing, failure) -> Optional.ofNullable(failure))
                .join();
        fetches.close();
        checks.close();
        files.close();
        try {
            if (crash.isPresent()) {
                throw crash.get();
            }
            farewell(Message.Ended::new);
            isEndUnheard = request.onGrid()
                    && !core.isDone()
                    && (line.wasEverOpen() || status().attempts() > 0)
                    && !line.awaitEndHeard();
            if (feed.isPresent()) {
                feed.get().finish();
            }
            files.placer.flush();
            journal.attempts().dropRunning("the job was stopped");
            new PhaseAppender(request, journal, files.view).appendAll();
            journal.attempts().dropStrayBlobs();
            FileTrees.delete(journal.folder().live());
            return conclude(stop.orElse(standing.outcome()));
        } catch (IOException e) {
            // Workers keep their results, for the run that follows.
            farewell(Message.Away::new);
            error = "cannot deliver a result: " + FileTrees.describe(e) + ". Mend that in " + request.folder() + " or "
                    + journal.folder().root() + ", and run the same command again to resume.";
            return conclude(JobState.FAILED);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void opened(Link opened) {
        loop.post(() -> {
            line.opened(opened);
            core.parts().forEach(part -> part.connected(EventLoop.now()));
        });
    }

    @Override
    public void received(Link from, List<Message> messages) {
        for (Message message : messages) {
            if (message instanceof Message.Ended) {
                line.endHeard();
            }
            // A task waits for this, and the core has no part in it.
            if (message instanceof Message.FromWorker relayed && relayed.report() instanceof WorkerReport.Ask ask) {
                files.queries.ask(
                        relayed.site(),
                        ask,
                        answer -> from.send(List.of(new Message.ToWorker(
                                relayed.job(), relayed.site(), new WorkerOrder.Reply(ask.id(), answer)))));
            }
        }
        loop.postWhenRoom(() -> {
            for (Message message : line.isOn(from) ? messages : List.<Message>of()) {
                if (message instanceof Message.Refused refused) {
                    stop(JobState.FAILED, "the peer refused the job: " + refused.reason());
                } else if (message instanceof Message.Cancelled) {
                    stop(JobState.CANCELLED, "the lab's operator cancelled it.");
                } else if (message instanceof Message.Watched watched) {
                    reporter.asked();
                    line.page.complete(watched.page());
                } else {
                    core.received(checked(message), EventLoop.now());
                }
            }
            line.answered();
        });
    }

    @Override
    public void closed(Link closed, String reason) {
        loop.post(() -> {
            if (line.isOn(closed)) {
                line.closed();
                reporter.linkClosed();
                core.parts()
                        .forEach(
                                part -> part.disconnected("the link to the peer broke (" + reason + "); trying again"));
            }
        });
    }

    @Override
    public InputStream serve(Link from, BlobRequest wanted) throws IOException {
        try {
            return files.inputs.open(wanted.blob(), wanted.offset(), wanted.forOtherLab());
        } catch (IOException e) {
            inputChanged(wanted.blob(), e);
            // The cause may name a file.
            throw wanted.forOtherLab() ? new IOException("that is no input of this job, or no longer") : e;
        }
    }

    /** A worker could not be given an input. */
    private void inputChanged(Blob input, IOException cause) {
        if (feed.isPresent()) {
            loop.post(() -> feed.get().unavailable(input));
        } else if (cause instanceof InputServer.NamedInputChanged || cause instanceof FolderSource.ChangedException) {
            stop(JobState.FAILED, cause.getMessage() + RUN_AGAIN);
        }
    }

    /** A result whose blobs must first be fetched is checked when they are here. */
    private Message checked(Message message) throws IOException {
        if (message instanceof Message.FromWorker relayed
                && relayed.report() instanceof WorkerReport.Finished finished
                && finished.result().isWhole()) {
            AttemptResult result = files.check(
                    relayed.site(),
                    finished.result(),
                    finished.result().outputs().entries());
            return new Message.FromWorker(
                    relayed.job(), relayed.site(), new WorkerReport.Finished(result, finished.receipt()));
        }
        return message;
    }

    private long endTurn(long now) throws IOException {
        List<Message> outbox = new ArrayList<>();
        for (BrokerCore.Turn turn : core.drain(now)) {
            for (BrokerEffect effect : turn.effects()) {
                perform(turn.part(), effect, outbox);
                reporter.note(effect, now);
                feed.ifPresent(stream -> stream.note(effect));
            }
        }
        fetches.settled(storedThisTurn);
        storedThisTurn.clear();
        standing.commit(core.running(), core.waitingReason());
        report(now).ifPresent(outbox::add);
        line.send(outbox);
        boolean placed = recorder.placeAccepted();
        long fed = feed.isPresent() ? feed.get().turn(now) : Long.MAX_VALUE;
        if (stop.isEmpty() && !recorder.isChecking()) {
            whyGiveUp().ifPresent(why -> stop(JobState.FAILED, why));
        }
        files.opened.checkSome(now).ifPresent(this::haltForChange);
        if (isDone() && stop.isEmpty() && passBarrier()) {
            return now;
        }
        if (isDone() || stop.isPresent()) {
            loop.close();
        }
        // What was just placed is committed with the next turn's records, so that turn must not be long in coming.
        return Math.min(
                placed ? now + 20 : reporter.nextWake(status(), standing.figures()), Math.min(fed, core.nextWake()));
    }

    /** The current phase's tasks are all decided. Returns whether another phase has begun. */
    private boolean passBarrier() throws IOException {
        files.opened.checkAllAndForget().ifPresent(this::haltForChange);
        PhaseTable.Phase phase = journal.phases().current();
        if (phase.isLast() || stop.isPresent()) {
            return false;
        }
        if (recorder.hasFailures()) {
            halt(
                    JobState.FAILED,
                    "%s after line %d did not start, since they wait for a task that has failed."
                            .formatted(Texts.count(status().total() - phase.lastTask(), "task"), phase.waitLine()));
            return false;
        }
        files.placer.flush();
        try {
            recorder.kept(phases.next());
        } catch (FavorException e) {
            halt(JobState.FAILED, String.valueOf(e.getMessage()));
            return false;
        }
        files.placer.beginPhase();
        PhaseTable.Phase next = journal.phases().current();
        for (TaskGroupCore part : core.parts()) {
            int number = part.job().part();
            part.nextPhase(
                    journal.tasks().countWaiting(number, next), journal.tasks().labsWithHeldResults(number, next));
        }
        return true;
    }

    private void haltForChange(String path) {
        halt(JobState.FAILED, new FolderSource.ChangedException(path).getMessage() + RUN_AGAIN);
    }

    private void perform(TaskGroupCore part, BrokerEffect effect, List<Message> outbox) throws IOException {
        if (effect instanceof BrokerEffect.Send send) {
            outbox.add(completed(send.message()));
        } else if (effect instanceof BrokerEffect.Fetch fetch) {
            fetches.start(part.job(), fetch.site(), fetch.result());
        } else if (effect instanceof BrokerEffect.Dismiss dismiss) {
            outbox.add(dismissal(part.job(), dismiss));
        } else if (effect instanceof BrokerEffect.Reopen reopen) {
            int tasks = recorder.reopen(part.job().part(), reopen.lab());
            loop.post(() -> part.reopened(tasks));
        } else {
            recorder.record(part.job().part(), effect);
            if (effect instanceof BrokerEffect.Abandoned abandoned) {
                discarded(abandoned);
            }
        }
    }

    private void discarded(BrokerEffect.Abandoned attempt) {
        if (attempt.waste() == BrokerEffect.Waste.VOID) {
            firstVoid.complete(
                    "another lab could not run task " + attempt.attempt().task() + ": " + attempt.cause());
        } else if (attempt.waste() == BrokerEffect.Waste.STALE
                && feed.isEmpty()
                && Journal.runOf(attempt.attempt().serial()) == header.run()) {
            halt(JobState.FAILED, attempt.cause() + RUN_AGAIN);
        }
    }

    private boolean isDone() {
        return core.isDone()
                && !recorder.isChecking()
                && feed.map(TaskFeed::isDone).orElse(true);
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

    private Optional<String> whyGiveUp() {
        Optional<String> declined = core.declinedByAll();
        if (declined.isPresent()) {
            return Optional.of((request.onGrid()
                            ? "no worker can run its tasks; " + declined.get()
                            : "this machine cannot run its tasks: "
                                    + declined.get().replaceFirst("^.*?: ", ""))
                    + ". Pass --only-inputs if they need only what is named"
                    + (request.onGrid() ? "." : ", or --in-place."));
        }
        // No other worker will ever join an embedded run.
        if (!request.onGrid() && core.fitsNowhere()) {
            return Optional.of("this machine cannot run it: " + Texts.sentence(core.waitingReason()));
        }
        return !request.keepGoing() && feed.isEmpty() && status().succeeded() + status().held() == 0 && core.isDoomed()
                ? Optional.of(
                        "every task so far has failed, also those taken from all over the job. Mend the first error, or pass --keep-going to run them all.")
                : Optional.empty();
    }

    private JobStatus conclude(JobState state) {
        boolean finishedAnyway =
                isDone() && error.isEmpty() && journal.phases().current().isLast();
        standing.conclude(finishedAnyway ? standing.outcome() : state, error);
        // The link outlasts the farewell, so that the pages hear how the job ended.
        line.send(report(EventLoop.now()).stream().toList());
        line.hangUp();
        return status();
    }

    private Optional<Message> report(long now) {
        return reporter.report(status(), standing.figures(), recorder.bytesNeeded(), now);
    }

    private void farewell(Function<JobId, Message> message) {
        line.send(core.parts().stream().map(TaskGroupCore::job).map(message).toList());
    }

    private Message completed(Message message) throws IOException {
        return message instanceof Message.ToWorker relayed && relayed.order() instanceof WorkerOrder.Run run
                ? new Message.ToWorker(
                        relayed.job(),
                        relayed.site(),
                        new WorkerOrder.Run(run.lease(), files.complete(relayed.site(), run.attempt())))
                : message;
    }

    /** A result that was accepted just before a crash must still earn its lender the credit. */
    private Message dismissal(JobId job, BrokerEffect.Dismiss dismiss) {
        long serial = dismiss.attempt().serial();
        boolean accepted = journal.attempts()
                .find(serial)
                .filter(known -> known.site().equals(dismiss.site()) && known.state() == AttemptRecord.State.SUCCEEDED)
                .isPresent();
        return new Message.ToWorker(job, dismiss.site(), new WorkerOrder.Forget(dismiss.attempt(), accepted));
    }

    private final class CheckListener implements ResultCheckRunner.Listener {
        @Override
        public void checked(TaskRecord task, AttemptRecord attempt, Optional<String> objection) {
            loop.post(() -> {
                List<WorkerId> failedOn = recorder.checked(attempt, objection);
                if (objection.isPresent()) {
                    core.parts().get(task.part()).rejected(attempt.id(), failedOn, EventLoop.now());
                }
            });
        }

        @Override
        public void failed(IOException cause) {
            stop(JobState.FAILED, "cannot run the job's check: " + FileTrees.describe(cause));
        }
    }

    private final class FetchListener implements ResultFetcher.Listener {
        @Override
        public void stored(JobId job, WorkerId site, AttemptResult result, Collection<ManifestEntry> outputs) {
            loop.post(() -> {
                core.parts().get(job.part()).stored(site, files.check(site, result, outputs), outputs, EventLoop.now());
                storedThisTurn.add(result.attempt());
            });
        }

        @Override
        public void notStored(JobId job, WorkerId site, AttemptId attempt, String cause) {
            loop.post(() -> core.parts().get(job.part()).notStored(site, attempt, cause, EventLoop.now()));
        }

        @Override
        public void failed(IOException cause) {
            loop.post(() -> {
                throw cause;
            });
        }
    }
}

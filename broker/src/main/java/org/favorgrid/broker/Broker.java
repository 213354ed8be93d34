package org.favorgrid.broker;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.favorgrid.broker.core.BrokerCore;
import org.favorgrid.broker.core.Effect;
import org.favorgrid.broker.core.Terms;
import org.favorgrid.broker.deliver.Appender;
import org.favorgrid.broker.deliver.Placer;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.JobHeader;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.plan.JobRequest;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Entry;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Order;
import org.favorgrid.protocol.Result;
import org.favorgrid.protocol.Site;
import org.favorgrid.store.FileTrees;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.favorgrid.transport.loop.EventLoop;
import org.jspecify.annotations.Nullable;

/** Runs a planned job to its end: it owns the journal, the link and the threads, and does what {@link BrokerCore} decides. */
public final class Broker implements LinkHandler {
    private final JobRequest request;
    private final Journal journal;
    private final JobHeader header;
    private final JobId job;
    private final BrokerCore core;
    private final Recorder recorder;
    private final InputServer inputs;
    private final Fetches fetches;
    private final Runnable onCommit;
    private final EventLoop loop = new EventLoop("broker", this::endTurn);
    private volatile @Nullable Link link;
    private volatile JobStatus status;
    private Optional<JobState> stop = Optional.empty();
    private String error = "";

    /**
     * The journal belongs to the broker's thread from {@link #start} until {@link #await} returns.
     *
     * @param onCommit told whenever another connection to the journal may find something new
     */
    public Broker(JobRequest request, Journal journal, Identity user, Runnable onCommit) throws IOException {
        this.request = request;
        this.journal = journal;
        this.onCommit = onCommit;
        header = journal.header().orElseThrow();
        status = journal.status().orElseThrow();
        Terms terms = request.terms(user, header);
        job = terms.job();
        boolean firstRun = header.created() == status.started();
        core = new BrokerCore(
                terms,
                new JournalTasks(journal),
                status.total() - status.succeeded() - status.held(),
                Journal.firstSerial(header.run()),
                firstRun
                        ? OptionalLong.empty()
                        : OptionalLong.of(EventLoop.now() - (System.currentTimeMillis() - header.created())));
        recorder = new Recorder(journal, new Placer(request, journal, header.run()));
        inputs = new InputServer(request.folder(), journal.folder().trashOf(header.run()), journal.files());
        fetches = new Fetches(job, journal.folder(), () -> Optional.ofNullable(link), new FetchListener());

        Files.deleteIfExists(journal.folder().cancelMark());
        FileTrees.delete(journal.folder().live());
        if (firstRun) {
            FileTrees.delete(journal.folder().attempts());
        }
        if (request.onGrid()) {
            journal.attempts()
                    .running()
                    .forEach(attempt -> core.inherit(attempt.id(), attempt.site(), attempt.slot(), EventLoop.now()));
        } else {
            journal.attempts().dropRunning("its broker was killed");
        }
        core.inheritTrust(
                journal.judged(true).keySet(),
                journal.judged(false).keySet(),
                status.held() == 0 ? Set.of() : journal.tasks().labsWithHeldResults());
        ProcessHandle self = ProcessHandle.current();
        journal.claim(
                self.pid(),
                self.info().startInstant().map(Instant::toEpochMilli).orElse(0L));
        journal.commit();
    }

    public void start() {
        loop.start();
    }

    /** As of the last commit. */
    public JobStatus status() {
        return status;
    }

    /** Ends the job early, and kills its attempts. What has finished is kept. */
    public void stop(JobState state, String why) {
        loop.post(() -> {
            if (stop.isEmpty()) {
                stop = Optional.of(state);
                error = why;
            }
        });
    }

    /** The peer cannot be reached for now. */
    public void unreachable(String why) {
        loop.post(() -> {
            if (link == null) {
                core.disconnected(why);
            }
        });
    }

    /** Returns when the job has ended and its last state is in the journal. */
    public JobStatus await() {
        Optional<Throwable> crash = loop.ended()
                .handle((nothing, failure) -> Optional.ofNullable(failure))
                .join();
        fetches.close();
        try {
            if (crash.isPresent()) {
                throw crash.get();
            }
            farewell(new Message.Ended(job));
            journal.attempts().dropRunning("the job was stopped");
            new Appender(request, journal, header.run()).appendAll();
            FileTrees.delete(journal.folder().live());
            return conclude(stop.orElse(recorder.anyFailed() ? JobState.FAILED : JobState.SUCCEEDED));
        } catch (IOException e) {
            // Workers keep their results, for the run that follows.
            farewell(new Message.Away(job));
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
            link = opened;
            core.connected(EventLoop.now());
        });
    }

    @Override
    public void received(Link from, List<Message> messages) {
        loop.postWhenRoom(() -> {
            for (Message message : from.equals(link) ? messages : List.<Message>of()) {
                if (message instanceof Message.Refused refused) {
                    stop(JobState.FAILED, "the peer refused the job: " + refused.reason());
                } else {
                    core.received(message, EventLoop.now());
                }
            }
        });
    }

    @Override
    public void closed(Link closed, String reason) {
        loop.post(() -> {
            if (closed.equals(link)) {
                link = null;
                core.disconnected("the link to the peer broke (" + reason + "); trying again");
            }
        });
    }

    @Override
    public InputStream serve(Link from, BlobRequest wanted) throws IOException {
        try {
            return inputs.open(wanted.blob(), wanted.offset(), loop.ask(() -> inputs.locate(wanted.blob())));
        } catch (InputServer.ChangedException e) {
            stop(JobState.FAILED, String.valueOf(e.getMessage()));
            throw e;
        }
    }

    private long endTurn(long now) throws IOException {
        List<Message> outbox = new ArrayList<>();
        for (Effect effect : core.drain(now)) {
            if (effect instanceof Effect.Send send) {
                outbox.add(withSmallInputs(send.message()));
            } else if (effect instanceof Effect.Fetch fetch) {
                fetches.start(fetch.site(), fetch.result());
            } else if (effect instanceof Effect.Dismiss dismiss) {
                outbox.add(dismissal(dismiss));
            } else if (effect instanceof Effect.Reopen reopen) {
                int tasks = recorder.reopen(reopen.lab());
                loop.post(() -> core.reopened(tasks));
            } else {
                recorder.record(effect);
            }
        }
        commit();
        Link current = link;
        if (current != null && !outbox.isEmpty()) {
            current.send(outbox);
        }
        boolean placed = recorder.placeAccepted();
        if (core.isDone() || stop.isPresent()) {
            loop.close();
        }
        // What was just placed is committed with the next turn's records, so that turn must not be long in coming.
        return placed ? Math.min(now + 20, core.nextWake()) : core.nextWake();
    }

    private void commit() {
        JobStatus latest =
                recorder.status(JobState.RUNNING, core.running(), core.waitingReason(), "", inputs.bytesSent());
        boolean changed = !latest.equals(status);
        if (changed) {
            journal.save(latest);
        }
        journal.commit();
        status = latest;
        if (changed) {
            onCommit.run();
        }
    }

    private JobStatus conclude(JobState state) {
        boolean finishedAnyway = core.isDone() && error.isEmpty();
        JobState outcome = !finishedAnyway ? state : recorder.anyFailed() ? JobState.FAILED : JobState.SUCCEEDED;
        JobStatus last = recorder.status(outcome, 0, "", error, inputs.bytesSent());
        journal.save(last);
        journal.commit();
        status = last;
        onCommit.run();
        return last;
    }

    private void farewell(Message message) {
        Link last = link;
        link = null;
        if (last != null) {
            last.send(List.of(message));
            last.closeAndWait("the job has ended");
        }
    }

    private Message withSmallInputs(Message message) {
        return message instanceof Message.ToWorker relayed && relayed.order() instanceof Order.Run run
                ? new Message.ToWorker(
                        job,
                        relayed.site(),
                        new Order.Run(run.lease(), inputs.withSmallInputs(relayed.site(), run.attempt())))
                : message;
    }

    /** A result that was accepted just before a crash must still earn its lender the credit. */
    private Message dismissal(Effect.Dismiss dismiss) {
        long serial = dismiss.attempt().serial();
        boolean accepted = journal.attempts()
                .find(serial)
                .filter(known -> known.site().equals(dismiss.site()) && known.state() == AttemptRecord.State.SUCCEEDED)
                .isPresent();
        return new Message.ToWorker(job, dismiss.site(), new Order.Forget(dismiss.attempt(), accepted));
    }

    private final class FetchListener implements Fetches.Listener {
        @Override
        public void stored(Site site, Result result, Collection<Entry> outputs) {
            loop.post(() -> core.stored(site, result, outputs, EventLoop.now()));
        }

        @Override
        public void notStored(Site site, AttemptId attempt, String cause) {
            loop.post(() -> core.notStored(site, attempt, cause, EventLoop.now()));
        }

        @Override
        public void failed(IOException cause) {
            loop.post(() -> {
                throw cause;
            });
        }
    }
}

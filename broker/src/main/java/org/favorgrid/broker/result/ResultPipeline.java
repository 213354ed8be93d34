package org.favorgrid.broker.result;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.favorgrid.broker.core.BrokerCore;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.core.TaskGroupCore;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.BrokerInstruction.Forget.Verdict;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;

/**
 * Carries out what a {@link BrokerCore} decides, in an order that makes a crash at any point safe.
 *
 * <p>A result takes five steps:
 *
 * <ol>
 *   <li><b>Fetch.</b> Its blobs are downloaded, unless they came in its message.
 *   <li><b>Check.</b> What it read and wrote is compared with what it was allowed. The core then accepts it or not.
 *   <li><b>Commit.</b> {@link ResultRecorder} writes the core's decision to the journal, and the journal is committed.
 *   <li><b>Acknowledge.</b> The turn's messages are sent, and one of them lets the worker forget the result.
 *   <li><b>Place.</b> Its files are put in the job folder. The next commit records that.
 * </ol>
 *
 * <p>After a crash before the commit, the worker still has the result and reports it again. After a crash between the commit and the
 * acknowledgement, it also reports it again, and the answer comes from the journal. After a crash before the placing has been
 * committed, {@link ResultRecovery} places the files again.
 */
public final class ResultPipeline {
    /** The surroundings of the pipeline: the link, and whatever else the process does in a turn. */
    public interface Shell {
        /** Starts to download a result's blobs, and later calls {@link #fetched} or {@link #fetchFailed}. */
        void fetch(JobId group, WorkerId worker, AttemptResult result);

        /** Sends a turn's messages, whose records have been committed. There may be none. */
        void send(List<Message> messages, long now) throws IOException;

        /** Is told of each of the core's effects, after the pipeline has dealt with it. */
        void performed(BrokerEffect effect, long now) throws IOException;

        /** Returns the result, with another outcome if the task used files in a way that it was not allowed to. */
        default AttemptResult check(WorkerId worker, AttemptResult result, Collection<ManifestEntry> outputs)
                throws IOException {
            return result;
        }

        /** Returns one of the core's messages, after adding whatever the core could not know. */
        default Message complete(Message message) throws IOException {
            return message;
        }

        /** May add its own records to the commit that ends a turn. */
        default void beforeCommit() {}
    }

    /**
     * How long the connection to a worker may stay broken during a fetch. Time in which the broker's own link is down
     * does not count.
     */
    public static final long FETCH_PATIENCE_MILLIS = 10_000;

    /** The placing of a result is committed by the next turn, which must therefore come within this time. */
    private static final long MAX_UNCOMMITTED_MILLIS = 20;

    private record Reopened(TaskGroupCore group, int tasks) {}

    private final BrokerCore core;
    private final ResultRecorder recorder;
    private final Shell shell;
    private final PendingFetches fetches = new PendingFetches();
    private final List<Reopened> reopened = new ArrayList<>();
    private long nextTurn = Long.MAX_VALUE;

    public ResultPipeline(BrokerCore core, ResultRecorder recorder, Shell shell) {
        this.core = core;
        this.recorder = recorder;
        this.shell = shell;
    }

    /** Gives the core a message from the peer. A result that needs no fetch is checked first. */
    public void received(Message message, long now) throws IOException {
        if (message instanceof Message.FromWorker relayed
                && relayed.report() instanceof WorkerReport.Finished finished
                && finished.result().isWhole()) {
            AttemptResult result = check(
                    relayed.site(),
                    finished.result(),
                    finished.result().outputs().entries());
            core.received(
                    new Message.FromWorker(
                            relayed.job(), relayed.site(), new WorkerReport.Finished(result, finished.receipt())),
                    now);
        } else {
            core.received(message, now);
        }
    }

    /** Checks a result whose blobs have all been downloaded, and gives it to the core. */
    public void fetched(JobId group, WorkerId worker, AttemptResult result, Collection<ManifestEntry> outputs, long now)
            throws IOException {
        core.parts().get(group.part()).stored(worker, check(worker, result, outputs), outputs, now);
        fetches.succeeded(result.attempt());
    }

    /** Tells the core that a result is lost, through a fault of its worker or of the connection to that worker. */
    public void fetchFailed(JobId group, WorkerId worker, AttemptId attempt, String cause, long now) {
        fetches.failed(attempt);
        core.parts().get(group.part()).notStored(worker, attempt, "its result could not be fetched: " + cause, now);
    }

    /** Returns whether the blobs of the attempt with this serial may still be written to. */
    public boolean isFetching(long serial) {
        return fetches.contains(serial);
    }

    /** Records what the core has decided since the last turn, commits it, sends the messages, and places the accepted results. */
    public void endTurn(long now) throws IOException {
        List<Message> outbox = new ArrayList<>();
        for (BrokerCore.Turn turn : core.drain(now)) {
            for (BrokerEffect effect : turn.effects()) {
                perform(turn.part(), effect, outbox);
                shell.performed(effect, now);
            }
        }
        fetches.endTurn();
        shell.beforeCommit();
        recorder.commit();
        shell.send(outbox, now);
        nextTurn = recorder.placeAccepted() ? now + MAX_UNCOMMITTED_MILLIS : Long.MAX_VALUE;
        if (!reopened.isEmpty()) {
            reopened.forEach(each -> each.group().reopened(each.tasks()));
            reopened.clear();
            nextTurn = now;
        }
    }

    /** Returns the time by which the next turn must come, even if nothing happens. */
    public long nextWake() {
        return Math.min(nextTurn, core.nextWake());
    }

    private AttemptResult check(WorkerId worker, AttemptResult result, Collection<ManifestEntry> outputs)
            throws IOException {
        return result.outcome() == AttemptOutcome.VOID || result.outcome() == AttemptOutcome.STALE
                ? result.with(AttemptOutcome.WORKER_FAULT, "it gave a verdict that is the broker's to give")
                : shell.check(worker, result, outputs);
    }

    private void perform(TaskGroupCore group, BrokerEffect effect, List<Message> outbox) throws IOException {
        if (effect instanceof BrokerEffect.Send send) {
            outbox.add(shell.complete(send.message()));
        } else if (effect instanceof BrokerEffect.Fetch fetch) {
            if (fetches.begin(fetch.result().attempt())) {
                shell.fetch(group.job(), fetch.site(), fetch.result());
            }
        } else if (effect instanceof BrokerEffect.Dismiss dismiss) {
            // A result that was accepted just before a crash must still earn its lender the credit.
            Verdict verdict =
                    recorder.hasSucceeded(dismiss.attempt(), dismiss.site()) ? Verdict.USED_EARLIER : Verdict.REJECTED;
            outbox.add(new Message.ToWorker(
                    group.job(), dismiss.site(), new BrokerInstruction.Forget(dismiss.attempt(), verdict)));
        } else if (effect instanceof BrokerEffect.Reopen reopen) {
            reopened.add(new Reopened(group, recorder.reopenHeld(group.job().part(), reopen.lab())));
        } else {
            recorder.record(group.job().part(), effect);
        }
    }
}

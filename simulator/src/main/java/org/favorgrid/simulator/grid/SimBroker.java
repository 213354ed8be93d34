package org.favorgrid.simulator.grid;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.favorgrid.broker.core.BrokerCore;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.result.ResultPipeline;
import org.favorgrid.broker.result.ResultRecorder;
import org.favorgrid.broker.result.ResultRecovery;
import org.favorgrid.broker.result.ResultTotals;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.DeadlinePolicy;
import org.favorgrid.replication.SchedulingPolicy;

/**
 * One run of a job's broker: the shipped core and {@link ResultPipeline}, on a simulated link, journal and job folder.
 *
 * <p>When the process dies in the middle of a step, the step ends with an {@link IOException}, and this object is never used again.
 */
final class SimBroker implements ResultPipeline.Shell {
    private static final long TRANSFER_MILLIS = 30;
    private static final long RETRY_MILLIS = 1_000;

    final BrokerCore core;
    final ResultPipeline results;

    private final SimJob job;
    private final SimJournal journal;
    private final Optional<SimStream> stream;

    /** Recovers from the last run, and goes on from what the journal then holds. */
    SimBroker(SimJob job, SimJournal journal, long ageMillis) throws IOException {
        this.job = job;
        this.journal = journal;
        var folder = new SimJobFolder(job, journal);
        ResultRecovery.run(journal, folder, false);
        stream = job.workload.stream.map(shape -> new SimStream(job, journal, shape));
        core = journal.beginRun(
                        ageMillis,
                        group -> stream.isPresent()
                                ? new DeadlinePolicy(stream.get().deadlines(group))
                                : SchedulingPolicy.of(job.workload.strategy))
                .toCore(job.now());
        results = new ResultPipeline(core, new ResultRecorder(journal, folder, new ResultTotals()), this);
        journal.commit();
    }

    /** Ends a turn, and returns the time at which the broker needs the next one. */
    long endTurn() throws IOException {
        results.endTurn(job.now());
        long streamWake = stream.isPresent() ? stream.get().turn(core) : Long.MAX_VALUE;
        return Math.min(streamWake, results.nextWake());
    }

    boolean isDone() {
        return core.isDone() && stream.map(SimStream::isDone).orElse(true);
    }

    @Override
    public void fetch(JobId group, WorkerId worker, AttemptResult result) {
        job.after(TRANSFER_MILLIS, () -> download(group, worker, result, job.links(), 0));
    }

    @Override
    public void send(List<Message> messages, long now) throws IOException {
        if (!job.sendAll(messages, job::send)) {
            throw new IOException("the broker was killed while sending");
        }
    }

    @Override
    public void performed(BrokerEffect effect, long now) throws IOException {
        // The journal itself reports the tasks that are decided, so those effects are not reported here.
        if (!(effect instanceof BrokerEffect.Accept
                || effect instanceof BrokerEffect.GiveUp
                || effect instanceof BrokerEffect.Send)) {
            job.noteOnCommit(effect);
        }
        stream.ifPresent(each -> each.note(effect));
        if (job.isToDieAt(CrashPoint.MID_COMMIT) && journal.transaction.hasChanges() && job.grid.random.nextBoolean()) {
            journal.commit();
            job.reach(CrashPoint.MID_COMMIT);
        }
    }

    /**
     * Simulates the download of a result. The real cores of the peers and the worker decide whether its blobs are
     * available.
     */
    private void download(
            JobId group, WorkerId worker, AttemptResult result, List<SimLink.End> linksBefore, long waited) {
        List<SimLink.End> links = job.links();
        boolean sameLink = !links.isEmpty() && links.equals(linksBefore);
        var request = BlobRequest.output(group, result.stdout(), worker, result.attempt());
        if (links.stream().anyMatch(link -> link.fetches(request))) {
            job.untilDeath(() -> {
                job.requireRoomForResults();
                job.reach(CrashPoint.AFTER_RECEIVING);
                results.fetched(group, worker, result, result.outputs().entries(), job.now());
                job.requestTurn();
            });
        } else if (sameLink && waited >= ResultPipeline.FETCH_PATIENCE_MILLIS) {
            results.fetchFailed(group, worker, result.attempt(), "its worker is out of reach", job.now());
            job.requestTurn();
        } else {
            job.after(RETRY_MILLIS, () -> download(group, worker, result, links, sameLink ? waited + RETRY_MILLIS : 0));
        }
    }
}

package org.favorgrid.broker;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.broker.core.BrokerCore;
import org.favorgrid.broker.core.TaskGroupCore;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;

/** Completes a run whose last turn is over, and tells the peer how it went. */
record RunEnding(
        JobRequest request,
        BrokerCore core,
        JobLifecycle lifecycle,
        JobStatusKeeper status,
        ProgressReporter reporter,
        PeerConnection peer) {
    /**
     * Returns whether attempts may still be running, because the peer has not confirmed the job's end.
     *
     * @param crash what the last turn threw, which is thrown on unless it is a failure to write
     */
    boolean finish(Optional<Throwable> crash) {
        boolean isEndUnheard = false;
        try {
            if (crash.isPresent()) {
                throw crash.get();
            }
            if (!lifecycle.isOver()) {
                tellPeer(Message.Away::new);
                peer.hangUp();
                return false;
            }
            if (request.onGrid()) {
                // Finishing may take long, and either side may be killed meanwhile.
                peer.send(report(true));
                peer.send(List.of(reporter.outcome(lifecycle.outcome())));
            }
            tellPeer(Message.Ended::new);
            isEndUnheard = request.onGrid()
                    && !core.isDone()
                    && (peer.wasEverOpen() || status.status().attempts() > 0)
                    && !peer.awaitEndHeard();
            lifecycle.finish();
        } catch (IOException e) {
            // The peer is told that the job is away and not ended, so that workers keep their results for the next run.
            tellPeer(Message.Away::new);
            lifecycle.failToDeliver(e);
        } catch (RuntimeException | Error e) {
            if (request.isSubmitted()) {
                // Nobody is there to run it again.
                peer.send(List.of(reporter.outcome(JobState.FAILED)));
                tellPeer(Message.Ended::new);
            }
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
        // The link is closed last, so that the peer's pages hear how the job ended.
        peer.send(report(request.onGrid()));
        peer.hangUp();
        return isEndUnheard;
    }

    private List<Message> report(boolean isLast) {
        return reporter.report(status.status(), status.figures(), status.bytesNeeded(), isLast, EventLoop.now());
    }

    private void tellPeer(Function<JobId, Message> message) {
        peer.send(core.parts().stream().map(TaskGroupCore::job).map(message).toList());
    }
}

package org.favorgrid.simulator.grid;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.core.TaskGroupCore;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.BlobRequest;

/** Brings one broker's results home. The peers' and the worker's real cores say whether the files are to be had. */
final class SimResultFetcher {
    private static final long TRANSFER_MILLIS = 30;
    private static final long RETRY_MILLIS = 1_000;

    /** As a real broker's. An outage of its own link counts for nothing. */
    private static final long PATIENCE_MILLIS = 10_000;

    private final SimJob job;
    private final Set<AttemptId> underWay = new HashSet<>();

    SimResultFetcher(SimJob job) {
        this.job = job;
    }

    void start(TaskGroupCore part, BrokerEffect.Fetch fetch) {
        if (underWay.add(fetch.result().attempt())) {
            job.after(TRANSFER_MILLIS, () -> attempt(part, fetch, job.links(), 0));
        }
    }

    private void attempt(TaskGroupCore part, BrokerEffect.Fetch fetch, List<SimLink.End> linksBefore, long waited) {
        AttemptResult result = fetch.result();
        List<SimLink.End> links = job.links();
        boolean sameLink = !links.isEmpty() && links.equals(linksBefore);
        var request = BlobRequest.output(part.job(), result.stdout(), fetch.site(), result.attempt());
        if (links.stream().anyMatch(link -> link.fetches(request))) {
            underWay.remove(result.attempt());
            if (job.hasRoomForResults() && !job.diesAt(CrashPoint.AFTER_RECEIVING)) {
                part.stored(fetch.site(), result, result.outputs().entries(), job.now());
                job.stir();
            }
        } else if (sameLink && waited >= PATIENCE_MILLIS) {
            underWay.remove(result.attempt());
            part.notStored(fetch.site(), result.attempt(), "its result could not be fetched", job.now());
            job.stir();
        } else {
            job.after(RETRY_MILLIS, () -> attempt(part, fetch, links, sameLink ? waited + RETRY_MILLIS : 0));
        }
    }
}

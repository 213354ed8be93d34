package org.favorgrid.broker;

import java.io.IOException;
import java.util.Collection;
import java.util.function.BiConsumer;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.result.ResultPipeline;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.WorkerId;

/** Turns the end of each fetch into an event of the broker's loop. */
record FetchEvents(EventLoop loop, ResultPipeline results, BiConsumer<JobState, String> stopJob)
        implements ResultFetcher.Listener {
    @Override
    public void stored(JobId job, WorkerId worker, AttemptResult result, Collection<ManifestEntry> outputs) {
        loop.post(() -> results.fetched(job, worker, result, outputs, EventLoop.now()));
    }

    @Override
    public void notStored(JobId job, WorkerId worker, AttemptId attempt, String cause) {
        loop.post(() -> results.fetchFailed(job, worker, attempt, cause, EventLoop.now()));
    }

    @Override
    public void failed(IOException cause) {
        loop.post(() -> {
            throw cause;
        });
    }

    @Override
    public void outOfSpace(String why) {
        stopJob.accept(JobState.FAILED, why);
    }
}

package org.favorgrid.broker.journal;

import java.util.Map;

/**
 * The state and the totals of a job at one moment.
 *
 * @param id what users, operators and the pages know the job by
 * @param held tasks whose results wait for their lab's sample to pass
 * @param reason why tasks wait, or nothing
 * @param error why the job stopped, if no task is to blame, or nothing
 * @param started when its latest run began, in milliseconds since 1970
 * @param ended when that run ended, or zero
 */
public record JobStatus(
        String id,
        String name,
        String folder,
        String source,
        JobState state,
        int total,
        int running,
        int succeeded,
        int failed,
        int held,
        long attempts,
        long attemptsLost,
        Costs costs,
        String reason,
        String error,
        long started,
        long ended,
        Map<String, Long> resultsByLab) {
    /**
     * What the latest run spent beyond its tasks' own time.
     *
     * @param bytesSaved input bytes that attempts needed and that did not have to be sent
     */
    public record Costs(long bytesSent, long bytesSaved, long replicaMillis, long preemptedMillis, long checkMillis) {}

    public int waiting() {
        return total - running - succeeded - failed;
    }

    /** The same status, counting a stream's items in place of its tasks. */
    public JobStatus withCounts(int all, int done, int setAside) {
        return new JobStatus(
                id,
                name,
                folder,
                source,
                state,
                all,
                running,
                done,
                setAside,
                held,
                attempts,
                attemptsLost,
                costs,
                reason,
                error,
                started,
                ended,
                resultsByLab);
    }

    /** What a journal that says "running" means once its broker is gone. */
    JobStatus withoutBroker() {
        return state != JobState.RUNNING
                ? this
                : new JobStatus(
                        id,
                        name,
                        folder,
                        source,
                        JobState.INTERRUPTED,
                        total,
                        0,
                        succeeded,
                        failed,
                        held,
                        attempts,
                        attemptsLost,
                        costs,
                        "its broker is not running; run the same command again to resume",
                        error,
                        started,
                        ended,
                        resultsByLab);
    }
}

package org.favorgrid.protocol;

import java.util.List;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;

/**
 * A report on a job's progress, which its broker sends to its own peer for the web pages. It never goes to another lab.
 *
 * @param reason why tasks wait or why the job stopped, or nothing
 * @param ageMillis since this run began
 * @param millisLeft how long the rest will take on as many slots as it uses now, or {@link #UNKNOWN}
 * @param spans the attempts that began or ended since the last report, in the slots that the broker follows
 * @param stream for a stream, whose {@code tasks} count items
 */
public record JobProgress(
        String name,
        State state,
        Tasks tasks,
        String reason,
        long ageMillis,
        long millisLeft,
        Costs costs,
        List<Span> spans,
        StreamStats stream) {
    public static final int MAX_SPANS = 500;
    public static final long UNKNOWN = -1;

    public enum State {
        RUNNING,
        SUCCEEDED,
        FAILED,
        CANCELLED,
        INTERRUPTED,
        INCOMPLETE
    }

    /** {@code kept} of those that succeeded did so in an earlier run. */
    public record Tasks(int total, int running, int succeeded, int failed, int kept) {
        public static final Tasks NONE = new Tasks(0, 0, 0, 0, 0);

        public Tasks {
            Require.that(total >= 0 && running >= 0 && succeeded >= 0 && failed >= 0 && kept >= 0, "negative tasks");
        }

        public int done() {
            return succeeded + failed;
        }

        public int waiting() {
            return Math.max(0, total - running - done());
        }
    }

    /** What was spent beyond the tasks' own time. Each only grows; what was needed and not sent was saved. */
    public record Costs(long bytesNeeded, long bytesSent, long replicaMillis, long preemptedMillis, long checkMillis) {
        public static final Costs NONE = new Costs(0, 0, 0, 0, 0);

        /** These, and what the later has beyond the earlier. */
        public Costs plusGrowth(Costs earlier, Costs later) {
            return new Costs(
                    bytesNeeded + Math.max(0, later.bytesNeeded - earlier.bytesNeeded),
                    bytesSent + Math.max(0, later.bytesSent - earlier.bytesSent),
                    replicaMillis + Math.max(0, later.replicaMillis - earlier.replicaMillis),
                    preemptedMillis + Math.max(0, later.preemptedMillis - earlier.preemptedMillis),
                    checkMillis + Math.max(0, later.checkMillis - earlier.checkMillis));
        }
    }

    /** What became of an attempt. */
    public enum Fate {
        RUNNING,
        SUCCEEDED,
        CHECKPOINTED,
        FAILED,
        PREEMPTED,
        LOST,
        OUTRUN,
        CHECK,
        /** It needed a file that its lab may not have, or read one that has changed. */
        VOID
    }

    /** One attempt. Times are milliseconds since the run began. */
    public record Span(
            long serial, int task, WorkerId site, int slot, boolean replica, long from, long until, Fate fate) {
        public Span ended(long time, Fate end) {
            return new Span(serial, task, site, slot, replica, from, time, end);
        }
    }

    public JobProgress {
        name = Texts.brief(name, 100);
        reason = Texts.brief(reason, 500);
        spans = List.copyOf(spans);
        Require.that(ageMillis >= 0 && millisLeft >= UNKNOWN && spans.size() <= MAX_SPANS, "bad progress");
    }
}

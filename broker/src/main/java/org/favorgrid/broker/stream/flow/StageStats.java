package org.favorgrid.broker.stream.flow;

import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.favorgrid.protocol.StreamStats;

/** The counts and latencies of one stage, or of the whole stream. */
final class StageStats {
    private static final int LATENCIES_KEPT = 1000;

    long done;
    long setAside;
    long misses;
    int moreSlots;
    StreamStats.Limit limit = StreamStats.Limit.NONE;
    private final String name;
    private final DescriptiveStatistics latencies = new DescriptiveStatistics(LATENCIES_KEPT);
    private StreamStats.Latency latency;
    private boolean stale;

    /** Goes on from an earlier run's figures. */
    StageStats(StreamStats.Row before) {
        name = before.name();
        done = before.done();
        misses = before.misses();
        latency = before.latency();
    }

    void passed(long millis) {
        done++;
        latencies.addValue((double) Math.max(0, millis));
        stale = true;
    }

    void updatePercentiles() {
        if (stale) {
            stale = false;
            latency = new StreamStats.Latency(percentile(50), percentile(95), percentile(99));
        }
    }

    StreamStats.Row row(long backlog, int running) {
        return new StreamStats.Row(name, backlog, running, done, setAside, misses, latency, moreSlots, limit);
    }

    private long percentile(int share) {
        return Math.round(latencies.getPercentile(share));
    }
}

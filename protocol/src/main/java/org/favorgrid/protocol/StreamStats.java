package org.favorgrid.protocol;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;

/**
 * The throughput, backlog and latency of a stream, for each stage and overall.
 *
 * @param deadlineMillis zero if it has none
 * @param perSecond the recent rate at which items arrive
 * @param whole from an item's arrival to the end of its last stage; it has no name
 * @param stages empty if the job is not a stream
 */
public record StreamStats(long deadlineMillis, double perSecond, Row whole, List<Row> stages) {
    public static final int MAX_STAGES = 64;
    public static final StreamStats NONE = new StreamStats(0, 0, Row.empty(""), List.of());

    /** What keeps the deadline from being met. The journal stores the names. */
    public enum Limit {
        NONE,
        SLOTS,
        /** A stage's own most tasks at once. */
        JOBS,
        /** The tasks alone take longer than the deadline. */
        TASK_TIME
    }

    /** Percentiles of the latest items' times, waiting included, in milliseconds. */
    public record Latency(long p50, long p95, long p99) {
        public static final Latency NONE = new Latency(0, 0, 0);
    }

    /**
     * One stage, or all. The counts are of items.
     *
     * @param backlog those that wait
     * @param misses those whose deadline passed here, whether or not they have gone on since
     * @param moreSlots how many more tasks at once would meet the deadline
     */
    public record Row(
            String name,
            long backlog,
            int running,
            long done,
            long setAside,
            long misses,
            Latency latency,
            int moreSlots,
            Limit limit) {
        public Row {
            name = Texts.brief(name, 100);
        }

        public Row named(String other) {
            return new Row(other, backlog, running, done, setAside, misses, latency, moreSlots, limit);
        }

        Row stopped() {
            return new Row(
                    name,
                    backlog + running,
                    0,
                    done,
                    setAside,
                    misses,
                    latency,
                    0,
                    limit == Limit.TASK_TIME ? limit : Limit.NONE);
        }

        public static Row empty(String name) {
            return new Row(name, 0, 0, 0, 0, 0, Latency.NONE, 0, Limit.NONE);
        }
    }

    public StreamStats {
        stages = List.copyOf(stages);
        Require.that(stages.size() <= MAX_STAGES && Double.isFinite(perSecond), "bad figures");
    }

    public boolean isStream() {
        return !stages.isEmpty();
    }

    /** The stages and, if there are several, all together. */
    public List<Row> rows() {
        return stages.size() == 1
                ? stages
                : Stream.concat(stages.stream(), Stream.of(whole)).toList();
    }

    /** The statistics as they are once nothing runs any more. */
    public StreamStats stopped() {
        return new StreamStats(
                deadlineMillis,
                0,
                whole.stopped(),
                stages.stream().map(Row::stopped).toList());
    }

    /** What it would take to meet the deadline, or nothing if it is being met. */
    public String advice() {
        return switch (whole.limit()) {
            case NONE -> "";
            case SLOTS -> Texts.count(whole.moreSlots(), "more slot") + " would meet the deadline";
            case TASK_TIME -> "no number of slots would meet the deadline, since the stages alone take longer";
            case JOBS ->
                stages.stream()
                        .filter(stage -> stage.limit() == Limit.JOBS)
                        .map(stage -> "stage " + stage.name() + " is held back by its `jobs`, and needs "
                                + Texts.count(stage.moreSlots(), "more slot") + " to meet the deadline")
                        .collect(Collectors.joining("; "));
        };
    }
}

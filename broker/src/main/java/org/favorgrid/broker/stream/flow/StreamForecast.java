package org.favorgrid.broker.stream.flow;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.protocol.StreamStats;

/**
 * Computes a stream's figures, including its rate of arrivals and how many more slots it needs to meet its deadline. The parameter
 * {@code outside} is always the number of items that wait to enter the flow.
 */
public final class StreamForecast {
    private static final long RATE_MEMORY_MILLIS = 10_000;

    /** Needs are scaled down by this, so that no slots are asked for within the error of the estimates. */
    private static final double TOLERANCE = 0.95;

    private final ItemFlow flow;
    private final DecayingRate recent = new DecayingRate(RATE_MEMORY_MILLIS);
    private final DecayingRate longer;
    private long reviewed;
    private long arrivals;

    public StreamForecast(ItemFlow flow, long now) {
        this.flow = flow;
        longer = new DecayingRate(Math.max(RATE_MEMORY_MILLIS, flow.deadlineMillis));
        reviewed = now;
    }

    /** Leaves the items that are already there out of the rate of arrivals. */
    public void startFrom(long outside) {
        arrivals = arrivals(outside);
    }

    /** Updates the figures that cost too much to compute in every turn. */
    public void review(long outside, long now) {
        long more = arrivals(outside) - arrivals;
        arrivals += more;
        recent.add(more, now - reviewed);
        longer.add(more, now - reviewed);
        reviewed = now;
        for (StageStats stats : Stream.concat(
                        Stream.of(flow.whole), flow.queues.stream().map(queue -> queue.stats))
                .toList()) {
            stats.updatePercentiles();
            stats.moreSlots = 0;
            stats.limit = StreamStats.Limit.NONE;
        }
        if (flow.deadlineMillis > 0) {
            advise(outside);
        }
        flow.peakRunning = flow.running();
    }

    public StreamStats figures(long outside) {
        List<StreamStats.Row> rows = new ArrayList<>();
        for (StageQueue queue : flow.queues) {
            rows.add(queue.stats.row(queue.backlog() + (rows.isEmpty() ? outside : 0), queue.running));
        }
        double perSecond = Math.round(recent.latest() * 100_000) / 100.0;
        return new StreamStats(
                flow.deadlineMillis,
                perSecond,
                flow.whole.row(flow.size() - flow.running() + outside, flow.running()),
                rows);
    }

    double perMillisecond() {
        return recent.latest();
    }

    private long arrivals(long outside) {
        return flow.whole.done + flow.whole.setAside + flow.size() + outside;
    }

    /**
     * Works out how many slots each stage lacks. It needs enough to keep up with arrivals, and enough to clear the items ahead of a
     * new one in the slack, which is the deadline less the time of that item's own tasks.
     */
    private void advise(long outside) {
        double slack = flow.deadlineMillis
                - flow.queues.stream().mapToDouble(queue -> queue.meanMillis).sum();
        if (slack <= 0) {
            flow.whole.limit = StreamStats.Limit.TASK_TIME;
            return;
        }
        double[] needs = new double[flow.queues.size()];
        long ahead = outside;
        for (int stage = 0; stage < needs.length; stage++) {
            StageQueue queue = flow.queues.get(stage);
            ahead += queue.backlog();
            needs[stage] = TOLERANCE * queue.meanMillis * Math.max(longer.sustained(), ahead / slack);
            if (needs[stage] > queue.maxRunning && queue.backlog() > 0) {
                recordShortage(queue, (int) Math.ceil(needs[stage]) - queue.maxRunning, StreamStats.Limit.JOBS);
            }
        }
        if (flow.whole.limit == StreamStats.Limit.NONE
                && flow.queues.stream().anyMatch(queue -> queue.assigned > queue.running)) {
            share(needs, (int) Math.ceil(Arrays.stream(needs).sum()) - flow.peakRunning);
        }
    }

    /** Divides the missing slots among the stages, by how far each is from its need. */
    private void share(double[] needs, int more) {
        double[] gaps = IntStream.range(0, needs.length)
                .mapToDouble(stage -> Math.max(0, needs[stage] - flow.queues.get(stage).running))
                .toArray();
        double all = Arrays.stream(gaps).sum();
        double sum = 0;
        for (int stage = 0; more > 0 && stage < gaps.length; stage++) {
            sum += gaps[stage];
            recordShortage(
                    flow.queues.get(stage),
                    (int) Math.round(more * sum / all) - flow.whole.moreSlots,
                    StreamStats.Limit.SLOTS);
        }
    }

    private void recordShortage(StageQueue queue, int slots, StreamStats.Limit limit) {
        if (slots > 0) {
            queue.stats.moreSlots = slots;
            queue.stats.limit = limit;
            flow.whole.moreSlots += slots;
            flow.whole.limit = limit;
        }
    }
}

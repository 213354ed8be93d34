package org.favorgrid.broker.stream.flow;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.protocol.StreamStats;

/** A stream's figures, with its rate of arrivals and what it would take to meet the deadline. */
public final class StreamForecast {
    private static final long RATE_MEMORY_MILLIS = 10_000;

    /** Estimates are no closer than this. */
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

    /** The items that there are now have not arrived of late. */
    public void startFrom(long outside) {
        arrivals = arrivals(outside);
    }

    /** Works out what is too dear for every turn. So many more items wait outside the flow. */
    public void review(long outside, long now) {
        long more = arrivals(outside) - arrivals;
        arrivals += more;
        recent.add(more, now - reviewed);
        longer.add(more, now - reviewed);
        reviewed = now;
        for (StageStats meter : Stream.concat(
                        Stream.of(flow.whole), flow.stations.stream().map(station -> station.meter))
                .toList()) {
            meter.updatePercentiles();
            meter.moreSlots = 0;
            meter.limit = StreamStats.Limit.NONE;
        }
        if (flow.deadlineMillis > 0) {
            advise(outside);
        }
        flow.mostRunning = flow.running();
    }

    public StreamStats figures(long outside) {
        List<StreamStats.Row> rows = new ArrayList<>();
        for (StageQueue station : flow.stations) {
            rows.add(station.meter.row(station.backlog() + (rows.isEmpty() ? outside : 0), station.running));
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

    /** A stage needs the slots that keep up with arrivals, and that clear all ahead of a new item in the time that its own tasks leave. */
    private void advise(long outside) {
        double slack = flow.deadlineMillis
                - flow.stations.stream()
                        .mapToDouble(station -> station.meanMillis)
                        .sum();
        if (slack <= 0) {
            flow.whole.limit = StreamStats.Limit.TASK_TIME;
            return;
        }
        double[] needs = new double[flow.stations.size()];
        long ahead = outside;
        for (int stage = 0; stage < needs.length; stage++) {
            StageQueue station = flow.stations.get(stage);
            ahead += station.backlog();
            needs[stage] = TOLERANCE * station.meanMillis * Math.max(longer.sustained(), ahead / slack);
            if (needs[stage] > station.maxRunning && station.backlog() > 0) {
                lacks(station, (int) Math.ceil(needs[stage]) - station.maxRunning, StreamStats.Limit.JOBS);
            }
        }
        if (flow.whole.limit == StreamStats.Limit.NONE
                && flow.stations.stream().anyMatch(station -> station.out > station.running)) {
            share(needs, (int) Math.ceil(Arrays.stream(needs).sum()) - flow.mostRunning);
        }
    }

    /** Among the stages, by how far each is from its need. */
    private void share(double[] needs, int more) {
        double[] gaps = IntStream.range(0, needs.length)
                .mapToDouble(stage -> Math.max(0, needs[stage] - flow.stations.get(stage).running))
                .toArray();
        double all = Arrays.stream(gaps).sum();
        double sum = 0;
        for (int stage = 0; more > 0 && stage < gaps.length; stage++) {
            sum += gaps[stage];
            lacks(
                    flow.stations.get(stage),
                    (int) Math.round(more * sum / all) - flow.whole.moreSlots,
                    StreamStats.Limit.SLOTS);
        }
    }

    private void lacks(StageQueue station, int slots, StreamStats.Limit limit) {
        if (slots > 0) {
            station.meter.moreSlots = slots;
            station.meter.limit = limit;
            flow.whole.moreSlots += slots;
            flow.whole.limit = limit;
        }
    }
}

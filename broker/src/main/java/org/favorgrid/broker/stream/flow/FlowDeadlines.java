package org.favorgrid.broker.stream.flow;

import java.util.List;
import java.util.Optional;
import org.favorgrid.broker.core.StageDeadlines;
import org.favorgrid.protocol.WorkerId;

/** Tells the core of the stages that share one part: which tasks are at risk, and how many slots to keep warm. */
public final class FlowDeadlines implements StageDeadlines {
    /** Beyond what the arrivals need. */
    private static final int WARM_SLOTS = 2;

    private static final double HEADROOM = 1.5;
    private static final long MAX_QUEUED_MILLIS = 500;
    private static final long MIN_OVERDUE_MILLIS = 200;

    private final ItemFlow flow;
    private final StreamForecast outlook;
    private final List<StageQueue> stations;

    /** How long a task may wait behind others in its slot: over all stages, a tenth of the deadline. */
    private final long queuedMillis;

    public FlowDeadlines(ItemFlow flow, StreamForecast outlook, List<Integer> stages) {
        this.flow = flow;
        this.outlook = outlook;
        stations = stages.stream().map(flow.stations::get).toList();
        queuedMillis = flow.deadlineMillis == 0
                ? MAX_QUEUED_MILLIS
                : Math.min(MAX_QUEUED_MILLIS, flow.deadlineMillis / 10 / flow.stations.size());
    }

    /** An attempt must be overdue for its stage, and the item have used half its time, or have little more left than it needs. */
    @Override
    public long riskAt(int task, long since) {
        StreamItem item = flow.withTask(task).orElse(null);
        if (item == null
                || flow.deadlineMillis == 0
                || !flow.stations.get(item.stage).isBelowItsLimit()) {
            return Long.MAX_VALUE;
        }
        double slow = flow.stations.get(item.stage).slowMillis;
        double toGo = flow.stations.stream()
                .skip(item.stage)
                .mapToDouble(station -> station.slowMillis)
                .sum();
        long overdue = since
                + (slow == 0
                        ? flow.deadlineMillis / 2
                        : (long) (HEADROOM * slow) + Math.max(MIN_OVERDUE_MILLIS, 2 * queuedMillis));
        return Math.max(
                overdue, item.arrived + Math.min(flow.deadlineMillis / 2, flow.deadlineMillis - (long) (2 * toGo)));
    }

    @Override
    public void copied(int task) {
        flow.withTask(task).ifPresent(item -> {
            item.copies++;
            flow.stations.get(item.stage).copies++;
        });
    }

    @Override
    public Optional<WorkerId> holder(int task) {
        return flow.withTask(task).flatMap(item -> item.holder);
    }

    @Override
    public String passesOn(int task) {
        return flow.withTask(task)
                .filter(item -> item.stage + 1 < flow.stations.size())
                .map(item -> item.output)
                .orElse("");
    }

    @Override
    public int warmSlots() {
        double busy = 0;
        long most = 0;
        for (StageQueue station : stations) {
            busy += outlook.perMillisecond() * station.meanMillis;
            most += station.maxRunning;
        }
        return (int) Math.min(most, WARM_SLOTS + Math.round(HEADROOM * busy));
    }

    /** By the slowest stage, since any of them may be next in a slot. One that has shown nothing yet may be slow. */
    @Override
    public int mostPerSlot() {
        double slowest = 0;
        for (StageQueue station : stations) {
            slowest = Math.max(slowest, station.meanMillis == 0 ? Double.MAX_VALUE : station.meanMillis);
        }
        return 1 + (int) (queuedMillis / slowest);
    }
}

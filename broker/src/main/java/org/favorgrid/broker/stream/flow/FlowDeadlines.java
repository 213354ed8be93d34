package org.favorgrid.broker.stream.flow;

import java.util.List;
import java.util.Optional;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.StageDeadlines;

/** Works out, for the stages that share one task group, which tasks are at risk of a missed deadline and how many slots to hold. */
public final class FlowDeadlines implements StageDeadlines {
    /** How many slots are held beyond those that the rate of arrivals needs. */
    private static final int WARM_SLOTS = 2;

    private static final double HEADROOM = 1.5;
    private static final long MAX_QUEUED_MILLIS = 500;
    private static final long MIN_OVERDUE_MILLIS = 200;

    private final ItemFlow flow;
    private final StreamForecast forecast;
    private final List<StageQueue> queues;

    /** How long a task may wait behind others in its slot. Over all stages, this adds up to at most a tenth of the deadline. */
    private final long queuedMillis;

    public FlowDeadlines(ItemFlow flow, StreamForecast forecast, List<Integer> stages) {
        this.flow = flow;
        this.forecast = forecast;
        queues = stages.stream().map(flow.queues::get).toList();
        queuedMillis = flow.deadlineMillis == 0
                ? MAX_QUEUED_MILLIS
                : Math.min(MAX_QUEUED_MILLIS, flow.deadlineMillis / 10 / flow.queues.size());
    }

    /**
     * A task is at risk when two things hold. Its attempt is overdue for its stage. Its item has used half of its time, or has less
     * than twice the time left that its remaining stages need.
     */
    @Override
    public long riskAt(int task, long since) {
        StreamItem item = flow.withTask(task).orElse(null);
        if (item == null
                || flow.deadlineMillis == 0
                || !flow.queues.get(item.stage).isBelowItsLimit()) {
            return Long.MAX_VALUE;
        }
        double slow = flow.queues.get(item.stage).slowMillis;
        double toGo = flow.queues.stream()
                .skip(item.stage)
                .mapToDouble(queue -> queue.slowMillis)
                .sum();
        long overdue = since
                + (slow == 0
                        ? flow.deadlineMillis / 2
                        : (long) (HEADROOM * slow) + Math.max(MIN_OVERDUE_MILLIS, 2 * queuedMillis));
        return Math.max(
                overdue, item.arrived + Math.min(flow.deadlineMillis / 2, flow.deadlineMillis - (long) (2 * toGo)));
    }

    @Override
    public void replicated(int task) {
        flow.withTask(task).ifPresent(item -> {
            item.replicas++;
            flow.queues.get(item.stage).replicas++;
        });
    }

    @Override
    public Optional<WorkerId> inputHolder(int task) {
        return flow.withTask(task).flatMap(item -> item.inputHolder);
    }

    @Override
    public String outputForNextStage(int task) {
        return flow.withTask(task)
                .filter(item -> item.stage + 1 < flow.queues.size())
                .map(item -> item.output)
                .orElse("");
    }

    @Override
    public int warmSlots() {
        double busy = 0;
        long max = 0;
        for (StageQueue queue : queues) {
            busy += forecast.perMillisecond() * queue.meanMillis;
            max += queue.maxRunning;
        }
        return (int) Math.min(max, WARM_SLOTS + Math.round(HEADROOM * busy));
    }

    /** The slowest stage sets the limit, since any stage's task may be next in a slot. A stage without results counts as slow. */
    @Override
    public int maxAttemptsPerSlot() {
        double slowest = 0;
        for (StageQueue queue : queues) {
            slowest = Math.max(slowest, queue.meanMillis == 0 ? Double.MAX_VALUE : queue.meanMillis);
        }
        return 1 + (int) (queuedMillis / slowest);
    }
}

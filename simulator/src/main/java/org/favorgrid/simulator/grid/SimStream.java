package org.favorgrid.simulator.grid;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.favorgrid.broker.core.BrokerCore;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.stream.flow.FlowDeadlines;
import org.favorgrid.broker.stream.flow.ItemFlow;
import org.favorgrid.broker.stream.flow.StreamForecast;
import org.favorgrid.broker.stream.flow.StreamItem;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.replication.StageDeadlines;

/**
 * Feeds one run of a simulated broker with a stream's tasks. The shipped {@link ItemFlow} decides which item enters which stage, and
 * this class keeps the items in the simulated journal. An item moves on in the transaction that deletes its finished task.
 */
final class SimStream {
    /**
     * The forecast is reviewed this often. A real stream does so every second, which would make most of a simulation's
     * turns idle ones.
     */
    private static final long REVIEW_MILLIS = 10_000;

    /** Items whose numbers are this far apart use the same file name, so that the later one has to wait. */
    private static final int FILE_NAMES = 4;

    private final SimJob job;
    private final SimJournal journal;
    private final Workload.StreamShape shape;
    private final ItemFlow flow;
    private final StreamForecast forecast;
    private boolean anyTaskEnded;
    private long reviewAt;

    /** Resumes the stream from the items in the journal. */
    SimStream(SimJob job, SimJournal journal, Workload.StreamShape shape) {
        this.job = job;
        this.journal = journal;
        this.shape = shape;
        flow = new ItemFlow(
                IntStream.range(0, shape.stages())
                        .mapToObj(stage -> new ItemFlow.Stage("stage" + stage, shape.maxRunning()))
                        .toList(),
                shape.deadlineMillis(),
                StreamStats.NONE);
        forecast = new StreamForecast(flow, job.now());
        List<StreamItem> open = journal.items.entrySet().stream()
                .filter(each -> !each.getValue().hasLeft())
                .map(each -> restore(each.getKey(), each.getValue()))
                .sorted(Comparator.comparingInt(item -> -item.stage()))
                .toList();
        open.stream().filter(item -> journal.hasTask(flow.task(item))).forEach(flow::resume);
        open.stream().filter(item -> !journal.hasTask(flow.task(item))).forEach(flow::add);
        collectFinishedTasks();
        journal.running().forEach(each -> flow.began(each.attempt()));
        forecast.startFrom(0);
    }

    StageDeadlines deadlines(int group) {
        return new FlowDeadlines(
                flow,
                forecast,
                IntStream.range(0, shape.stages())
                        .filter(stage -> job.workload.groupOf(stage + 1) == group)
                        .boxed()
                        .toList());
    }

    void note(BrokerEffect effect) {
        if (effect instanceof BrokerEffect.Started started) {
            flow.began(started.attempt());
        } else if (effect instanceof BrokerEffect.Abandoned abandoned) {
            flow.ended(abandoned.attempt());
        } else if (effect instanceof BrokerEffect.Failed failed) {
            flow.ended(failed.result().attempt());
        } else if (effect instanceof BrokerEffect.Saved saved) {
            flow.ended(saved.result().attempt());
        }
        anyTaskEnded |= effect instanceof BrokerEffect.Accept || effect instanceof BrokerEffect.GiveUp;
    }

    /** Ends a turn whose results have been placed. Returns when it needs the next. */
    long turn(BrokerCore core) {
        if (anyTaskEnded) {
            anyTaskEnded = false;
            collectFinishedTasks();
        }
        while (millisToNextItem() <= 0 && flow.hasRoomForNew(nextItem())) {
            long id = nextItem();
            var item = new SimJournal.Item(0, job.wallClock(), job.wallClock(), false);
            journal.transaction.put(journal.items, id, item);
            flow.add(restore(id, item));
        }
        for (Optional<StreamItem> next = flow.next(); next.isPresent(); next = flow.next()) {
            int task = flow.task(next.get());
            journal.addTask(task);
            core.parts().get(job.workload.groupOf(task)).arrived(task);
        }
        long now = job.now();
        if (now >= reviewAt) {
            reviewAt = now + REVIEW_MILLIS;
            forecast.review(0, now);
        }
        long wait = millisToNextItem();
        return journal.transaction.hasChanges() ? now : wait > 0 && wait < reviewAt - now ? now + wait : reviewAt;
    }

    boolean isDone() {
        return nextItem() > shape.items() && flow.isEmpty();
    }

    private long nextItem() {
        return journal.items.size() + 1L;
    }

    private long millisToNextItem() {
        return nextItem() > shape.items()
                ? Long.MAX_VALUE
                : job.submitted + (nextItem() - 1) * shape.gapMillis() - job.time.now();
    }

    private StreamItem restore(long id, SimJournal.Item stored) {
        long toMonotonic = job.now() - job.wallClock();
        var item = new StreamItem(
                id,
                stored.stage(),
                Set.of("file" + id % FILE_NAMES),
                stored.arrived() + toMonotonic,
                stored.entered() + toMonotonic,
                false);
        item.makes("out");
        return item;
    }

    private void collectFinishedTasks() {
        for (SimJournal.Task task : journal.tasksIn(TaskRecord.State.SUCCEEDED).toList()) {
            StreamItem item = flow.withTask(task.number()).orElseThrow();
            int stage = item.stage();
            boolean goesOn = flow.advance(
                    item,
                    journal.workerOf(task.result()),
                    journal.resultOf(task.result()).millis(),
                    job.now());
            store(item, task, !goesOn, observer -> observer.passedStage(job, item.id, stage));
        }
        for (SimJournal.Task task : journal.tasksIn(TaskRecord.State.FAILED).toList()) {
            StreamItem item = flow.withTask(task.number()).orElseThrow();
            flow.remove(item);
            flow.countAside(item.stage(), 1);
            store(item, task, true, observer -> observer.setAside(job, item.id, item.stage()));
        }
    }

    private void store(StreamItem item, SimJournal.Task finished, boolean hasLeft, Consumer<GridObserver> news) {
        long arrived = requireNonNull(journal.items.get(item.id)).arrived();
        journal.transaction.put(
                journal.items, item.id, new SimJournal.Item(item.stage(), arrived, job.wallClock(), hasLeft));
        journal.removeTask(finished.number());
        journal.transaction.onCommit(() -> job.grid.observers.forEach(news));
    }
}

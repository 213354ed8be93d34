package org.favorgrid.worker.detect;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.owner.CombinedReadings;
import org.favorgrid.worker.owner.DetectorKind;
import org.favorgrid.worker.owner.DetectorReading;
import org.favorgrid.worker.owner.OwnerPolicy;
import org.favorgrid.worker.owner.OwnerThresholds;
import org.jspecify.annotations.Nullable;

/**
 * Watches for the machine's owner. It reads each detector on a thread of its own, and passes on each new verdict of the
 * {@link OwnerPolicy}. It is safe for many threads.
 */
public final class OwnerMonitor implements AutoCloseable {
    /** A detector that is this late with an answer is broken, until it gives one. */
    private static final long PATIENCE_MILLIS = 3000;

    private static final long TICK_MILLIS = 500;

    private record Answer(DetectorReading reading, long nextDue) {}

    private final OwnerPolicy policy;
    private final LongSupplier ageMillis;
    private final Consumer<OwnerPolicy.Verdict> listener;
    private final Map<DetectorKind, Answer> answers = new EnumMap<>(DetectorKind.class);
    private final List<Thread> threads = new ArrayList<>();
    private OwnerPolicy.Commands commands;
    private OwnerPolicy.@Nullable Verdict verdict;
    private volatile boolean closed;

    /**
     * Does nothing until it is started.
     *
     * @param ageMillis of the oldest attempt
     * @param listener must not block
     */
    public OwnerMonitor(
            OwnerThresholds thresholds,
            OwnerPolicy.Commands commands,
            LongSupplier ageMillis,
            Consumer<OwnerPolicy.Verdict> listener) {
        this.policy = new OwnerPolicy(thresholds);
        this.commands = commands;
        this.ageMillis = ageMillis;
        this.listener = listener;
    }

    /** The listener has the first verdict when this returns. */
    public synchronized void start(List<OwnerDetector> detectors) {
        for (OwnerDetector detector : detectors) {
            answers.put(detector.kind(), new Answer(new DetectorReading.Pending(), EventLoop.now()));
            threads.add(DaemonThreads.start("detect-" + detector.kind().word(), () -> keepReading(detector)));
        }
        decide();
        threads.add(DaemonThreads.start("lookout", () -> {
            while (pause(TICK_MILLIS)) {
                decide();
            }
        }));
    }

    public synchronized OwnerPolicy.Commands commands() {
        return commands;
    }

    /** Applies the owner's commands. The listener has the resulting verdict when this returns. */
    public synchronized void setCommands(OwnerPolicy.Commands changed) {
        commands = changed;
        decide();
    }

    /** The verdict as of now. */
    public synchronized OwnerPolicy.Verdict decide() {
        long now = EventLoop.now();
        OwnerPolicy.Verdict next = policy.decide(combined(now), commands, ageMillis, now);
        if (!next.equals(verdict) && !closed) {
            verdict = next;
            listener.accept(next);
        }
        return next;
    }

    public synchronized List<CombinedReadings.Health> health() {
        long now = EventLoop.now();
        return combined(now).health(now);
    }

    /** Returns the time since the last input, which is very long if there has been none. */
    public synchronized long idleMillis() {
        return EventLoop.now() - policy.lastInput();
    }

    @Override
    public synchronized void close() {
        closed = true;
        threads.forEach(Thread::interrupt);
    }

    private CombinedReadings combined(long now) {
        Map<DetectorKind, DetectorReading> readings = new EnumMap<>(DetectorKind.class);
        answers.forEach((kind, answer) -> readings.put(
                kind,
                now - answer.nextDue() > PATIENCE_MILLIS
                        ? new DetectorReading.Broken("it does not answer")
                        : answer.reading()));
        return new CombinedReadings(readings);
    }

    private void keepReading(OwnerDetector detector) {
        do {
            DetectorReading reading = read(detector);
            synchronized (this) {
                answers.put(detector.kind(), new Answer(reading, EventLoop.now() + detector.periodMillis()));
                decide();
            }
        } while (pause(detector.periodMillis()));
        detector.close();
    }

    private static DetectorReading read(OwnerDetector detector) {
        try {
            return detector.read(EventLoop.now());
        } catch (IOException e) {
            return new DetectorReading.Broken(FileTrees.describe(e));
        } catch (RuntimeException e) {
            return new DetectorReading.Broken(Texts.brief(e.toString(), 200));
        }
    }

    private boolean pause(long millis) {
        if (!closed) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
        }
        return !closed;
    }
}

package org.favorgrid.worker.probe;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.FileTrees;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs each probe on a thread of its own, and passes on the worker's attributes when they change. Safe for many threads. */
public final class ProbeRunner implements AutoCloseable {
    /** How one probe is doing: "ok", "failed" or "not run". */
    public record Health(String name, String health, String detail) {}

    private static final Logger LOG = LoggerFactory.getLogger(ProbeRunner.class);

    /** The least time between two changes that the peer hears of, however often a probe reports. */
    private static final long MIN_GAP_MILLIS = 1000;

    private static final class Running {
        final AttributeProbe probe;
        final Semaphore asked = new Semaphore(0);
        List<WorkerAttribute> attributes = List.of();
        Health health;

        Running(AttributeProbe probe) {
            this.probe = probe;
            health = new Health(probe.name(), "not run", "");
        }
    }

    private final List<WorkerAttribute> fixed;
    private final List<WorkerAttribute> provisional;
    private final List<Running> all;
    private final List<Thread> threads = new ArrayList<>();
    private final Semaphore changed = new Semaphore(0);
    private volatile boolean closed;

    /**
     * Of two probes that give one name, the later counts.
     *
     * @param fixed attributes that no probe can change; of two with one name, the later counts
     * @param provisional those that hold unless a probe gives them
     */
    public ProbeRunner(List<WorkerAttribute> fixed, List<WorkerAttribute> provisional, List<AttributeProbe> probes) {
        this.fixed = List.copyOf(fixed);
        this.provisional = List.copyOf(provisional);
        all = probes.stream().map(Running::new).toList();
    }

    /** The listener has the first attributes when this returns. */
    public synchronized void start(Consumer<List<WorkerAttribute>> listener) {
        List<WorkerAttribute> first = attributes();
        listener.accept(first);
        all.forEach(each -> threads.add(DaemonThreads.start("probe-" + each.probe.name(), () -> keepRunning(each))));
        threads.add(DaemonThreads.start("probes", () -> keepTelling(listener, first)));
    }

    /** Runs every probe again, or after its present run. */
    public void runAll() {
        all.forEach(each -> each.asked.release());
    }

    public synchronized List<WorkerAttribute> attributes() {
        Map<String, WorkerAttribute> merged = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        Stream.concat(provisional.stream(), fixed.stream()).forEach(each -> merged.put(each.name(), each));
        all.forEach(running -> running.attributes.forEach(each -> merged.put(each.name(), each)));
        fixed.forEach(each -> merged.put(each.name(), each));
        return List.copyOf(merged.values());
    }

    public synchronized List<Health> health() {
        return all.stream().map(each -> each.health).toList();
    }

    /** Returns once their programs have been killed. */
    @Override
    public void close() {
        closed = true;
        threads.forEach(Thread::interrupt);
        try {
            for (Thread thread : threads) {
                thread.join(MIN_GAP_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void keepRunning(Running running) {
        AttributeProbe probe = running.probe;
        try {
            long pause = probe.mode() == AttributeProbe.Mode.ON_DEMAND ? Long.MAX_VALUE : 0;
            while (!closed) {
                if (running.asked.tryAcquire(pause, TimeUnit.MILLISECONDS)) {
                    running.asked.drainPermits();
                }
                long began = EventLoop.now();
                run(running);
                pause = switch (probe.mode()) {
                    case PERIODIC -> began + probe.periodMillis() - EventLoop.now();
                    case WAIT_FOR_EXIT -> probe.periodMillis();
                    case ONE_SHOT, ON_DEMAND -> Long.MAX_VALUE;
                };
            }
        } catch (InterruptedException e) {
            // The worker is stopping.
        }
    }

    private void run(Running running) {
        try {
            running.probe.body().run(attributes(), found -> succeeded(running, found));
        } catch (IOException e) {
            failed(running, FileTrees.describe(e));
        } catch (RuntimeException e) {
            failed(running, e.toString());
        }
    }

    private synchronized void succeeded(Running running, List<WorkerAttribute> found) {
        running.attributes = List.copyOf(found);
        // Counted with their repeats, so that the sum stays within the limit whichever probe fails next.
        long given = all.stream().mapToLong(each -> each.attributes.size()).sum();
        if (fixed.size() + provisional.size() + given > WorkerAttribute.MAX_COUNT) {
            failed(running, "it takes the worker past the limit of " + WorkerAttribute.MAX_COUNT + " attributes");
            return;
        }
        running.health = new Health(running.probe.name(), "ok", Texts.count(found.size(), "attribute"));
        changed.release();
    }

    private synchronized void failed(Running running, String why) {
        var health = new Health(running.probe.name(), "failed", Texts.brief(why, 400));
        if (!health.equals(running.health) && !closed) {
            LOG.warn("probe {} failed, and loses its attributes: {}", health.name(), health.detail());
        }
        running.health = health;
        running.attributes = List.of();
        changed.release();
    }

    private void keepTelling(Consumer<List<WorkerAttribute>> listener, List<WorkerAttribute> first) {
        List<WorkerAttribute> told = first;
        try {
            while (!closed) {
                changed.acquire();
                changed.drainPermits();
                List<WorkerAttribute> now = attributes();
                if (!now.equals(told)) {
                    told = now;
                    listener.accept(now);
                    Thread.sleep(MIN_GAP_MILLIS);
                }
            }
        } catch (InterruptedException e) {
            // The worker is stopping.
        }
    }
}

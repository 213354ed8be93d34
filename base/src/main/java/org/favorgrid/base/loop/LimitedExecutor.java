package org.favorgrid.base.loop;

import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Executor;

/**
 * One user's part of a shared pool of threads. It runs a few tasks at a time, each behind what others have queued, and can be closed
 * by itself.
 */
public final class LimitedExecutor implements Executor, AutoCloseable {
    private static final long CLOSING_MILLIS = 1000;

    private final Executor pool;
    private final int most;
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private final Set<Thread> running = new HashSet<>();

    /** How many places it has in the pool, on its threads or in its queue. */
    private int places;

    private boolean isClosed;

    public LimitedExecutor(Executor pool, int most) {
        this.pool = pool;
        this.most = most;
    }

    /** Drops the task if this has been closed. */
    @Override
    public synchronized void execute(Runnable task) {
        if (!isClosed) {
            waiting.add(task);
            if (places < most) {
                places++;
                pool.execute(this::runNext);
            }
        }
    }

    /** Drops the tasks that wait, interrupts those that run, and gives them a moment to end. */
    @Override
    public synchronized void close() {
        isClosed = true;
        waiting.clear();
        running.forEach(Thread::interrupt);
        try {
            for (long end = EventLoop.now() + CLOSING_MILLIS; !running.isEmpty() && EventLoop.now() < end; ) {
                wait(Math.max(1, end - EventLoop.now()));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void runNext() {
        try {
            take().ifPresent(Runnable::run);
        } finally {
            finished();
        }
    }

    private synchronized Optional<Runnable> take() {
        running.add(Thread.currentThread());
        return Optional.ofNullable(waiting.poll());
    }

    private synchronized void finished() {
        running.remove(Thread.currentThread());
        // The thread goes on to work for others, whom no interrupt of ours may reach.
        Thread.interrupted();
        notifyAll();
        if (waiting.isEmpty()) {
            places--;
        } else {
            pool.execute(this::runNext);
        }
    }
}

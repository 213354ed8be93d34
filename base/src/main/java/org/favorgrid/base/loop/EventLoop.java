package org.favorgrid.base.loop;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs events one at a time, in order. All events that have queued up form one turn, so that they can share one commit
 * and one send. A loop has a thread of its own, or takes each turn on whichever thread of a {@link Pool} is free.
 */
public final class EventLoop implements AutoCloseable {
    /** Ends a turn. */
    public interface Turn {
        /** Returns the time at which to run again if no event comes, or {@link Long#MAX_VALUE}. */
        long end(long now) throws IOException;
    }

    /** Something to do in one of the loop's turns. */
    public interface Event {
        void run() throws IOException;
    }

    /** Threads that many loops share. A loop that has events waits behind the others, and takes one turn at a time. */
    public static final class Pool implements AutoCloseable {
        private final ScheduledThreadPoolExecutor threads;

        public Pool(String name, int size) {
            threads = new ScheduledThreadPoolExecutor(
                    size, body -> new LoopThread(body, name), new ThreadPoolExecutor.DiscardPolicy());
            threads.setRemoveOnCancelPolicy(true);
            threads.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        }

        public EventLoop newLoop(Turn turn) {
            return new EventLoop(this, turn);
        }

        /** Its loops must have ended. */
        @Override
        public void close() {
            threads.shutdown();
        }
    }

    /** Finds a thread for the loop's turns. */
    private interface Driver {
        void start();

        /** Is called after each event has been queued. */
        void posted();

        boolean isCurrent();

        boolean isStarted();
    }

    private static final int MAX_PER_TURN = 512;

    /** Past this many waiting events, a link's reader waits too. */
    private static final int BACKLOG = 256;

    private static final long ORIGIN = System.nanoTime();

    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    /** Also those that the loop has taken and not yet run, which none may overtake. */
    private final AtomicInteger waiting = new AtomicInteger();

    private final Semaphore room = new Semaphore(BACKLOG, true);
    private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
    private final Driver driver;
    private final Turn turn;
    /** Held by whichever thread runs a turn. It guards the two fields below. */
    private final ReentrantLock turning = new ReentrantLock();

    private boolean closing;
    private long wake = Long.MIN_VALUE;

    public EventLoop(String name, Turn turn) {
        this.turn = turn;
        driver = new OwnThread(name);
    }

    private EventLoop(Pool pool, Turn turn) {
        this.turn = turn;
        driver = new SharedThreads(pool.threads);
    }

    /** Monotonic milliseconds. */
    public static long now() {
        return (System.nanoTime() - ORIGIN) / 1_000_000;
    }

    public void start() {
        driver.start();
    }

    public void post(Event event) {
        waiting.incrementAndGet();
        events.add(event);
        driver.posted();
    }

    /** Runs the event and its turn on the caller's thread if the loop is idle, which saves waking it. Otherwise posts it. */
    public void runOrPost(Event event) {
        if (!turning.tryLock()) {
            post(event);
            return;
        }
        try {
            if (closing || ended.isDone() || waiting.get() > 0) {
                post(event);
                return;
            }
            event.run();
            if (turn.end(now()) < wake) {
                post(() -> {});
            }
        } catch (IOException | RuntimeException | Error e) {
            closing = true;
            ended.completeExceptionally(e);
            post(() -> {});
        } finally {
            turning.unlock();
        }
    }

    /** Slows a sender down to our pace. Loops never wait for each other, since they could do so in a ring. */
    public void postWhenRoom(Event event) {
        if (Thread.currentThread() instanceof LoopThread || ended.isDone()) {
            post(event);
            return;
        }
        room.acquireUninterruptibly();
        post(() -> {
            room.release();
            event.run();
        });
    }

    /** Answers a question on the loop's thread, for a caller on another. */
    public <T> T ask(Supplier<T> question) throws IOException {
        var answer = new CompletableFuture<T>();
        post(() -> answer.complete(question.get()));
        try {
            // Not joined with `ended` itself, which would keep every answer until the loop ends.
            while (!ended.isDone()) {
                try {
                    return answer.get(1, TimeUnit.SECONDS);
                } catch (TimeoutException stillBusy) {
                    // Look again whether the loop is alive.
                }
            }
        } catch (InterruptedException e) {
            // Or a fetch that was killed would take this for a break, and try again.
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", e);
        } catch (ExecutionException e) {
            throw new IOException("interrupted", e);
        }
        throw new IOException("shutting down");
    }

    /** Completes when the loop ends, exceptionally if an event threw. */
    public CompletableFuture<@Nullable Void> ended() {
        return ended;
    }

    /** Ends after the events posted so far, and waits for that unless called from the loop itself. */
    @Override
    public void close() {
        if (driver.isCurrent()) {
            closing = true;
        } else if (driver.isStarted() && !ended.isDone()) {
            post(() -> closing = true);
            ended.exceptionally(failure -> null).join();
        }
    }

    private void end(@Nullable Throwable failure) {
        if (failure == null) {
            ended.complete(null);
        } else {
            ended.completeExceptionally(failure);
        }
        room.release(Integer.MAX_VALUE / 2);
    }

    /** Returns whether the loop goes on. */
    private boolean takeTurn(List<Event> batch) throws IOException {
        turning.lock();
        try {
            if (ended.isDone()) {
                return false;
            }
            for (Event event : batch) {
                event.run();
            }
            wake = turn.end(now());
            // Not after a failure, so that nothing runs from then on.
            waiting.addAndGet(-batch.size());
            return !closing;
        } finally {
            turning.unlock();
        }
    }

    private final class OwnThread implements Driver {
        private final Thread thread;

        OwnThread(String name) {
            thread = new LoopThread(this::run, name);
        }

        @Override
        public void start() {
            thread.start();
        }

        @Override
        public void posted() {}

        @Override
        public boolean isCurrent() {
            return Thread.currentThread().equals(thread);
        }

        @Override
        public boolean isStarted() {
            return thread.isAlive();
        }

        private void run() {
            try {
                List<Event> batch = new ArrayList<>();
                while (takeTurn(batch)) {
                    batch.clear();
                    Event first = events.poll(wake - now(), TimeUnit.MILLISECONDS);
                    if (first != null) {
                        batch.add(first);
                        events.drainTo(batch, MAX_PER_TURN);
                    }
                }
                end(null);
            } catch (Throwable failure) {
                end(failure);
            }
        }
    }

    private final class SharedThreads implements Driver {
        private final ScheduledExecutorService threads;

        /** False only while the loop waits for an event, so that it is in the pool's queue once at most. */
        private final AtomicBoolean isBusy = new AtomicBoolean(true);

        private volatile boolean isStarted;
        private @Nullable Future<?> timer;

        SharedThreads(ScheduledExecutorService threads) {
            this.threads = threads;
        }

        @Override
        public void start() {
            isStarted = true;
            threads.execute(this::runTurn);
        }

        @Override
        public void posted() {
            if (isBusy.compareAndSet(false, true)) {
                threads.execute(this::runTurn);
            }
        }

        @Override
        public boolean isCurrent() {
            return turning.isHeldByCurrentThread();
        }

        @Override
        public boolean isStarted() {
            return isStarted;
        }

        private void runTurn() {
            try {
                if (timer != null) {
                    timer.cancel(false);
                }
                List<Event> batch = new ArrayList<>();
                events.drainTo(batch, MAX_PER_TURN);
                if (!takeTurn(batch)) {
                    end(null);
                    return;
                }
                timer = wake == Long.MAX_VALUE
                        ? null
                        : threads.schedule(() -> post(() -> {}), wake - now(), TimeUnit.MILLISECONDS);
                isBusy.set(false);
                if (!events.isEmpty()) {
                    posted();
                }
            } catch (Throwable failure) {
                end(failure);
            }
        }
    }

    private static final class LoopThread extends Thread {
        LoopThread(Runnable body, String name) {
            super(body, name);
            setDaemon(true);
        }
    }
}

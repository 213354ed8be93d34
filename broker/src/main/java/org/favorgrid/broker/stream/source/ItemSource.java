package org.favorgrid.broker.stream.source;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.store.FileTrees;
import org.jspecify.annotations.Nullable;

/**
 * Finds the items of a stream, on threads of its own. It queues only a few for the broker, and pauses while that queue
 * is full.
 */
public abstract class ItemSource implements Closeable {
    /** The work of one thread. */
    interface Work {
        void run() throws IOException, InterruptedException;
    }

    private static final int WAITING = 64;

    private final BlockingQueue<ItemArrival> waiting = new LinkedBlockingQueue<>(WAITING);
    private final List<Thread> threads = new ArrayList<>();
    private volatile Runnable wake = () -> {};
    private volatile boolean ended;
    private volatile boolean forgotten;
    private volatile @Nullable Exception failure;

    /** Starts the source's threads. They run the action when there is something new to poll. */
    public final void start(Runnable onNews) {
        wake = onNews;
        begin();
    }

    public final Optional<ItemArrival> poll() throws IOException {
        Exception failed = failure;
        if (failed instanceof RuntimeException unchecked) {
            throw unchecked;
        }
        if (failed != null) {
            throw new FavorException(
                    "cannot take in more items: " + FileTrees.describe((IOException) failed) + ".", failed);
        }
        return Optional.ofNullable(waiting.poll());
    }

    /** Whether the source has ended and every arrival has been polled. */
    public final boolean isExhausted() {
        return ended && waiting.isEmpty();
    }

    /** Returns how many items the source knows of that have not been polled. */
    public long backlog() {
        return forgotten ? 0 : waiting.size();
    }

    /** Tells the source that the journal has all lines up to the given one. */
    public void journalled(long line) throws IOException {}

    /**
     * Is called, from any thread, as soon as the stream has been asked to stop. The call to {@link #stop} may come much
     * later.
     */
    public void stopping() {}

    /** Closes the source, and saves any input that would otherwise be lost. */
    public void stop() throws IOException {
        close();
    }

    /**
     * Stops counting the queued arrivals, including one that is being offered now, because they are kept in the spool.
     */
    final void forgetWaiting() {
        forgotten = true;
    }

    final boolean hasEnded() {
        return ended;
    }

    @Override
    public final void close() {
        threads.forEach(Thread::interrupt);
    }

    abstract void begin();

    final void spawn(String name, Work work) {
        threads.add(DaemonThreads.start(name, () -> {
            try {
                work.run();
            } catch (InterruptedException | InterruptedIOException closing) {
                // The stream has ended.
            } catch (IOException | RuntimeException e) {
                failure = e;
                wake.run();
            }
        }));
    }

    /** Queues an arrival, and wakes the broker if the queue was empty. Only one thread may call it. */
    final void offer(ItemArrival arrival) throws InterruptedException {
        waiting.put(arrival);
        if (waiting.size() == 1) {
            wake.run();
        }
    }

    /** Returns whether the file with this stamp has been offered and not yet polled. */
    final boolean isWaiting(String path, String stamp) {
        return waiting.stream()
                .anyMatch(each -> each instanceof ItemArrival.Complete file
                        && file.path().equals(path)
                        && file.stamp().equals(stamp));
    }

    final void end() {
        ended = true;
        wake.run();
    }
}

package org.favorgrid.software.files;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/** Works through a list on all cores, in its order, and stops at the first failure. */
public final class ParallelWork {
    private ParallelWork() {}

    /** No thread is still at work when this returns or throws. */
    public static <T, R> List<R> map(List<T> items, IOFunction<T, R> work) throws IOException {
        var next = new AtomicInteger();
        var results = new AtomicReferenceArray<R>(items.size());
        var failure = new AtomicReference<Throwable>();
        Runnable loop = () -> {
            for (int i = next.getAndIncrement();
                    i < items.size() && failure.get() == null;
                    i = next.getAndIncrement()) {
                try {
                    results.set(i, work.apply(items.get(i)));
                } catch (IOException | RuntimeException | Error e) {
                    failure.compareAndSet(null, e);
                }
            }
        };
        List<Thread> threads = new ArrayList<>();
        while (threads.size() < Math.min(items.size(), Runtime.getRuntime().availableProcessors())) {
            var thread = new Thread(loop, "software");
            thread.setDaemon(true);
            thread.start();
            threads.add(thread);
        }
        boolean interrupted = false;
        for (Thread thread : threads) {
            while (thread.isAlive()) {
                try {
                    thread.join();
                } catch (InterruptedException e) {
                    interrupted = true;
                    failure.compareAndSet(null, new InterruptedIOException("packing software was interrupted"));
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        rethrow(failure.get());
        return IntStream.range(0, items.size()).mapToObj(results::get).toList();
    }

    private static void rethrow(@Nullable Throwable failure) throws IOException {
        if (failure instanceof IOException e) {
            throw e;
        } else if (failure instanceof RuntimeException e) {
            throw e;
        } else if (failure instanceof Error e) {
            throw e;
        }
    }
}

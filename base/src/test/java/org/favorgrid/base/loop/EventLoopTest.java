package org.favorgrid.base.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EventLoopTest {
    @Test
    void eachSendersEventsRunInOrderAndOneAtATimeWhoeverRunsThem() {
        int[] next = new int[3];
        List<String> faults = new ArrayList<>();
        var inside = new AtomicInteger();
        try (var loop = new EventLoop("test", now -> Long.MAX_VALUE)) {
            loop.start();
            IntStream.range(0, next.length)
                    .mapToObj(sender -> CompletableFuture.runAsync(
                            () -> {
                                var random = new Random(sender);
                                for (int n = 0; n < 20_000; n++) {
                                    int number = n;
                                    EventLoop.Event event = () -> {
                                        if (inside.incrementAndGet() != 1 || next[sender]++ != number) {
                                            faults.add(sender + ":" + number);
                                        }
                                        inside.decrementAndGet();
                                    };
                                    if (random.nextInt(100) == 0) {
                                        loop.post(event);
                                    } else {
                                        loop.runOrPost(event);
                                    }
                                }
                            },
                            task -> DaemonThreads.start("sender", task)))
                    .toList()
                    .forEach(CompletableFuture::join);
        }

        assertThat(faults).isEmpty();
        assertThat(next).containsOnly(20_000);
    }

    @Test
    void aTimerSetOnTheCallersThreadStillWakesTheLoop() throws IOException {
        var due = new AtomicLong(Long.MAX_VALUE);
        var rang = new AtomicBoolean();
        try (var loop = new EventLoop("test", now -> {
            rang.compareAndSet(false, now >= due.get());
            return rang.get() ? Long.MAX_VALUE : due.get();
        })) {
            loop.start();
            awaitIdle(loop);

            loop.runOrPost(() -> due.set(EventLoop.now() + 20));

            await().untilTrue(rang);
        }
    }

    @Test
    void aFailureOnTheCallersThreadEndsTheLoop() throws IOException {
        try (var loop = new EventLoop("test", now -> Long.MAX_VALUE)) {
            loop.start();
            awaitIdle(loop);

            loop.runOrPost(() -> {
                throw new IOException("the disk is full");
            });

            assertThatThrownBy(loop.ended()::join).hasMessageContaining("the disk is full");
        }
    }

    private static void awaitIdle(EventLoop loop) throws IOException {
        Thread thread = loop.ask(Thread::currentThread);
        await().until(() -> thread.getState() == Thread.State.TIMED_WAITING);
    }
}

package org.favorgrid.base.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Loops and executors that share a pool. */
@Timeout(60)
class SharedThreadsTest {
    @Test
    void eachOfManyLoopsRunsItsEventsInOrder() {
        try (var pool = new EventLoop.Pool("test", 3)) {
            Map<EventLoop, List<Integer>> seen = new LinkedHashMap<>();
            for (int count = 0; count < 50; count++) {
                seen.put(pool.newLoop(now -> Long.MAX_VALUE), new ArrayList<>());
            }
            seen.keySet().forEach(EventLoop::start);
            List<Integer> all = IntStream.range(0, 2000).boxed().toList();
            all.forEach(number -> seen.forEach((loop, list) -> loop.post(() -> list.add(number))));
            seen.keySet().forEach(EventLoop::close);

            assertThat(seen.values()).allMatch(all::equals);
        }
    }

    @Test
    void aLoopWakesWhenItAskedToWhileOneIsStuckAndAnotherHasThrown() throws InterruptedException {
        try (var pool = new EventLoop.Pool("test", 2)) {
            var gate = new CompletableFuture<Long>();
            var turns = new CountDownLatch(5);
            EventLoop stuck = pool.newLoop(now -> gate.join());
            EventLoop broken = pool.newLoop(now -> {
                throw new IOException("broken");
            });
            EventLoop ticking = pool.newLoop(now -> {
                turns.countDown();
                return now + 1;
            });
            List.of(stuck, broken, ticking).forEach(EventLoop::start);

            turns.await();

            assertThatThrownBy(() -> broken.ended().join()).hasRootCauseMessage("broken");
            gate.complete(Long.MAX_VALUE);
            List.of(stuck, broken, ticking).forEach(EventLoop::close);
        }
    }

    @Test
    void anExecutorTakesOnlyItsPartOfThePoolAndClosesAlone() {
        Executor pool = DaemonThreads.pool("test", 2);
        var greedy = new LimitedExecutor(pool, 1);
        var other = new LimitedExecutor(pool, 1);
        var begun = new Semaphore(0);
        var interrupted = new CompletableFuture<Boolean>();
        for (int count = 0; count < 3; count++) {
            greedy.execute(() -> {
                begun.release();
                try {
                    new CountDownLatch(1).await();
                } catch (InterruptedException e) {
                    interrupted.complete(true);
                }
            });
        }
        begun.acquireUninterruptibly();
        assertThat(CompletableFuture.supplyAsync(() -> "served", other).join()).isEqualTo("served");

        greedy.close();

        assertThat(interrupted.join()).isTrue();
        assertThat(CompletableFuture.supplyAsync(Thread::interrupted, other).join())
                .isFalse();
        assertThat(begun.availablePermits()).isZero();
    }
}

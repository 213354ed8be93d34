package org.favorgrid.transport.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class HandshakeLimiterTest {
    private final Queue<Runnable> threads = new ArrayDeque<>();
    private final List<String> history = new ArrayList<>();
    private long now;
    private final HandshakeLimiter limiter = new HandshakeLimiter(1, 7_000, threads::add, () -> now);

    @Test
    void theNewestGoesNextAndThoseWhoWaitedTooLongAreTurnedAway() {
        arrive("first", release -> now += 4_000);
        arrive("stale", release -> {});
        now += 4_000;
        arrive("older", release -> {});
        arrive("newer", release -> {});
        assertThat(threads).hasSize(1);

        runAll();

        assertThat(history).containsExactly("first", "stale turned away", "newer", "older");
    }

    @Test
    void oneThatLeavesEarlyFreesItsPlaceAtOnceAndOnlyOnce() {
        arrive("lasting", release -> {
            release.run();
            assertThat(threads).hasSize(1);
        });
        arrive("second", release -> {});
        arrive("third", release -> {});

        threads.remove().run();

        assertThat(threads).hasSize(1);
    }

    @Test
    void oneThatFailsFreesItsPlace() {
        arrive("broken", release -> {
            throw new IllegalStateException();
        });
        arrive("next", release -> {});

        assertThatThrownBy(threads.remove()::run).isInstanceOf(IllegalStateException.class);
        runAll();

        assertThat(history).containsExactly("broken", "next");
    }

    private void runAll() {
        while (!threads.isEmpty()) {
            threads.remove().run();
        }
    }

    private void arrive(String name, Consumer<Runnable> work) {
        limiter.add(new HandshakeLimiter.Handshake() {
            @Override
            public void start(Runnable release) {
                history.add(name);
                work.accept(release);
            }

            @Override
            public void reject() {
                history.add(name + " turned away");
            }
        });
    }
}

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
    private final HandshakeLimiter turnstile = new HandshakeLimiter(1, 7_000, threads::add, () -> now);

    @Test
    void theNewestGoesNextAndThoseWhoWaitedTooLongAreTurnedAway() {
        arrive("first", leave -> now += 4_000);
        arrive("stale", leave -> {});
        now += 4_000;
        arrive("older", leave -> {});
        arrive("newer", leave -> {});
        assertThat(threads).hasSize(1);

        runAll();

        assertThat(history).containsExactly("first", "stale turned away", "newer", "older");
    }

    @Test
    void oneThatLeavesEarlyFreesItsPlaceAtOnceAndOnlyOnce() {
        arrive("lasting", leave -> {
            leave.run();
            assertThat(threads).hasSize(1);
        });
        arrive("second", leave -> {});
        arrive("third", leave -> {});

        threads.remove().run();

        assertThat(threads).hasSize(1);
    }

    @Test
    void oneThatFailsFreesItsPlace() {
        arrive("broken", leave -> {
            throw new IllegalStateException();
        });
        arrive("next", leave -> {});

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
        turnstile.add(new HandshakeLimiter.Entrant() {
            @Override
            public void enter(Runnable leave) {
                history.add(name);
                work.accept(leave);
            }

            @Override
            public void turnAway() {
                history.add(name + " turned away");
            }
        });
    }
}

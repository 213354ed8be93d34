package org.favorgrid.transport.tunnel;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Tries several ways to one goal, and takes the first that succeeds. Each starts when the one before has failed or has
 * had its head start, so that a way that never answers delays the others only a little.
 */
public final class StaggeredRace<T> {
    private final List<Supplier<CompletableFuture<T>>> ways;
    private final Duration headStart;
    private final Function<List<Throwable>, IOException> allFailed;
    private final CompletableFuture<T> winner = new CompletableFuture<>();
    private final Map<Integer, Throwable> failures = new TreeMap<>();

    private StaggeredRace(
            List<Supplier<CompletableFuture<T>>> ways,
            Duration headStart,
            Function<List<Throwable>, IOException> allFailed) {
        this.ways = ways;
        this.headStart = headStart;
        this.allFailed = allFailed;
    }

    /** Starts the race. If all ways fail, the function gets their failures in the order of the ways. */
    public static <T> CompletableFuture<T> of(
            List<Supplier<CompletableFuture<T>>> ways,
            Duration headStart,
            Function<List<Throwable>, IOException> allFailed) {
        var race = new StaggeredRace<>(ways, headStart, allFailed);
        race.start(0);
        return race.winner;
    }

    private void start(int index) {
        if (index == ways.size() || winner.isDone()) {
            return;
        }
        CompletableFuture<Void> turnOver = Futures.after(headStart);
        Futures.when(
                CompletableFuture.completedFuture(ways.get(index)).thenCompose(Supplier::get), (result, failure) -> {
                    if (failure == null) {
                        winner.complete(result);
                    } else {
                        failed(index, Futures.unwrap(failure)).ifPresent(winner::completeExceptionally);
                    }
                    turnOver.complete(null);
                });
        Futures.when(turnOver, (nothing, never) -> start(index + 1));
    }

    private synchronized Optional<IOException> failed(int index, Throwable failure) {
        failures.put(index, failure);
        return failures.size() == ways.size()
                ? Optional.of(allFailed.apply(List.copyOf(failures.values())))
                : Optional.empty();
    }
}

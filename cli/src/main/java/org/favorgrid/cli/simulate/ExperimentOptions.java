package org.favorgrid.cli.simulate;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.simulator.chart.Chart;
import org.favorgrid.store.Json;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What every experiment takes: its seeds, and how to show its results. */
final class ExperimentOptions {
    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "The first seed. The same seed gives the same run. Default: 1.")
    long seed = 1;

    @Option(
            names = "--seeds",
            paramLabel = "N",
            description = "How many seeds to run. Means come with 95%% confidence intervals.")
    @Nullable
    Integer seeds;

    @Option(names = "--json", description = "Print JSON and not a table.")
    boolean json;

    @Option(names = "--chart", paramLabel = "FILE.svg", description = "Also draw a chart.")
    @Nullable
    Path chart;

    static void check(boolean condition, String complaint) {
        if (!condition) {
            throw new FavorException(complaint);
        }
    }

    static String word(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static <E extends Enum<E>> E choice(Class<E> type, String given) {
        List<E> all = List.of(type.getEnumConstants());
        return all.stream()
                .filter(each -> word(each).equalsIgnoreCase(given))
                .findFirst()
                .orElseThrow(() -> new FavorException("'" + given + "' is not one of "
                        + all.stream().map(ExperimentOptions::word).toList() + "."));
    }

    static <E extends Enum<E>> List<E> choices(Class<E> type, List<String> given) {
        return given.stream().map(each -> choice(type, each)).distinct().toList();
    }

    /** Checks the options, before any time is spent. */
    int seedCount(int usual, int most) {
        int count = seeds == null ? usual : seeds;
        check(count >= 1 && count <= most, "--seeds must be from 1 to " + most + ".");
        check(seed <= Long.MAX_VALUE - count, "--seed is too large.");
        check(
                chart == null
                        || Files.isWritable(
                                requireNonNull(chart.toAbsolutePath().getParent())),
                "--chart: cannot write " + chart + ". Name a file in a folder that exists.");
        return count;
    }

    /** Runs each case with each seed, on all cores. */
    <C, R> Map<C, List<R>> run(List<C> cases, int defaultSeeds, java.util.function.BiFunction<C, Long, R> experiment) {
        int count = seedCount(defaultSeeds, 1000);
        ExecutorService cores = Executors.newFixedThreadPool(
                Runtime.getRuntime().availableProcessors(), DaemonThreads.named("simulation"));
        var done = new AtomicInteger();
        Map<C, List<CompletableFuture<R>>> running = new LinkedHashMap<>();
        for (C each : cases) {
            running.put(
                    each,
                    java.util.stream.LongStream.range(seed, seed + count)
                            .mapToObj(one -> CompletableFuture.supplyAsync(
                                    () -> {
                                        R result = experiment.apply(each, one);
                                        if (Terminal.COLUMNS > 0) {
                                            Terminal.progress(
                                                    done.incrementAndGet() + " of " + cases.size() * count + " runs");
                                        }
                                        return result;
                                    },
                                    cores))
                            .toList());
        }
        Map<C, List<R>> results = new LinkedHashMap<>();
        running.forEach((each, runs) ->
                results.put(each, runs.stream().map(CompletableFuture::join).toList()));
        Terminal.print("");
        return results;
    }

    void show(Object rows, Object table, Chart drawing) throws IOException {
        System.out.println(json ? Json.pretty(rows) : table);
        if (chart != null) {
            Files.writeString(chart, drawing.svg());
        }
    }
}

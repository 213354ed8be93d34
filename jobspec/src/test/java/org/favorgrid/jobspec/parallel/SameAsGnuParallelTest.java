package org.favorgrid.jobspec.parallel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Gives random command lines to the reader and to the real GNU parallel. Set FAVOR_PARALLEL_SEEDS to try more of them. */
class SameAsGnuParallelTest {
    private static final int SEEDS = Integer.parseInt(System.getenv().getOrDefault("FAVOR_PARALLEL_SEEDS", "24"));

    private static final List<String> VALUE_PIECES = List.of(
            "a", "b7", ".", ".txt", "/", "dir/", " ", "'", "\"", "$x", "*", ",", ",", "\t", "é", "{}", "{1}", "-", "=",
            "\\", "~", ";", "\r");
    private static final List<String> COMMAND_PIECES = List.of(
            "{}", "{}", "{.}", "{/}", "{//}", "{/.}", "{#}", "{%}", "{1}", "{2}", "{3.}", "{1/}", "{2//}", "{1/.}",
            "{-1}", "{-2.}", "{one}", "{two/}", "{one.}", "{other}", "XX", "x", "-o", " ", "'", ">", "|", "=", "$", "/",
            "\t", "\n", "{1#}");

    @TempDir
    Path folder;

    private Random random;
    private final List<String> words = new ArrayList<>(List.of("-k", "-j1"));
    private String input = "";

    static IntStream seeds() {
        return IntStream.range(0, SEEDS);
    }

    static IntStream fewerSeeds() {
        return IntStream.range(0, SEEDS / 4);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void makesTheSameCommands(int seed) throws IOException {
        random = new Random(seed * 7919L);
        words.add("--dry-run");
        boolean isTagged = maybe(4, "--tag");
        boolean hasHeader = maybe(4, "--header", ":");
        String end = maybe(5, "-0") ? "\0" : "\n";
        boolean isLinked = maybe(5, "--link");
        maybe(4, "--colsep", pick(List.of(",", "\\t", " +", "[,/]")));
        maybe(3, pick(List.of("-N", "-n")), Integer.toString(random.nextInt(4)));
        maybe(4, "-q");
        if (!hasHeader) {
            maybe(6, "-I", "XX");
        }
        List<String> sources = sources(hasHeader, isLinked, end);
        if (random.nextInt(8) > 0) {
            words.add(pick(List.of("echo", "echo", "echo", "A=1", "{}", "run{#}")));
            words.addAll(several(0, 4, () -> text(COMMAND_PIECES, 4)));
        }
        words.addAll(sources);

        var ours = new StringBuilder();
        try (ParallelJob job = read()) {
            for (int task = 1; task <= job.size(); task++) {
                String tag = isTagged ? job.tag(task) + "\t" : "";
                ours.append(tag)
                        .append(job.preview(task).replace("\r", "\r" + tag).replace("\n", "\n" + tag))
                        .append('\n');
            }
        }
        assertThat(ours.toString()).as("%s < %s", words, input).isEqualTo(real());
    }

    @ParameterizedTest
    @MethodSource("fewerSeeds")
    void cutsTheSameBlocks(int seed) throws IOException {
        random = new Random(seed * 7919L);
        words.add("--pipe");
        if (!maybe(3, "-N", Integer.toString(1 + random.nextInt(9)))) {
            words.addAll(List.of("--block", Integer.toString(12 + random.nextInt(60))));
        }
        maybe(3, "--header", pick(List.of(":", "2")));
        words.add("cat; echo '#'");
        input = "h1\nh2\n" + String.join("\n", several(1, 30, () -> "x".repeat(random.nextInt(random.nextInt(24) + 1))))
                + pick(List.of("", "\n"));

        var ours = new StringBuilder();
        try (ParallelJob job = read()) {
            for (int task = 1; task <= job.size(); task++) {
                ours.append(Files.readString(job.block(task).orElseThrow())).append("#\n");
            }
        }
        assertThat(ours.toString()).as("%s < %s", words, input).isEqualTo(real());
    }

    /** Returns the words that come after the command. GNU parallel crashes on an empty source with --link, and after -a it links the wrong sources. */
    private List<String> sources(boolean hasHeader, boolean isLinked, String end) throws IOException {
        List<String> after = new ArrayList<>();
        int count = random.nextInt(4);
        for (int source = 0; source < Math.max(1, count); source++) {
            List<String> values = new ArrayList<>(
                    hasHeader ? List.of(List.of("one", "two", "three").get(source)) : List.of());
            values.addAll(
                    several(isLinked || hasHeader || random.nextInt(8) > 0 ? 1 : 0, 4, () -> text(VALUE_PIECES, 5)));
            String lines = values.stream().map(value -> value + end).collect(Collectors.joining());
            String link = random.nextInt(4) == 0 && !words.contains("-a") ? "+" : "";
            if (count == 0) {
                input = lines;
            } else if (random.nextInt(3) == 0) {
                Files.writeString(folder.resolve("f" + source), lines);
                if (after.isEmpty() && maybe(2, "-a", "f" + source)) {
                    continue;
                }
                after.addAll(List.of("::::" + link, "f" + source));
            } else {
                after.add(":::" + link);
                after.addAll(values);
            }
        }
        return after;
    }

    private ParallelJob read() throws IOException {
        var job = new ParallelJob(
                new ParallelCommandLine(words, "", folder),
                new ParallelJob.Context(
                        new ByteArrayInputStream(input.getBytes(UTF_8)),
                        Map.of("TMPDIR", folder.toString()),
                        false,
                        2,
                        warning -> {}));
        job.read();
        return job;
    }

    private String real() throws IOException {
        var builder = new ProcessBuilder(Stream.concat(Stream.of("parallel", "--plain"), words.stream())
                        .toList())
                .directory(folder.toFile())
                .redirectInput(Files.writeString(folder.resolve("input"), input).toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().putAll(Map.of("HOME", folder.toString(), "PARALLEL_SHELL", "/bin/bash"));
        return new String(builder.start().getInputStream().readAllBytes(), UTF_8);
    }

    /** Adds the option one time in so many. */
    private boolean maybe(int times, String... option) {
        return random.nextInt(times) == 0 && words.addAll(List.of(option));
    }

    private String text(List<String> pieces, int most) {
        return String.join("", several(0, most, () -> pick(pieces)));
    }

    private List<String> several(int least, int most, Supplier<String> each) {
        return Stream.generate(each)
                .limit(least + random.nextInt(most - least + 1))
                .toList();
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}

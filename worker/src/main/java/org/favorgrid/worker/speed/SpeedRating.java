package org.favorgrid.worker.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.favorgrid.base.Texts;

/**
 * The measured speed of one core of this machine, in HTCondor's units. docs/workers.md has the method.
 *
 * @param mipsSpread how much the rating varied while it was measured, as a fraction of it
 * @param kflopsSpread likewise
 */
public record SpeedRating(long mips, double mipsSpread, long kflops, double kflopsSpread) {
    private static final int MAX_SECONDS = 120;

    /** The optimizing compiler alone, and waited for, so that the code does not depend on what else the machine is doing. */
    private static final List<String> OPTIONS = List.of(
            "-XX:-TieredCompilation",
            "-Xbatch",
            "-XX:+UseSerialGC",
            "-Xmx32m",
            "-XX:-UsePerfData",
            "-Xlog:disable",
            // The defaults reserve over 1 GB of addresses, which `ulimit -v` may not allow.
            "-XX:CompressedClassSpaceSize=16m");

    /**
     * Takes about two seconds of one core. The kernels run in a JVM of their own, since the caller's may compile in any way.
     *
     * @throws IOException with the cause, if there is no rating to trust
     */
    public static SpeedRating measure() throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(OPTIONS);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), BenchmarkMain.class.getName()));
        var builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().keySet().removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        Process benchmark = builder.start();
        try {
            // All that it prints fits in the pipe.
            if (!benchmark.waitFor(MAX_SECONDS, TimeUnit.SECONDS)) {
                throw new IOException("the machine was too busy to be rated within " + MAX_SECONDS + " s");
            }
            return of(
                    benchmark.exitValue(), new String(benchmark.getInputStream().readAllBytes(), UTF_8));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the speed rating was interrupted");
        } finally {
            benchmark.destroyForcibly();
        }
    }

    static SpeedRating of(int status, String output) throws IOException {
        if (status != 0) {
            throw new IOException(
                    status == BenchmarkMain.WRONG_ANSWER
                            ? "this machine got a wrong answer in the speed rating; test its memory and processor"
                            : "the speed rating ended with status " + status + ": " + Texts.brief(output.strip(), 200));
        }
        BenchmarkScore mips = column(output, 0);
        BenchmarkScore kflops = column(output, 1);
        return new SpeedRating(mips.value(), mips.spread(), kflops.value(), kflops.spread());
    }

    /** The JVM may put warnings of its own among the samples. */
    private static BenchmarkScore column(String output, int column) {
        return BenchmarkScore.of(output.lines()
                .filter(line -> line.matches("[0-9]+ [0-9]+"))
                .mapToDouble(line -> Double.parseDouble(line.split(" ", 2)[column]))
                .toArray());
    }
}

package org.favorgrid.worker.speed;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** The program that {@link SpeedRating} starts. It prints a line for each pair of samples: mips, then kflops. */
final class BenchmarkMain {
    static final int WRONG_ANSWER = 3;

    private static final long SAMPLE_NANOS = 1_000_000;
    private static final int MIN_SAMPLES = 100;
    private static final int MAX_SAMPLES = 700;
    private static final long WALL_NANOS = 1_500_000_000;

    /** A count and not a time, so that the compiler sees the same history on every machine. */
    private static final int WARM_UP_RUNS = 300;

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private BenchmarkMain() {}

    public static void main(String[] arguments) {
        long start = System.nanoTime();
        BenchmarkKernel integers = new IntegerBenchmark();
        BenchmarkKernel linpack = new LinpackBenchmark(1);
        for (int run = 0; run < WARM_UP_RUNS; run++) {
            integers.run();
            linpack.run();
        }
        var lines = new StringBuilder();
        // In turns, so that each kernel's samples cover the whole time and meet its quiet moments.
        for (int taken = 0;
                taken < MIN_SAMPLES || (taken < MAX_SAMPLES && System.nanoTime() - start < WALL_NANOS);
                taken++) {
            lines.append(sample(integers)).append(' ').append(sample(linpack)).append('\n');
        }
        if (!integers.isRight() || !linpack.isRight()) {
            System.exit(WRONG_ANSWER);
        }
        System.out.print(lines);
    }

    /** Counts this thread's own processor time, which stands still while others have the core. */
    private static long sample(BenchmarkKernel kernel) {
        long before = THREADS.getCurrentThreadCpuTime();
        // The wall clock ends the sample, as it is far cheaper to read.
        long start = System.nanoTime();
        long spent;
        int runs = 0;
        do {
            do {
                kernel.run();
                runs++;
            } while (System.nanoTime() - start < SAMPLE_NANOS);
            spent = THREADS.getCurrentThreadCpuTime() - before;
        } while (spent < SAMPLE_NANOS * 9 / 10);
        return Math.round(runs * kernel.worth() * 1e9 / (double) spent);
    }
}

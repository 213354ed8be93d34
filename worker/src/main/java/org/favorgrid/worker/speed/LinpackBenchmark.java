package org.favorgrid.worker.speed;

import java.util.Random;

/**
 * The floating-point benchmark. It solves 100 dense equations in double precision, by elimination with partial
 * pivoting.
 */
final class LinpackBenchmark implements BenchmarkKernel {
    static final int N = 100;

    /** The usual bound on the scaled residual. A sound solution is near 1, or below. */
    private static final double MAX_RESIDUAL = 16;

    /** By columns, with the right-hand side as the last. */
    private final double[][] given = new double[N + 1][N];

    private final double[][] columns = new double[N + 1][N];

    /** The right-hand side is the sum of the columns, so each unknown is 1. */
    LinpackBenchmark(long seed) {
        var random = new Random(seed);
        for (int column = 0; column < N; column++) {
            for (int row = 0; row < N; row++) {
                given[column][row] = 4 * random.nextDouble() - 2;
                given[N][row] += given[column][row];
            }
        }
    }

    @Override
    public void run() {
        for (int column = 0; column <= N; column++) {
            System.arraycopy(given[column], 0, columns[column], 0, N);
        }
        for (int step = 0; step < N - 1; step++) {
            eliminate(step);
        }
        double[] solution = solution();
        for (int step = N - 1; step >= 0; step--) {
            solution[step] /= columns[step][step];
            subtract(solution, solution[step], columns[step], 0, step);
        }
    }

    private void eliminate(int step) {
        double[] factors = columns[step];
        int pivot = step;
        for (int row = step + 1; row < N; row++) {
            if (Math.abs(factors[row]) > Math.abs(factors[pivot])) {
                pivot = row;
            }
        }
        double inverse = 1 / swap(factors, step, pivot);
        for (int row = step + 1; row < N; row++) {
            factors[row] *= inverse;
        }
        for (int column = step + 1; column <= N; column++) {
            subtract(columns[column], swap(columns[column], step, pivot), factors, step + 1, N);
        }
    }

    /** Gives what is now in the first place. */
    private static double swap(double[] column, int first, int second) {
        double value = column[second];
        column[second] = column[first];
        column[first] = value;
        return value;
    }

    private static void subtract(double[] target, double times, double[] source, int from, int to) {
        for (int row = from; row < to; row++) {
            target[row] -= times * source[row];
        }
    }

    double[] solution() {
        return columns[N];
    }

    /** Thousands of operations, as LINPACK counts them. */
    @Override
    public double worth() {
        return (2.0 * N * N * N / 3 + 2.0 * N * N) / 1000;
    }

    @Override
    public boolean isRight() {
        double[] residual = given[N].clone();
        double largestEntry = 0;
        for (int column = 0; column < N; column++) {
            subtract(residual, solution()[column], given[column], 0, N);
            largestEntry = Math.max(largestEntry, largest(given[column]));
        }
        return largest(residual) / (N * largestEntry * largest(solution()) * Math.ulp(1.0)) < MAX_RESIDUAL;
    }

    private static double largest(double[] values) {
        double largest = 0;
        for (double value : values) {
            largest = Math.max(largest, Math.abs(value));
        }
        return largest;
    }
}

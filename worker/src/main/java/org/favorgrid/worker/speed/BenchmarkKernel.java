package org.favorgrid.worker.speed;

/** A fixed piece of work for rating a core's speed, which can be repeated and checked. */
interface BenchmarkKernel {
    /** Does the work once. */
    void run();

    /** What one run a second adds to the rating. */
    double worth();

    /** Whether the last run got the right answer. A rating of wrong answers would be worthless. */
    boolean isRight();
}

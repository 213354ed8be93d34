package org.favorgrid.simulator.grid;

/**
 * A job to simulate.
 *
 * @param work each task's, by its number, in milliseconds at speed 1
 * @param failing the tasks that fail wherever they run
 */
public record Workload(
        String user,
        int tasks,
        java.util.function.IntToLongFunction work,
        java.util.function.IntPredicate failing,
        int mostAtOnce,
        int retries,
        boolean homeOnly) {
    public static Workload of(int tasks, long millis) {
        return of(tasks, task -> millis);
    }

    public static Workload of(int tasks, java.util.function.IntToLongFunction work) {
        return new Workload("user", tasks, work, task -> false, Integer.MAX_VALUE, 2, false);
    }

    public Workload by(String other) {
        return new Workload(other, tasks, work, failing, mostAtOnce, retries, homeOnly);
    }

    public Workload atOnce(int most) {
        return new Workload(user, tasks, work, failing, most, retries, homeOnly);
    }

    public Workload failing(java.util.function.IntPredicate which) {
        return new Workload(user, tasks, work, which, mostAtOnce, retries, homeOnly);
    }

    public Workload retries(int most) {
        return new Workload(user, tasks, work, failing, mostAtOnce, most, homeOnly);
    }

    public Workload keptAtHome() {
        return new Workload(user, tasks, work, failing, mostAtOnce, retries, true);
    }
}

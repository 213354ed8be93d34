package org.favorgrid.simulator.cluster.trace;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;

/** Collects a log's jobs, whatever its format, and keeps the number of the current line for error messages. */
final class TraceBuilder {
    static final int MAX_JOBS = 5_000_000;
    static final int TITLE_LINES = 100;
    private static final double MAX_SECONDS = 1e10;
    private static final double MAX_PROCESSORS = 1e8;

    long line;
    private final String name;
    private final List<BatchJob> jobs = new ArrayList<>();
    private OptionalInt processors = OptionalInt.empty();
    private int unusable;
    private int guessed;

    TraceBuilder(String name) {
        this.name = name;
    }

    boolean isEmpty() {
        return jobs.isEmpty() && unusable == 0;
    }

    void machineHas(int count) {
        processors = OptionalInt.of(count);
    }

    /** Adds a job. A negative value means that the log does not give it. */
    void add(double submit, double run, double limit, double size) {
        if (Math.max(submit, Math.max(run, limit)) > MAX_SECONDS || size > MAX_PROCESSORS) {
            throw problem("a time is over the limit of 10,000,000,000 s, or a job over that of 100,000,000 processors."
                    + " Check the order of the columns, and that times are in seconds.");
        }
        if (jobs.size() + unusable >= MAX_JOBS) {
            throw problem("the limit is " + Texts.count(MAX_JOBS, "job") + ". Replay a shorter period.");
        }
        if (submit < 0 || run <= 0 || size <= 0) {
            unusable++;
            return;
        }
        guessed += limit > 0 ? 0 : 1;
        jobs.add(new BatchJob(
                (long) submit,
                (long) Math.ceil(run),
                (long) Math.ceil(limit > 0 ? limit : ClusterTrace.GUESS * run),
                (int) Math.ceil(size)));
    }

    ClusterTrace trace() {
        if (jobs.isEmpty()) {
            throw new FavorException(name + " has no job that ran. Give a log of a period in which some did.");
        }
        jobs.sort(Comparator.comparingLong(BatchJob::submit));
        long first = jobs.get(0).submit();
        jobs.replaceAll(job -> new BatchJob(job.submit() - first, job.run(), job.estimate(), job.size()));
        return new ClusterTrace(List.copyOf(jobs), processors, unusable, guessed);
    }

    FavorException problem(String what) {
        return new FavorException(name + ":" + line + ": " + what);
    }

    FavorException unreadable(String field, String value, String expected) {
        return problem("%s is '%s', which is not %s. Mend or remove the line."
                .formatted(field, Texts.brief(value, 40), expected));
    }
}

package org.favorgrid.jobspec;

import java.io.Closeable;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;

/**
 * Gives a job's tasks one at a time. Every job format implements this, and reports mistakes in its file as
 * FavorExceptions.
 */
public interface JobDescription extends Closeable {
    /** Goes through the tasks once at the start, so that a mistake in any shows before the first runs. */
    static JobDescription of(String label, Iterable<TaskSpec> tasks) {
        long count = 0;
        boolean barriers = false;
        for (TaskSpec task : tasks) {
            count++;
            barriers |= task.isBarrier();
        }
        long size = barriers ? 0 : count;
        Iterator<TaskSpec> rest = tasks.iterator();
        return new JobDescription() {
            @Override
            public String label() {
                return label;
            }

            @Override
            public long size() {
                return size;
            }

            @Override
            public Optional<TaskSpec> next() {
                return rest.hasNext() ? Optional.of(rest.next()) : Optional.empty();
            }
        };
    }

    /** How messages name it. */
    String label();

    Optional<TaskSpec> next() throws IOException;

    /** How many tasks it has, or zero if only reading them tells. */
    default long size() {
        return 0;
    }

    /** Returns a second reader of a sweep's tasks, if there can be one. Ask before reading any, and close it before this. */
    default Optional<JobDescription> secondReader() throws IOException {
        return Optional.empty();
    }

    /** What the user may not expect, each a clause without a full stop. Complete once {@link #next} has run out. */
    default List<String> notes() {
        return List.of();
    }

    /** Line zero stands for the command line. */
    default FavorException problem(int line, String causeAndRemedy) {
        return new FavorException(label() + (line == 0 ? "" : ":" + line) + ": " + Texts.sentence(causeAndRemedy));
    }

    @Override
    default void close() throws IOException {}
}

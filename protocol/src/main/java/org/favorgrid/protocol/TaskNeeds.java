package org.favorgrid.protocol;

import java.util.List;
import java.util.stream.Stream;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.expr.Expression;

/**
 * What a task needs of a worker, which decides where it can run.
 *
 * @param disk bytes of scratch space
 * @param durationMillis how long it is said to take, or zero
 * @param rank an expression whose highest value is the worker to prefer, or nothing
 */
public record TaskNeeds(
        ResourceRequest shape,
        long disk,
        long durationMillis,
        List<Requirement> requirements,
        String rank,
        TaskShell shell) {
    public static final TaskNeeds NONE = new TaskNeeds(ResourceRequest.PLAIN, 0, 0, List.of(), "");
    public static final int MAX_REQUIREMENTS = 16;

    /**
     * An expression that must be true of the worker.
     *
     * @param because where it comes from, if the user did not write it: "./sim is built for aarch64"
     */
    public record Requirement(String expression, String because) {
        public Requirement {
            Expression.parse(expression);
            Require.that(because.length() <= Limits.TEXT_CHARS, "a reason is too long");
        }
    }

    public TaskNeeds {
        requirements = List.copyOf(requirements);
        Require.that(disk >= 0 && disk <= Limits.CAPACITY_BYTES && durationMillis >= 0, "bad needs");
        Require.that(
                requirements.size() <= MAX_REQUIREMENTS, "a task can have at most 16 requirements; join them with &&");
        if (!rank.isEmpty()) {
            Expression.parse(rank);
        }
    }

    /** For a task in bash. */
    public TaskNeeds(
            ResourceRequest shape, long disk, long durationMillis, List<Requirement> requirements, String rank) {
        this(shape, disk, durationMillis, requirements, rank, TaskShell.BASH);
    }

    public TaskNeeds with(TaskShell other) {
        return new TaskNeeds(shape, disk, durationMillis, requirements, rank, other);
    }

    public TaskNeeds and(Requirement more) {
        return new TaskNeeds(
                shape,
                disk,
                durationMillis,
                Stream.concat(requirements.stream(), Stream.of(more)).distinct().toList(),
                rank,
                shell);
    }
}

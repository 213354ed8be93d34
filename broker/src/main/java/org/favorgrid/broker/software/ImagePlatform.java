package org.favorgrid.broker.software;

import java.util.stream.Collectors;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.expr.Expression;

/** Adapts what a compiled program needs of a worker to a container image, which brings its own C library. */
public final class ImagePlatform {
    private ImagePlatform() {}

    public static TaskNeeds.Requirement of(TaskNeeds.Requirement onBareWorker) {
        String expression = Expression.parse(onBareWorker.expression()).conjuncts().stream()
                .filter(clause -> !clause.attributes().contains("glibc"))
                .map(clause -> clause.toString().contains("||") ? "(" + clause + ")" : clause.toString())
                .collect(Collectors.joining(" && "));
        return new TaskNeeds.Requirement(
                expression.isEmpty() ? "true" : expression,
                onBareWorker.because().replaceFirst(" and glibc [0-9.]+$", ""));
    }
}

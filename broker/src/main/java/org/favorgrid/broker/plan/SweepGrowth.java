package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TasksByParameters;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;

/** Recognizes a sweep to which values have been added: it has every task of the journal's plan, wherever it now stands, and more. */
final class SweepGrowth {
    private static final Pattern AROUND_NUMBERS = Pattern.compile("(?<=\\d)(?=\\D)|(?<=\\D)(?=\\d)");

    private SweepGrowth() {}

    static boolean hasGrown(Journal journal, JobDescription description) throws IOException {
        int before = journal.tasks().lastNumber();
        boolean wasSweep = journal.tasks()
                .find(1)
                .filter(task -> !task.parameters().isEmpty() && task.transfers() instanceof TaskTransfers.Inferred)
                .isPresent();
        Optional<JobDescription> second = wasSweep && (description.size() == 0 || description.size() > before)
                ? description.secondReader()
                : Optional.empty();
        if (second.isEmpty()) {
            return false;
        }
        try (JobDescription tasks = second.get();
                TasksByParameters old = journal.tasks().byParameters()) {
            int count = 0;
            int found = 0;
            for (var next = tasks.next(); next.isPresent(); next = tasks.next()) {
                TaskSpec task = next.get();
                if (!task.isBarrier()) {
                    int number = ++count;
                    found += old.take(task.parameters(), was -> differsOnlyByNumber(was, task.command(), number))
                            ? 1
                            : 0;
                    if (found == before && count > before) {
                        return true;
                    }
                }
            }
            return false;
        }
    }

    /** Whether the commands are the same, except where {@code {task}} stood. */
    static boolean differsOnlyByNumber(TasksByParameters.Entry old, String command, int number) {
        if (old.command().equals(command)) {
            return true;
        }
        // Other digits may come before the number, as in 00{task}.
        String before = String.valueOf(old.number());
        String[] was = AROUND_NUMBERS.split(old.command(), -1);
        String[] now = AROUND_NUMBERS.split(command, -1);
        return was.length == now.length
                && IntStream.range(0, was.length)
                        .allMatch(at -> was[at].equals(now[at])
                                || (was[at].endsWith(before)
                                        && now[at].equals(
                                                was[at].substring(0, was[at].length() - before.length()) + number)));
    }
}

package org.favorgrid.cli.job;

import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.jobspec.JobDescription;

/** Says how far the plan of a long job is. */
final class PlanningProgress implements IntConsumer {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(Terminal.COLUMNS > 0 ? 200 : 10_000);

    private final long total;
    private long due = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);

    PlanningProgress(JobDescription tasks) {
        total = tasks.size();
    }

    @Override
    public void accept(int planned) {
        if (System.nanoTime() - due < 0) {
            return;
        }
        due = System.nanoTime() + PAUSE_NANOS;
        String line = "Planning: "
                + (total == 0
                        ? Texts.count(planned, "task") + " so far"
                        : String.format(Locale.ROOT, "%,d of %s", planned, Texts.count(total, "task")));
        if (Terminal.COLUMNS > 0) {
            Terminal.progress(line);
        } else {
            Terminal.say(line);
        }
    }
}

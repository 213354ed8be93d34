package org.favorgrid.cli.job;

import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.JobListener;

/** Prints a job's notes, and how far the plan of a long job has come. */
public final class TerminalJobListener implements JobListener {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(Terminal.COLUMNS > 0 ? 200 : 10_000);

    private long due = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);

    @Override
    public void note(String text) {
        Terminal.say(text);
    }

    @Override
    public void planning(int planned, long total) {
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

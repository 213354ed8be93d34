package org.favorgrid.cli.job;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.JobListener;

/** Prints a job's notes, and how far the packing of its software and the plan of a long job have come. */
public final class TerminalJobListener implements JobListener {
    private static final long REDRAW_MILLIS = 150;
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(Terminal.COLUMNS > 0 ? 200 : 10_000);

    private long due = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);

    private final Map<String, TransferLine> work = new HashMap<>();
    private long nextRedraw = Long.MIN_VALUE;

    /** Returns one of these or, for {@code --quiet}, a listener that prints nothing. */
    static JobListener unless(boolean isQuiet) {
        return isQuiet ? text -> {} : new TerminalJobListener();
    }

    @Override
    public void note(String text) {
        Terminal.say(text);
    }

    @Override
    public synchronized void preparing(String what, long done, long total) {
        long now = EventLoop.now();
        if (now < nextRedraw && done < total) {
            return;
        }
        nextRedraw = now + REDRAW_MILLIS;
        // Time that went on software does not make the plan a long one.
        due = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
        TransferLine line = work.computeIfAbsent(what, key -> new TransferLine());
        Optional<String> text = line.update(Texts.printable(what), done, total, now);
        if (Terminal.COLUMNS > 0) {
            Terminal.progress(Texts.brief(text.orElse(""), Terminal.COLUMNS - 1));
        } else if (text.isPresent() && line.isLogDue(now)) {
            Terminal.say(text.get());
        }
    }

    @Override
    public synchronized void planning(int planned, long total) {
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

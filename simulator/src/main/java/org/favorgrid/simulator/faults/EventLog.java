package org.favorgrid.simulator.faults;

import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Message;
import org.favorgrid.simulator.grid.GridObserver;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimProcess;
import org.favorgrid.simulator.grid.SimWorker;
import org.favorgrid.simulator.grid.VirtualClock;
import org.favorgrid.worker.core.SlotAssignment;

/** Describes what happens in a simulated run, one line for each event. */
final class EventLog implements GridObserver {
    private static final Pattern JOB = Pattern.compile("JobId\\[.*?user=(\\w+).*?part=(\\d+)]");
    private static final Pattern WORKER = Pattern.compile("WorkerId\\[.*?worker=([\\w-]+)]");
    private static final Pattern ATTEMPT = Pattern.compile("AttemptId\\[task=(\\d+), seal=-?\\d+, serial=(\\d+)]");

    /** Matches the last fields of a message, which are left out because they say nothing about faults. */
    private static final Pattern BULK = Pattern.compile(", (setting|script|peakMemory|sandboxed=\\w+, room)=.*");

    private final VirtualClock time;
    private final boolean withMessages;
    private final Consumer<String> lines;

    EventLog(VirtualClock time, boolean withMessages, Consumer<String> lines) {
        this.time = time;
        this.withMessages = withMessages;
        this.lines = lines;
    }

    void tell(String what) {
        lines.accept(String.format(Locale.ROOT, "%9.3f  %s", time.now() / 1000.0, what));
    }

    @Override
    public void happened(SimProcess process, String what) {
        tell(process + " " + what);
    }

    @Override
    public void restarted(SimProcess process) {
        happened(process, "starts again");
    }

    @Override
    public void paused(SimProcess process, boolean paused) {
        if (!paused) {
            happened(process, "wakes");
        }
    }

    @Override
    public void said(SimProcess from, Identity to, Message message) {
        if (withMessages) {
            String text = BULK.matcher(message.toString()).replaceAll(" ...");
            text = WORKER.matcher(JOB.matcher(text).replaceAll("$1/$2")).replaceAll("$1");
            text = ATTEMPT.matcher(text)
                    .replaceAll(id -> name(Integer.parseInt(id.group(1)), Long.parseLong(id.group(2))));
            tell("    " + from + " > " + to.name() + ": " + text);
        }
    }

    @Override
    public void began(SimWorker worker, int slot, SlotAssignment assignment) {
        happened(worker, "starts " + name(assignment) + " in slot " + slot);
    }

    @Override
    public void ended(SimWorker worker, int slot, SlotAssignment assignment, long millis) {
        happened(worker, "is rid of " + name(assignment) + " after " + millis + " ms");
    }

    @Override
    public void journalled(SimJob job, BrokerEffect effect) {
        if (effect instanceof BrokerEffect.Accept accept) {
            happened(
                    job,
                    "accepts " + name(accept.result().attempt()) + " from "
                            + accept.site().worker());
        } else if (effect instanceof BrokerEffect.Hold hold) {
            happened(job, "holds " + name(hold.result().attempt()) + " until its lab's sample has passed");
        } else if (effect instanceof BrokerEffect.Saved saved) {
            happened(job, "keeps the checkpoint of " + name(saved.result().attempt()));
        } else if (effect instanceof BrokerEffect.Failed failure) {
            happened(
                    job,
                    "notes that " + name(failure.result().attempt()) + " failed: "
                            + failure.result().cause());
        } else if (effect instanceof BrokerEffect.Abandoned abandoned) {
            happened(job, "writes off " + name(abandoned.attempt()) + ": " + abandoned.cause());
        } else if (effect instanceof BrokerEffect.GiveUp giveUp) {
            happened(job, "gives up task " + giveUp.attempt().task());
        } else if (effect instanceof BrokerEffect.Judged judged) {
            happened(job, "finds lab " + judged.labName() + (judged.honest() ? " honest" : " wrong"));
        }
    }

    @Override
    public void passedStage(SimJob job, long item, int stage) {
        happened(job, "has item " + item + " through stage " + (stage + 1));
    }

    @Override
    public void setAside(SimJob job, long item, int stage) {
        happened(job, "sets item " + item + " aside in stage " + (stage + 1));
    }

    @Override
    public void booked(SimLab lab, Favor favor, Message cause) {
        happened(
                lab,
                String.format(
                        Locale.ROOT,
                        "books %.3f core-seconds as %s",
                        favor.coreSeconds(),
                        Texts.word(favor.direction())));
    }

    private static String name(SlotAssignment assignment) {
        return assignment.job().user() + "'s " + name(assignment.attempt().id());
    }

    private static String name(AttemptId attempt) {
        return name(attempt.task(), attempt.serial());
    }

    /** Names an attempt. Its serial holds the number of the broker's run, and a count within that run. */
    private static String name(int task, long serial) {
        return "task " + task + " (attempt " + (serial >> 32) + "." + (int) serial + ")";
    }
}

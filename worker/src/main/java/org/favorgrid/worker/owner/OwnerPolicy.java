package org.favorgrid.worker.owner;

import java.util.List;
import java.util.function.LongSupplier;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.worker.core.AttemptAction;

/** Decides whether a worker takes tasks, and what becomes of those that run. With no detectors it is a dedicated one's. */
public final class OwnerPolicy {
    /** The reason holds no figure that moves, since each change of it goes to the peer and the log. */
    public record Verdict(WorkerAvailability availability, AttemptAction hold) {}

    /** What the owner has said by command. */
    public record Wishes(boolean paused, boolean draining) {}

    /** The reason given before every detector has answered once. */
    public static final String STARTING = "waiting for its detectors' first answers";

    private static final long RECENT_INPUT_MILLIS = 60_000;
    private static final long YOUNG_TASK_MILLIS = 90_000;
    private static final long NOT_YET = Long.MAX_VALUE;

    private final OwnerThresholds figures;
    private AttemptAction hold = AttemptAction.EVICT;
    private boolean open;
    private long lastInput = DetectorReading.NEVER;
    private String inputSource = "";
    private long lastShortOfMemory = DetectorReading.NEVER;
    private long busySince = NOT_YET;
    private long suspendedSince = NOT_YET;

    public OwnerPolicy(OwnerThresholds figures) {
        this.figures = figures;
    }

    /** Remembered, since a terminal or a session takes its times with it when it closes. */
    public long lastInput() {
        return lastInput;
    }

    /** The age is that of the oldest attempt. It is dear to find, and seldom matters. */
    public Verdict decide(CombinedReadings evidence, Wishes wishes, LongSupplier ageMillis, long now) {
        remember(evidence, now);
        boolean free = !wishes.paused() && !evidence.isPending();
        List<String> awaited = awaited(evidence, figures.startAfter(), now);
        boolean mayStart = free && awaited.isEmpty();
        if (lastShortOfMemory == now) {
            // A suspended task keeps its memory.
            hold = AttemptAction.EVICT;
        } else if (hold == AttemptAction.RUN) {
            if (!free || isDisturbing(evidence, ageMillis, now)) {
                hold = AttemptAction.SUSPEND;
                suspendedSince = now;
            }
        } else if (mayStart
                || (hold == AttemptAction.SUSPEND
                        && free
                        && awaited(evidence, figures.resumeAfter(), now).isEmpty())) {
            hold = AttemptAction.RUN;
        } else if (hold == AttemptAction.SUSPEND && now - suspendedSince >= figures.evictAfter()) {
            hold = AttemptAction.EVICT;
        }
        open = hold == AttemptAction.RUN && (open || mayStart);
        return new Verdict(availability(evidence, wishes, awaited), hold);
    }

    private void remember(CombinedReadings evidence, long now) {
        evidence.inputs().forEach((sense, last) -> {
            if (last > lastInput) {
                // The source named is the one that ended the quiet: two that see the same keys would take turns.
                if (last - lastInput >= figures.startAfter()) {
                    inputSource = sense.word();
                }
                lastInput = last;
            }
        });
        busySince = evidence.otherLoad() >= figures.busyLoad() ? Math.min(busySince, now) : NOT_YET;
        if (evidence.freeMemory() < figures.freeMemory()) {
            lastShortOfMemory = now;
        }
    }

    private boolean isDisturbing(CombinedReadings evidence, LongSupplier ageMillis, long now) {
        long recent = Math.min(RECENT_INPUT_MILLIS, Math.min(figures.startAfter(), figures.resumeAfter()));
        if (now - lastInput < recent || !evidence.bars().isEmpty()) {
            return true;
        }
        if (busySince == NOT_YET || now - busySince < figures.busyFor()) {
            return false;
        }
        // Young tasks may finish, but no more come.
        open = false;
        return ageMillis.getAsLong() >= YOUNG_TASK_MILLIS;
    }

    private List<String> awaited(CombinedReadings evidence, long quietMillis, long now) {
        List<String> awaited = evidence.bars();
        if (now - lastInput < quietMillis) {
            awaited.add("%s without input (seen by %s)".formatted(Texts.roundDuration(quietMillis), inputSource));
        }
        if (evidence.otherLoad() > figures.idleLoad()) {
            awaited.add("other programs to use at most " + figures.idleLoad() + " cores");
        }
        // Not at once, or it would take back the task that it has just made room by evicting.
        if (now - lastShortOfMemory < figures.resumeAfter()) {
            awaited.add("%s of memory to stay free for %s"
                    .formatted(Texts.memory(figures.freeMemory()), Texts.roundDuration(figures.resumeAfter())));
        }
        return awaited;
    }

    private WorkerAvailability availability(CombinedReadings evidence, Wishes wishes, List<String> awaited) {
        if (wishes.draining()) {
            return new WorkerAvailability(
                    WorkerAvailability.State.DRAINING,
                    "draining: it exits once its tasks have ended and been collected");
        }
        if (wishes.paused()) {
            return new WorkerAvailability(
                    WorkerAvailability.State.PAUSED, "paused by its owner, until `favor worker resume`");
        }
        String amiss = evidence.amiss();
        if (open) {
            return new WorkerAvailability(WorkerAvailability.State.OPEN, amiss);
        }
        return new WorkerAvailability(
                WorkerAvailability.State.OWNER,
                awaited.isEmpty()
                        ? STARTING
                        : "waiting for " + String.join(", and for ", awaited) + "; --dedicated lifts this"
                                + (amiss.isEmpty() ? "" : "; " + amiss));
    }
}

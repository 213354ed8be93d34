package org.favorgrid.worker.owner;

import java.util.List;
import java.util.function.LongSupplier;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.worker.core.AttemptAction;

/**
 * Decides from the owner's activity whether a worker takes tasks, and what becomes of those that run. A dedicated
 * worker uses it with no detectors.
 */
public final class OwnerPolicy {
    /** A decision. Its reason holds no number that changes, since each new reason goes to the peer and the log. */
    public record Verdict(WorkerAvailability availability, AttemptAction action) {}

    /** What the owner has asked for with {@code favor worker pause} and {@code drain}. */
    public record Commands(boolean paused, boolean draining) {}

    /** The reason given before every detector has answered once. */
    public static final String STARTING = "waiting for its detectors' first answers";

    private static final long RECENT_INPUT_MILLIS = 60_000;
    private static final long YOUNG_TASK_MILLIS = 90_000;
    private static final long NOT_YET = Long.MAX_VALUE;

    private final OwnerThresholds thresholds;
    private AttemptAction action = AttemptAction.EVICT;
    private boolean open;
    private long lastInput = DetectorReading.NEVER;
    private String inputSource = "";
    private long lastShortOfMemory = DetectorReading.NEVER;
    private long busySince = NOT_YET;
    private long suspendedSince = NOT_YET;

    public OwnerPolicy(OwnerThresholds thresholds) {
        this.thresholds = thresholds;
    }

    /**
     * Returns the time of the last input. It is remembered here, since a terminal or session that closes no longer
     * shows it.
     */
    public long lastInput() {
        return lastInput;
    }

    /**
     * Returns the verdict for now. The age is that of the oldest attempt, and is asked only when needed, since it is
     * costly.
     */
    public Verdict decide(CombinedReadings combined, Commands commands, LongSupplier ageMillis, long now) {
        remember(combined, now);
        boolean free = !commands.paused() && !combined.isPending();
        List<String> awaited = awaited(combined, thresholds.startAfter(), now);
        boolean mayStart = free && awaited.isEmpty();
        if (lastShortOfMemory == now) {
            // A suspended task keeps its memory.
            action = AttemptAction.EVICT;
        } else if (action == AttemptAction.RUN) {
            if (!free || isDisturbing(combined, ageMillis, now)) {
                action = AttemptAction.SUSPEND;
                suspendedSince = now;
            }
        } else if (mayStart
                || (action == AttemptAction.SUSPEND
                        && free
                        && awaited(combined, thresholds.resumeAfter(), now).isEmpty())) {
            action = AttemptAction.RUN;
        } else if (action == AttemptAction.SUSPEND && now - suspendedSince >= thresholds.evictAfter()) {
            action = AttemptAction.EVICT;
        }
        open = action == AttemptAction.RUN && (open || mayStart);
        return new Verdict(availability(combined, commands, awaited), action);
    }

    private void remember(CombinedReadings combined, long now) {
        combined.inputs().forEach((kind, last) -> {
            if (last > lastInput) {
                // The source named is the one that ended the quiet: two that see the same keys would take turns.
                if (last - lastInput >= thresholds.startAfter()) {
                    inputSource = kind.word();
                }
                lastInput = last;
            }
        });
        busySince = combined.otherLoad() >= thresholds.busyLoad() ? Math.min(busySince, now) : NOT_YET;
        if (combined.freeMemory() < thresholds.freeMemory()) {
            lastShortOfMemory = now;
        }
    }

    private boolean isDisturbing(CombinedReadings combined, LongSupplier ageMillis, long now) {
        long recent = Math.min(RECENT_INPUT_MILLIS, Math.min(thresholds.startAfter(), thresholds.resumeAfter()));
        if (now - lastInput < recent || !combined.blockers().isEmpty()) {
            return true;
        }
        if (busySince == NOT_YET || now - busySince < thresholds.busyFor()) {
            return false;
        }
        // Young tasks may finish, but no more come.
        open = false;
        return ageMillis.getAsLong() >= YOUNG_TASK_MILLIS;
    }

    private List<String> awaited(CombinedReadings combined, long quietMillis, long now) {
        List<String> awaited = combined.blockers();
        if (now - lastInput < quietMillis) {
            awaited.add("%s without input (seen by %s)".formatted(Texts.roundDuration(quietMillis), inputSource));
        }
        if (combined.otherLoad() > thresholds.idleLoad()) {
            awaited.add("other programs to use at most " + thresholds.idleLoad() + " cores");
        }
        // Not at once, or it would take back the task that it has just made room by evicting.
        if (now - lastShortOfMemory < thresholds.resumeAfter()) {
            awaited.add("%s of memory to stay free for %s"
                    .formatted(Texts.memory(thresholds.freeMemory()), Texts.roundDuration(thresholds.resumeAfter())));
        }
        return awaited;
    }

    private WorkerAvailability availability(CombinedReadings combined, Commands commands, List<String> awaited) {
        if (commands.draining()) {
            return new WorkerAvailability(
                    WorkerAvailability.State.DRAINING,
                    "draining: it exits once its tasks have ended and been collected");
        }
        if (commands.paused()) {
            return new WorkerAvailability(
                    WorkerAvailability.State.PAUSED, "paused by its owner, until `favor worker resume`");
        }
        String warnings = combined.warnings();
        if (open) {
            return new WorkerAvailability(WorkerAvailability.State.OPEN, warnings);
        }
        return new WorkerAvailability(
                WorkerAvailability.State.OWNER,
                awaited.isEmpty()
                        ? STARTING
                        : "waiting for " + String.join(", and for ", awaited) + "; --dedicated lifts this"
                                + (warnings.isEmpty() ? "" : "; " + warnings));
    }
}

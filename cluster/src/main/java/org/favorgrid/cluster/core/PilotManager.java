package org.favorgrid.cluster.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;

/**
 * Keeps pilots in a batch queue for the lab's waiting tasks. Each {@link #step} looks at the queue, asks the {@link
 * PilotPolicy} for a plan, and carries that out. It has no thread or clock, and reaches the batch system only through
 * {@link BatchQueue}, so the simulator runs it too.
 *
 * <h2>States and moves</h2>
 *
 * <p>A <b>pilot</b> <i>waits</i> in the queue, <i>runs</i> and <i>ends</i>, or else it <i>fails</i>. A running pilot
 * has <i>joined</i> once the lab sees one of its workers. A pilot is cancelled when it has failed, when it has joined
 * and been idle for five seconds, or when it waits and would suit no waiting task. Unless the strategy is static, all
 * but the oldest of those that have waited for two minutes are cancelled too.
 *
 * <p>The <b>manager</b> is in one of three states:
 *
 * <pre>
 * normal  to paused   a pilot fails, or a submission is refused; nothing more is submitted
 * paused  to trying   the pause is over; one pilot at a time is submitted
 * trying  to paused   that fails too; the pause doubles, from ten seconds up to ten minutes
 * either  to normal   a pilot joins
 * </pre>
 *
 * <h2>What always holds</h2>
 *
 * <ul>
 *   <li>No submission takes the pilots beyond the policy's limits on their number and their CPUs.
 *   <li>Waiting tasks are set against the pilots that are still to join before any more are submitted.
 *   <li>The queue is the only record of the pilots, so a restarted manager finds them all.
 *   <li>While the queue cannot be read, nothing is submitted or cancelled.
 * </ul>
 */
public final class PilotManager {
    /** An idle pilot is kept this long, since one job often follows another. */
    static final long LINGER_MILLIS = 5_000;

    static final long FIRST_PAUSE_MILLIS = 10_000;
    static final long LONGEST_PAUSE_MILLIS = 600_000;

    /**
     * The pilots after a step, and why there are no more of them.
     *
     * @param pilots as last seen
     * @param trouble whether the reason is a fault, and not just a limit
     */
    public record Report(List<Pilot> pilots, String reason, boolean trouble) {}

    private final BatchQueue queue;
    private final PilotPolicy policy;
    /** For each pilot that has joined the lab, when it last had work. */
    private final Map<String, Long> lastBusy = new HashMap<>();

    private Set<String> failed = Set.of();
    private List<Pilot> pilots = List.of();
    private boolean looked;
    private long pauseMillis;
    private long pausedUntil = Long.MIN_VALUE;
    private String lastFailure = "";

    public PilotManager(BatchQueue queue, PilotPolicy policy) {
        this.queue = queue;
        this.policy = policy;
    }

    /** Notes which pilots have workers in the lab, and whether any of those is busy. Call it more often than step. */
    public void observe(Map<String, Boolean> busy, long now) {
        lastBusy.keySet().retainAll(busy.keySet());
        busy.forEach((id, isBusy) -> {
            boolean joined = lastBusy.putIfAbsent(id, now) == null;
            if (joined) {
                pauseMillis = 0;
                pausedUntil = Long.MIN_VALUE;
            } else if (isBusy) {
                lastBusy.put(id, now);
            }
        });
    }

    public Report step(List<WaitingTasks> backlogs, long now) {
        try {
            BatchQueueSnapshot snapshot = queue.look();
            List<String> cancel = newlyFailed(snapshot, now);
            pilots = snapshot.pilots().stream()
                    .filter(pilot -> pilot.state() != Pilot.State.FAILED)
                    .toList();
            Set<String> idle = lastBusy.keySet().stream()
                    .filter(id -> now - requireNonNull(lastBusy.get(id)) >= LINGER_MILLIS)
                    .collect(Collectors.toSet());
            PilotPlan plan = policy.decide(
                    new BatchQueueSnapshot(snapshot.limits(), snapshot.holes(), pilots),
                    backlogs,
                    lastBusy.keySet(),
                    idle);
            cancel.addAll(plan.cancel());
            if (!cancel.isEmpty()) {
                queue.cancel(cancel);
            }
            submit(plan.submit(), now);
            if (now < pausedUntil) {
                return new Report(
                        pilots,
                        lastFailure + "; the next try is after a pause of " + Texts.duration(pauseMillis),
                        true);
            }
            return pauseMillis > 0 && !plan.submit().isEmpty()
                    ? new Report(pilots, lastFailure + "; one pilot is trying again", true)
                    : new Report(pilots, plan.reason(), false);
        } catch (BatchQueueException e) {
            return new Report(pilots, String.valueOf(e.getMessage()), true);
        }
    }

    private List<String> newlyFailed(BatchQueueSnapshot snapshot, long now) {
        List<Pilot> all = snapshot.pilots().stream()
                .filter(pilot -> pilot.state() == Pilot.State.FAILED)
                .toList();
        List<Pilot> fresh =
                all.stream().filter(pilot -> !failed.contains(pilot.id())).toList();
        failed = all.stream().map(Pilot::id).collect(Collectors.toSet());
        // Whatever failed before this command started has probably been mended.
        if (looked && !fresh.isEmpty()) {
            pause("pilot " + fresh.get(0).id() + " " + fresh.get(0).reason(), now);
        }
        looked = true;
        return fresh.stream().map(Pilot::id).collect(Collectors.toCollection(ArrayList::new));
    }

    private void submit(List<PilotRequest> requests, long now) {
        // After a setback, one pilot at a time finds out whether it is over.
        boolean trying = pilots.stream()
                .anyMatch(pilot -> pilot.state() != Pilot.State.ENDING && !lastBusy.containsKey(pilot.id()));
        int most = now < pausedUntil || (pauseMillis > 0 && trying) ? 0 : pauseMillis > 0 ? 1 : requests.size();
        try {
            for (PilotRequest request : requests.subList(0, Math.min(most, requests.size()))) {
                var pilot =
                        new Pilot(queue.submit(request), Pilot.State.WAITING, request.cpus(), request.millis(), 0, "");
                pilots = Stream.concat(pilots.stream(), Stream.of(pilot)).toList();
            }
        } catch (BatchQueueException e) {
            pause(String.valueOf(e.getMessage()), now);
        }
    }

    private void pause(String why, long now) {
        if (now >= pausedUntil) {
            pauseMillis = Math.max(FIRST_PAUSE_MILLIS, Math.min(LONGEST_PAUSE_MILLIS, 2 * pauseMillis));
            pausedUntil = now + pauseMillis;
            lastFailure = why;
        }
    }
}

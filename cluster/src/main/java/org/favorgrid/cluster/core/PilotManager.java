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

/** Carries out the policy on a queue that may be down, refuse, or start pilots that die. */
public final class PilotManager {
    /** An idle pilot is kept this long, since one job often follows another. */
    static final long LINGER_MILLIS = 5_000;

    static final long FIRST_PAUSE_MILLIS = 10_000;
    static final long LONGEST_PAUSE_MILLIS = 600_000;

    /**
     * How things stand after a step.
     *
     * @param pilots as last seen
     * @param trouble the reason is something amiss, and not just a limit
     */
    public record Standing(List<Pilot> pilots, String reason, boolean trouble) {}

    private final BatchQueue queue;
    private final PilotPolicy policy;
    /** For each pilot that has joined the lab, when it last had work. */
    private final Map<String, Long> lastBusy = new HashMap<>();

    private Set<String> failed = Set.of();
    private List<Pilot> pilots = List.of();
    private boolean looked;
    private long pauseMillis;
    private long pausedUntil = Long.MIN_VALUE;
    private String setback = "";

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

    public Standing step(List<WaitingTasks> backlogs, long now) {
        try {
            BatchQueueSnapshot view = queue.look();
            List<String> cancel = newlyFailed(view, now);
            pilots = view.pilots().stream()
                    .filter(pilot -> pilot.state() != Pilot.State.FAILED)
                    .toList();
            Set<String> idle = lastBusy.keySet().stream()
                    .filter(id -> now - requireNonNull(lastBusy.get(id)) >= LINGER_MILLIS)
                    .collect(Collectors.toSet());
            PilotPlan plan = policy.decide(
                    new BatchQueueSnapshot(view.allowance(), view.holes(), pilots), backlogs, lastBusy.keySet(), idle);
            cancel.addAll(plan.cancel());
            if (!cancel.isEmpty()) {
                queue.cancel(cancel);
            }
            submit(plan.submit(), now);
            if (now < pausedUntil) {
                return new Standing(
                        pilots, setback + "; the next try is after a pause of " + Texts.duration(pauseMillis), true);
            }
            return pauseMillis > 0 && !plan.submit().isEmpty()
                    ? new Standing(pilots, setback + "; one pilot is trying again", true)
                    : new Standing(pilots, plan.reason(), false);
        } catch (BatchQueueException e) {
            return new Standing(pilots, String.valueOf(e.getMessage()), true);
        }
    }

    private List<String> newlyFailed(BatchQueueSnapshot view, long now) {
        List<Pilot> all = view.pilots().stream()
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
            setback = why;
        }
    }
}

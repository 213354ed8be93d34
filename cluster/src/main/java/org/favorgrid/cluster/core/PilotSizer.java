package org.favorgrid.cluster.core;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Gives a request its CPUs and its time.
 *
 * @param overheadMillis the part of a pilot's time that goes on starting and leaving
 */
public record PilotSizer(PilotRequestLimits allowance, long overheadMillis) {
    /** Tasks of unknown length are tried in holes at least this long. */
    private static final long FIRST_GUESS_MILLIS = 60_000;
    /** Tasks vary, so a request allows a quarter more than its rounds should take. */
    private static final double SLACK = 1.25;

    /** Whether the largest request allowed holds one of these tasks. */
    public boolean canServe(WaitingTasks backlog) {
        return backlog.taskCpus() <= Math.min(allowance.nodeCpus(), allowance.cpusWithin(Long.MAX_VALUE))
                && backlog.taskMillis() < longestTaskMillis();
    }

    public long longestTaskMillis() {
        return allowance.millisWithin(IdleWindow.FOR_EVER) - overheadMillis;
    }

    /** The largest request allowed, out of the CPUs that we may still take. */
    public Optional<PilotRequest> largest(WaitingTasks backlog, int roomCpus) {
        return request(backlog, allowance.cpusWithin(roomCpus), IdleWindow.FOR_EVER);
    }

    /** A piece of what is idle. A preempted pilot loses all its tasks, so each is one node if there may be that many. */
    public Optional<PilotRequest> piece(WaitingTasks backlog, int idleCpus, int pilotsLeft) {
        long wanted = Math.min(idleCpus, allowance.cpusFor(backlog.tasks() * backlog.taskCpus()));
        long each = allowance.cpusFor(Math.max(allowance.nodeCpus(), (wanted + pilotsLeft - 1) / pilotsLeft));
        return request(backlog, allowance.cpusWithin(Math.min(wanted, each)), IdleWindow.FOR_EVER);
    }

    /** The request that finishes the most tasks within one of these holes, and of two such the wider. */
    public Optional<PilotRequest> fit(WaitingTasks backlog, List<IdleWindow> holes) {
        return holes.stream()
                .flatMap(hole -> within(backlog, hole).stream())
                .max(Comparator.<PilotRequest>comparingLong(request -> finished(backlog, request))
                        .thenComparingInt(PilotRequest::cpus));
    }

    /** One node, for when no hole will do and a place in the queue is the only way in. */
    public Optional<PilotRequest> foothold(WaitingTasks backlog, int roomCpus) {
        int cpus = (int) Math.min(roomCpus, allowance.cpusFor(allowance.nodeCpus()));
        return within(backlog, new IdleWindow(cpus, IdleWindow.FOR_EVER));
    }

    private Optional<PilotRequest> within(WaitingTasks backlog, IdleWindow hole) {
        int cpus = allowance.cpusWithin(Math.min(hole.cpus(), allowance.cpusFor(backlog.tasks() * backlog.taskCpus())));
        long millis = allowance.millisWithin(hole.millis());
        int slots = cpus / backlog.taskCpus();
        if (slots == 0 || millis - overheadMillis < taskMillis(backlog)) {
            return Optional.empty();
        }
        if (backlog.taskMillis() > 0) {
            long rounds = (backlog.tasks() + slots - 1) / slots;
            double needed = overheadMillis + SLACK * rounds * taskMillis(backlog);
            millis = allowance.millisFor(Math.min(millis, (long) Math.ceil(needed)));
        }
        return request(backlog, cpus, millis);
    }

    private long finished(WaitingTasks backlog, PilotRequest request) {
        long rounds = Math.min(backlog.tasks(), (request.millis() - overheadMillis) / taskMillis(backlog));
        return Math.min(backlog.tasks(), rounds * (request.cpus() / backlog.taskCpus()));
    }

    /** The time to allow for a task. It doubles whenever one is cut off, up to the longest that can be had. */
    long taskMillis(WaitingTasks backlog) {
        long expected = backlog.taskMillis() > 0 ? backlog.taskMillis() : FIRST_GUESS_MILLIS;
        return Math.max(1, Math.min(longestTaskMillis(), Math.max(expected, 2 * backlog.outlastedMillis())));
    }

    private Optional<PilotRequest> request(WaitingTasks backlog, int cpus, long millis) {
        return cpus < backlog.taskCpus()
                ? Optional.empty()
                : Optional.of(new PilotRequest(cpus, backlog.taskCpus(), allowance.millisWithin(millis)));
    }
}

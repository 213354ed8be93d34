package org.favorgrid.cluster.core;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Chooses how many CPUs and how much time a pilot asks for.
 *
 * @param overheadMillis the part of a pilot's time that goes on starting and leaving
 */
public record PilotSizer(PilotRequestLimits limits, long overheadMillis) {
    /** Tasks of unknown length are tried in holes at least this long. */
    private static final long FIRST_GUESS_MILLIS = 60_000;
    /** Tasks vary, so a request allows a quarter more than its rounds should take. */
    private static final double SLACK = 1.25;

    /** Whether the largest request allowed holds one of these tasks. */
    public boolean canServe(WaitingTasks backlog) {
        return backlog.taskCpus() <= Math.min(limits.nodeCpus(), limits.cpusWithin(Long.MAX_VALUE))
                && backlog.taskMillis() < longestTaskMillis();
    }

    public long longestTaskMillis() {
        return limits.millisWithin(IdleWindow.FOREVER) - overheadMillis;
    }

    /** The largest request allowed, out of the CPUs that we may still take. */
    public Optional<PilotRequest> largest(WaitingTasks backlog, int roomCpus) {
        return request(backlog, limits.cpusWithin(roomCpus), IdleWindow.FOREVER);
    }

    /** A request for idle CPUs. A preempted pilot loses all its tasks, so each is one node if the limit allows. */
    public Optional<PilotRequest> fromIdle(WaitingTasks backlog, int idleCpus, int pilotsLeft) {
        long wanted = Math.min(idleCpus, limits.cpusFor(backlog.tasks() * backlog.taskCpus()));
        long each = limits.cpusFor(Math.max(limits.nodeCpus(), (wanted + pilotsLeft - 1) / pilotsLeft));
        return request(backlog, limits.cpusWithin(Math.min(wanted, each)), IdleWindow.FOREVER);
    }

    /** The request that finishes the most tasks within one of these holes, and of two such the wider. */
    public Optional<PilotRequest> fit(WaitingTasks backlog, List<IdleWindow> holes) {
        return holes.stream()
                .flatMap(hole -> within(backlog, hole).stream())
                .max(Comparator.<PilotRequest>comparingLong(request -> finished(backlog, request))
                        .thenComparingInt(PilotRequest::cpus));
    }

    /** A request for one node, for when no hole will do and the pilot must wait its turn in the queue. */
    public Optional<PilotRequest> oneNode(WaitingTasks backlog, int roomCpus) {
        int cpus = (int) Math.min(roomCpus, limits.cpusFor(limits.nodeCpus()));
        return within(backlog, new IdleWindow(cpus, IdleWindow.FOREVER));
    }

    private Optional<PilotRequest> within(WaitingTasks backlog, IdleWindow hole) {
        int cpus = limits.cpusWithin(Math.min(hole.cpus(), limits.cpusFor(backlog.tasks() * backlog.taskCpus())));
        long millis = limits.millisWithin(hole.millis());
        int slots = cpus / backlog.taskCpus();
        if (slots == 0 || millis - overheadMillis < taskMillis(backlog)) {
            return Optional.empty();
        }
        if (backlog.taskMillis() > 0) {
            long rounds = (backlog.tasks() + slots - 1) / slots;
            double needed = overheadMillis + SLACK * rounds * taskMillis(backlog);
            millis = limits.millisFor(Math.min(millis, (long) Math.ceil(needed)));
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
                : Optional.of(new PilotRequest(cpus, backlog.taskCpus(), limits.millisWithin(millis)));
    }
}

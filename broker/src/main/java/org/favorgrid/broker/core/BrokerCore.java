package org.favorgrid.broker.core;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;

/**
 * The state of one job, without I/O, threads or clocks. Events and the time go in, and {@link #drain} returns what to do.
 *
 * <p>A job's tasks fall into task groups, whose tasks have equal needs, time limit and retries. Each group is a {@link
 * TaskGroupCore} with its own demand for slots. This class routes messages to the groups, and holds what they share.
 *
 * <p><b>States.</b> The job is <i>open</i> while some group has a task that is undecided or a result that is held, and <i>done</i>
 * otherwise. It becomes open again when a task arrives, a phase begins or a result is rejected. An open job may be stuck, which
 * {@link #fitsNowhere}, {@link #declinedByAll} and {@link #isDoomed} report. The caller decides whether to stop it.
 *
 * <p><b>What always holds.</b>
 *
 * <ul>
 *   <li>No idle slot is given a task while the job is at its limit of tasks at once, which counts all groups together.
 *   <li>After a turn, no group waits for room under that limit which another group has freed.
 *   <li>After a turn, a lab that one group has caught returning a wrong result is expelled from all groups.
 * </ul>
 */
public final class BrokerCore {
    /** What one task group wants done. */
    public record Turn(TaskGroupCore part, List<BrokerEffect> effects) {}

    private final List<TaskGroupCore> groups;

    /** The task groups come in the order of their numbers. */
    public BrokerCore(List<TaskGroupCore> groups) {
        this.groups = List.copyOf(groups);
    }

    /** The task groups. A message names its group by {@link org.favorgrid.protocol.JobId#part}, which is an index into them. */
    public List<TaskGroupCore> parts() {
        return groups;
    }

    public void received(Message message, long now) {
        if (message instanceof Message.ToBroker news && news.job().part() < groups.size()) {
            groups.get(news.job().part()).received(message, now);
        }
    }

    /** Ends a turn, and returns what each task group wants done. A group may come more than once. */
    public List<Turn> drain(long now) {
        List<Turn> turns = new ArrayList<>(groups.size());
        int busy = groups.stream().mapToInt(group -> group.slots.busy()).sum();
        for (TaskGroupCore group : groups) {
            busy -= group.slots.busy();
            group.slots.setBusyElsewhere(busy);
            turns.add(new Turn(group, group.drain(now)));
            busy += group.slots.busy();
        }
        Set<LabId> caught =
                groups.stream().flatMap(group -> group.caughtLabs().stream()).collect(Collectors.toSet());
        boolean again = false;
        for (TaskGroupCore group : groups) {
            again |= group.expel(caught, now) || group.hasGainedRoom(busy);
        }
        if (again) {
            turns.addAll(drain(now));
        }
        return turns;
    }

    /** Returns when {@link #drain} is due even if nothing happens. */
    public long nextWake() {
        return groups.stream().mapToLong(TaskGroupCore::nextWake).min().orElseThrow();
    }

    public boolean isDone() {
        return open().findAny().isEmpty();
    }

    /** Whether none of the present workers could ever run the tasks that are left. */
    public boolean fitsNowhere() {
        return !isDone() && open().allMatch(TaskGroupCore::fitsNowhere);
    }

    /** Returns the reason, if every worker has declined the tasks of some group. */
    public Optional<String> declinedByAll() {
        return open().flatMap(group -> group.declinedByAll().stream()).findFirst();
    }

    /** Whether the labs' answers show workers, and the requirement that has this reason rules them all out for some group. */
    public boolean areAllWorkersRuledOutBy(String because) {
        return open().anyMatch(group -> group.areAllRuledOutBy(because));
    }

    /** Whether the tasks that are left will probably fail as the first ones have. */
    public boolean isDoomed() {
        return !isDone() && open().allMatch(group -> group.decider.isDoomed());
    }

    /** Queues no task behind a running one, so that none starts unless the broker has heard how the last one ended. */
    public void stopQueueing() {
        groups.forEach(group -> group.slots.stopQueueing());
    }

    /** Runs tasks in their order even if the first all fail, since the job would not be given up for that. */
    public void keepOrderOnFailures() {
        groups.forEach(group -> group.decider.earlyFailures.disable());
    }

    /** Sends no more attempts. Those that have been sent run to their end. */
    public void halt() {
        groups.forEach(group -> group.slots.halt());
    }

    public boolean hasAttempts() {
        return groups.stream().anyMatch(group -> !group.attempts.isEmpty());
    }

    /** Counts the tasks for which this run has accepted or held a result. */
    public int successes() {
        return groups.stream().mapToInt(group -> group.decider.successes).sum();
    }

    /** Counts the tasks that this run has given up. */
    public int failures() {
        return groups.stream().mapToInt(group -> group.decider.failures).sum();
    }

    /** Counts the tasks that have a running attempt. */
    public int running() {
        return groups.stream().mapToInt(TaskGroupCore::running).sum();
    }

    /** Says why tasks wait. A reason that the user must mend comes before one that will pass. */
    public String waitingReason() {
        if (groups.size() == 1) {
            return groups.get(0).waitingReason();
        }
        return open().filter(TaskGroupCore::fitsNowhere)
                .findFirst()
                .map(group -> "for " + Texts.count(group.undecided(), "task") + ", " + group.waitingReason())
                .or(() -> open().map(TaskGroupCore::waitingReason)
                        .filter(reason -> !reason.isEmpty())
                        .findFirst())
                .orElse("");
    }

    private Stream<TaskGroupCore> open() {
        return groups.stream().filter(group -> !group.isDone());
    }
}

package org.favorgrid.replication;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;

/** The tasks that wait for a slot. Other things being equal the lowest number goes first, so that output can be printed as it comes. */
public final class WorkQueue {
    /** How many kinds of restriction are looked at for one slot, which keeps a choice cheap when thousands have failed. */
    private static final int KINDS_CONSIDERED = 64;

    private final NavigableSet<Integer> anywhere = new TreeSet<>();
    private final Map<AvoidList, NavigableSet<Integer>> restricted = new LinkedHashMap<>();
    private final Map<Integer, AvoidList> restrictions = new TreeMap<>();
    private final NavigableSet<Integer> hurried = new TreeSet<>();
    private final StorageAffinity affinity;

    public WorkQueue(StorageAffinity affinity) {
        this.affinity = affinity;
    }

    /** Knows which workers and labs hold which inputs. */
    public StorageAffinity affinity() {
        return affinity;
    }

    /** Queues a task, or changes where it may go. */
    public void add(int task, AvoidList barred, List<Blob> bulk) {
        remove(task);
        if (barred.isEmpty()) {
            anywhere.add(task);
            affinity.add(task, bulk);
        } else {
            restrictions.put(task, barred);
            restricted.computeIfAbsent(barred, kind -> new TreeSet<>()).add(task);
        }
    }

    /** Moves a task to the front, if it may go to any worker. */
    public void hurry(int task) {
        if (anywhere.contains(task)) {
            hurried.add(task);
        }
    }

    public void remove(int task) {
        hurried.remove(task);
        if (anywhere.remove(task)) {
            affinity.remove(task);
        }
        AvoidList barred = restrictions.remove(task);
        if (barred != null) {
            restricted.computeIfPresent(barred, (kind, tasks) -> tasks.remove(task) && tasks.isEmpty() ? null : tasks);
        }
    }

    /** Chooses the task that this worker should run next, and leaves it queued. A task that only some workers may run comes first. */
    public Optional<TaskChoice> choose(WorkerId site) {
        int considered = 0;
        for (var kind : restricted.entrySet()) {
            if (!kind.getKey().bars(site)) {
                return Optional.of(new TaskChoice(kind.getValue().first(), "it could not go where it had been"));
            }
            if (++considered == KINDS_CONSIDERED) {
                break;
            }
        }
        if (!hurried.isEmpty()) {
            return Optional.of(new TaskChoice(hurried.first(), "it was tried early, since all before it had failed"));
        }
        return anywhere.isEmpty() ? Optional.empty() : Optional.of(affinity.choose(site, anywhere.first()));
    }

    /** Chooses a task whose inputs should travel to this worker while it is busy, and leaves it queued. */
    public Optional<TaskChoice> chooseAhead(WorkerId site, ToIntFunction<LabId> slotsInLab) {
        return anywhere.isEmpty() ? Optional.empty() : affinity.chooseAhead(site, anywhere.first(), slotsInLab);
    }

    /** Returns the workers for which {@link #choose} would find nothing although tasks wait. */
    public AvoidList unwanted() {
        return anywhere.isEmpty()
                ? restricted.keySet().stream()
                        .limit(KINDS_CONSIDERED)
                        .reduce(AvoidList::common)
                        .orElse(AvoidList.NONE)
                : AvoidList.NONE;
    }

    /** Returns the first tasks that may go to any worker. */
    public List<Integer> first(int max) {
        return anywhere.stream().limit(max).toList();
    }

    /** Counts the tasks that may go to any worker. */
    public int unrestricted() {
        return anywhere.size();
    }

    /** The tasks that some workers may not run. */
    public Collection<Integer> restricted() {
        return Collections.unmodifiableCollection(restrictions.keySet());
    }

    public int size() {
        return anywhere.size() + restrictions.size();
    }
}

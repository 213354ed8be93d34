package org.favorgrid.replication;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.jspecify.annotations.Nullable;

/**
 * The interface through which a scheduling policy reads one task group's state and acts on it. The broker implements it. The collections are live, and
 * are not to be changed. The actions accept only the slots, tasks and attempts that this context has handed out.
 */
public interface SchedulingContext {
    /** A slot that the group has a lease on, or an attempt in. */
    interface Slot {
        WorkerId site();

        boolean isLeased();

        /** The terms of the lease. The slot must be leased. */
        Message.Granted grant();

        long grantedAt();

        /** Counts the running attempt and those that are queued behind it. */
        int attemptCount();
    }

    /** A task that has no result yet. */
    interface Task {
        int number();

        long inputBytes();

        /** The longest time limit of a lease that has stopped it, or zero. */
        long outlastedMillis();

        /** Its few largest inputs. */
        List<Blob> bulk();

        /** Its attempts that have been sent and have not ended, oldest first. */
        List<? extends Attempt> attempts();

        /** Whether only the job's own lab may run it. */
        boolean staysAtHome();

        /** Whether nothing that has happened to it rules out a worker. */
        boolean goesAnywhere();

        default boolean hasAttemptOn(WorkerId site) {
            return attempts().stream().anyMatch(attempt -> attempt.site().equals(site));
        }
    }

    /** An attempt that has been sent to a worker. */
    interface Attempt {
        Task task();

        WorkerId site();

        /** Null once the attempt has finished and its files are on their way home. */
        @Nullable
        Slot slot();

        /** When it started, or else when it was sent or recalled. */
        long since();

        /** How many bytes of its inputs its lab lacked when it was sent. */
        long bytesToFetch();

        /** Whether it is kept from changing the user's files, so that a replica beside it is safe. */
        boolean isSandboxed();
    }

    SchedulingOptions options();

    /** The job's own lab. */
    LabId home();

    /** Whether each lease books a counted resource, such as a licence. */
    boolean booksResources();

    /** The waiting tasks that have been read from the journal. */
    WorkQueue queue();

    /** Reads enough further tasks into the queue for the next choice. */
    void readAhead();

    /** Finds a task, unless it has a result. */
    Optional<? extends Task> task(int number);

    /** The tasks that have been read and have no result. */
    Collection<? extends Task> openTasks();

    /** Counts the tasks that have no result. */
    int undecidedTasks();

    /** Counts the tasks that are in no slot, whether or not they have been read. */
    int waitingTasks();

    /** How many tasks may be queued at slots, for the memory that they take. */
    long tasksThatFit();

    /** The leased slots that hold no attempt, with the one that has been idle longest first. */
    Collection<? extends Slot> idleSlots();

    /** The leased slots whose lease or attempts have changed since {@link #clearChangedSlots}. */
    Collection<? extends Slot> changedSlots();

    void clearChangedSlots();

    /** Counts the slots that hold an attempt. */
    int busySlots();

    /** Counts those of the busy slots that are still leased. */
    int busyLeasedSlots();

    int slotsLeasedIn(LabId lab);

    /** How many more slots the job's limit of tasks at once allows. */
    int room();

    /** Whether the worker may be given any of the group's tasks. */
    boolean mayUse(WorkerId site);

    /** Whether the worker has reported every attempt and result that it holds. */
    boolean isCaughtUp(WorkerId site);

    /** The attempts that are queued behind another and could run anywhere, oldest first. */
    Collection<? extends Attempt> movableAttempts();

    /** Counts the recalled attempts that their workers have yet to give back. */
    int recalledAttempts();

    /** The attempts in slots whose tasks have an older attempt. */
    Collection<? extends Attempt> replicas();

    /** Whether the attempt has not been heard of since the broker or its peer came back. */
    boolean isUnconfirmed(Attempt attempt);

    /** Sends a new attempt of the task to a leased slot. */
    void send(Task task, Slot slot, String reason, long bytesToFetch, long now);

    /** Asks the worker to give a queued attempt back. */
    void recall(Attempt attempt, long now);

    /** Kills the attempt, and frees its slot at once. */
    void withdraw(Attempt attempt, String cause, long now);

    /** Queues the task again, and keeps it from this worker, which cannot take it. */
    void ruleOut(Task task, WorkerId site, long now);

    /** Tells the worker that an idle slot is still wanted. */
    void renew(Slot slot);

    /** Gives an idle slot back to the peer. */
    void release(Slot slot);

    /**
     * Tells the peer how many slots the group wants, if that has changed.
     *
     * @param slots for tasks that have no other attempt
     * @param spare for replicas, or to be kept idle
     * @param exact whether even a small fall in {@code slots} is worth a message
     */
    void demand(int slots, int spare, AvoidList avoid, boolean exact);
}

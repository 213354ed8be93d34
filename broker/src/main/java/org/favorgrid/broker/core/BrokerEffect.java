package org.favorgrid.broker.core;

import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;

/** What the broker's shell is to do. It commits a turn's records before it sends that turn's messages. */
public sealed interface BrokerEffect {
    record Send(Message message) implements BrokerEffect {}

    /**
     * May come again for an attempt that was given up and turned out to be alive.
     *
     * @param reason why this task went there
     */
    record Started(
            AttemptId attempt, WorkerId site, String labName, int slot, boolean replica, String reason, long inputBytes)
            implements BrokerEffect {}

    record Printed(WorkerReport.Printed news) implements BrokerEffect {}

    /** Why an attempt came to nothing. */
    enum Waste {
        /** Its worker is to blame. */
        LOST,
        /** Its slot was taken, or went out of reach. */
        PREEMPTED,
        /** It was a replica that lost, or its sibling won. */
        OUTRUN,
        /** It was run to check another. */
        CHECK,
        /** It ran in another lab, and reached for what was not named. */
        VOID,
        /** It read a file that has changed since. */
        STALE
    }

    /** A started attempt ended, and is not its task's result. */
    record Abandoned(AttemptId attempt, Waste waste, String cause, long millis) implements BrokerEffect {}

    /** Bring the result's blobs home, then answer with {@link TaskGroupCore#stored} or {@link TaskGroupCore#notStored}. */
    record Fetch(WorkerId site, AttemptResult result) implements BrokerEffect {}

    /** This is the task's one result: journal it, place its files and, if it is to be checked, run the job's check on them. */
    record Accept(WorkerId site, AttemptResult result, boolean checked) implements BrokerEffect {}

    /** Journal it: the task goes on from there. */
    record Saved(AttemptResult result) implements BrokerEffect {}

    /** Journal the result, but place nothing until its lab's sample has passed. */
    record Hold(WorkerId site, AttemptResult result) implements BrokerEffect {}

    /** Place all that is held from this lab. */
    record Release(LabId lab) implements BrokerEffect {}

    /** All that is held from this lab waits to run again. Answer with {@link TaskGroupCore#reopened}. */
    record Reopen(LabId lab) implements BrokerEffect {}

    /** What checking has shown of a lab, to be remembered by later runs. */
    record Judged(LabId lab, String labName, boolean honest) implements BrokerEffect {}

    /** Keep a failed attempt's streams and files for the user. */
    record Failed(AttemptResult result) implements BrokerEffect {}

    /** The task has failed for good, as this attempt shows. */
    record GiveUp(AttemptId attempt) implements BrokerEffect {}

    /** Let the worker forget a result that is not wanted, or was accepted before. */
    record Dismiss(WorkerId site, AttemptId attempt) implements BrokerEffect {}
}

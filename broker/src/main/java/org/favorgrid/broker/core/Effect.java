package org.favorgrid.broker.core;

import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Report;
import org.favorgrid.protocol.Result;
import org.favorgrid.protocol.Site;

/** What the broker's shell is to do. It commits a turn's records before it sends that turn's messages. */
public sealed interface Effect {
    record Send(Message message) implements Effect {}

    /**
     * May come again for an attempt that was given up and turned out to be alive.
     *
     * @param reason why this task went there
     */
    record Started(
            AttemptId attempt, Site site, String labName, int slot, boolean replica, String reason, long inputBytes)
            implements Effect {}

    record Printed(Report.Printed news) implements Effect {}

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
    record Abandoned(AttemptId attempt, Waste waste, String cause, long millis) implements Effect {}

    /** Bring the result's blobs home, then answer with {@link BrokerCore#stored} or {@link BrokerCore#notStored}. */
    record Fetch(Site site, Result result) implements Effect {}

    /** This is the task's one result: journal it, place its files and, if it is to be checked, run the job's check on them. */
    record Accept(Site site, Result result, boolean checked) implements Effect {}

    /** Journal it: the task goes on from there. */
    record Saved(Result result) implements Effect {}

    /** Journal the result, but place nothing until its lab's sample has passed. */
    record Hold(Site site, Result result) implements Effect {}

    /** Place all that is held from this lab. */
    record Release(LabId lab) implements Effect {}

    /** All that is held from this lab waits to run again. Answer with {@link BrokerCore#reopened}. */
    record Reopen(LabId lab) implements Effect {}

    /** What checking has shown of a lab, to be remembered by later runs. */
    record Judged(LabId lab, String labName, boolean honest) implements Effect {}

    /** Keep a failed attempt's streams and files for the user. */
    record Failed(Result result) implements Effect {}

    /** The task has failed for good, as this attempt shows. */
    record GiveUp(AttemptId attempt) implements Effect {}

    /** Let the worker forget a result that is not wanted, or was accepted before. */
    record Dismiss(Site site, AttemptId attempt) implements Effect {}
}

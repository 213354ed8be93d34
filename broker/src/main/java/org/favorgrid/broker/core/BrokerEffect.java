package org.favorgrid.broker.core;

import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;

/** Something that the core asks the broker to do. The broker commits a turn's records before it sends that turn's messages. */
public sealed interface BrokerEffect {
    /** Send this message to the peer. */
    record Send(Message message) implements BrokerEffect {}

    /**
     * An attempt has started. This may come again for one that was given up and turned out to be alive.
     *
     * @param reason why the task went to this worker
     */
    record Started(
            AttemptId attempt, WorkerId site, String labName, int slot, boolean replica, String reason, long inputBytes)
            implements BrokerEffect {}

    /** A running attempt has printed something. */
    record Printed(WorkerReport.Printed news) implements BrokerEffect {}

    /** Why an attempt came to nothing. */
    enum Waste {
        /** Its worker is to blame. */
        LOST,
        /** Its slot was taken, or went out of reach. */
        PREEMPTED,
        /** Another attempt of its task finished first, or it was withdrawn. */
        OUTRUN,
        /** It was run to check another. */
        CHECK,
        /** It ran in another lab, and needed a file that was not named. */
        VOID,
        /** It failed in another lab, which lacks some of the job's software, so the own lab tries its task. */
        LACKED_SOFTWARE,
        /** It read a file that has changed since. */
        STALE
    }

    /** A started attempt ended, and is not its task's result. */
    record Abandoned(AttemptId attempt, Waste waste, String cause, long millis) implements BrokerEffect {}

    /** Bring the result's blobs home, then answer with {@link TaskGroupCore#stored} or {@link TaskGroupCore#notStored}. */
    record Fetch(WorkerId site, AttemptResult result) implements BrokerEffect {}

    /** This is the task's one result: journal it, place its files and, if it is to be checked, run the job's check on them. */
    record Accept(WorkerId site, AttemptResult result, boolean checked) implements BrokerEffect {}

    /** Journal this checkpoint, from which the task goes on. */
    record Saved(AttemptResult result) implements BrokerEffect {}

    /** Journal the result, but place nothing until its lab's sample has passed. */
    record Hold(WorkerId site, AttemptResult result) implements BrokerEffect {}

    /** Place all the results that are held from this lab. */
    record Release(LabId lab) implements BrokerEffect {}

    /** Make the tasks whose results are held from this lab wait again. Answer with {@link TaskGroupCore#reopened}. */
    record Reopen(LabId lab) implements BrokerEffect {}

    /** Journal what checking has shown of a lab, for later runs. */
    record Judged(LabId lab, String labName, boolean honest) implements BrokerEffect {}

    /** Keep a failed attempt's printed output and files for the user. */
    record Failed(AttemptResult result) implements BrokerEffect {}

    /** The task has failed for good, as this attempt shows. */
    record GiveUp(AttemptId attempt) implements BrokerEffect {}

    /** Let the worker forget a result that is not wanted, or was accepted before. */
    record Dismiss(WorkerId site, AttemptId attempt) implements BrokerEffect {}
}

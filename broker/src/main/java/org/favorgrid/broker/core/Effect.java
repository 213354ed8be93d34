package org.favorgrid.broker.core;

import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Report;
import org.favorgrid.protocol.Result;
import org.favorgrid.protocol.Site;

/** What the broker's shell is to do. It commits a turn's records before it sends that turn's messages. */
public sealed interface Effect {
    record Send(Message message) implements Effect {}

    /** May come again for an attempt that was given up and turned out to be alive. */
    record Started(AttemptId attempt, Site site, String labName, int slot) implements Effect {}

    record Printed(Report.Printed news) implements Effect {}

    /**
     * A started attempt ended without a result.
     *
     * @param lost its worker is to blame
     */
    record Abandoned(AttemptId attempt, boolean lost, String cause) implements Effect {}

    /** Bring the result's blobs home, then answer with {@link BrokerCore#stored} or {@link BrokerCore#notStored}. */
    record Fetch(Site site, Result result) implements Effect {}

    /** This is the task's one result: journal it, then place its files. */
    record Accept(Site site, Result result) implements Effect {}

    /** Keep a failed attempt's streams and files for the user. */
    record Failed(Result result) implements Effect {}

    /** The task has failed for good, as this attempt shows. */
    record GiveUp(AttemptId attempt) implements Effect {}

    /** Let the worker forget a result that is not wanted, or was accepted before. */
    record Dismiss(Site site, AttemptId attempt) implements Effect {}
}

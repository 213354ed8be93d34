package org.favorgrid.simulator.grid;

import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Message;
import org.favorgrid.worker.core.SlotAssignment;

/** Sees what really happens in a simulated grid, whatever its processes believe. */
public interface GridObserver {
    default void turned(SimProcess node) {}

    /** In words, for a story. */
    default void happened(SimProcess node, String what) {}

    /** It has lost all that it had not committed. */
    default void restarted(SimProcess node) {}

    /** It has not run for a while, or is about not to. */
    default void paused(SimProcess node, boolean paused) {}

    /** A core has said it, whether or not it arrives. */
    default void said(SimProcess from, Identity to, Message message) {}

    default void began(SimWorker worker, int slot, SlotAssignment assignment) {}

    /** The attempt's process is gone, after running so long. */
    default void ended(SimWorker worker, int slot, SlotAssignment assignment, long millis) {}

    /** It is durable. What is released from being held comes as one {@link BrokerEffect.Accept} each. */
    default void journalled(SimJob job, BrokerEffect effect) {}

    /** The result's files are in the job's folder. */
    default void placed(SimJob job, AttemptResult result) {}

    /** The favor has changed that lab's books for good. It was entered on hearing this message. */
    default void booked(SimLab lab, Favor favor, Message cause) {}
}

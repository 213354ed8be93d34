package org.favorgrid.simulator.grid;

import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Message;
import org.favorgrid.worker.core.SlotAssignment;

/** Is told what really happens in a simulated grid, whatever its processes believe. */
public interface GridObserver {
    default void turned(SimProcess process) {}

    /** Something has happened that is described only in words. */
    default void happened(SimProcess process, String what) {}

    /** The process has started again, and has lost all that it had not committed. */
    default void restarted(SimProcess process) {}

    /** The process is about to be paused, or has just woken. */
    default void paused(SimProcess process, boolean paused) {}

    /** A core has sent a message, which may or may not arrive. */
    default void said(SimProcess from, Identity to, Message message) {}

    default void began(SimWorker worker, int slot, SlotAssignment assignment) {}

    /** The attempt's process is gone, after running for the given time. */
    default void ended(SimWorker worker, int slot, SlotAssignment assignment, long millis) {}

    /** A broker has committed the effect. Each held result that is released comes as an {@link BrokerEffect.Accept}. */
    default void journalled(SimJob job, BrokerEffect effect) {}

    /** The result's files are in the job's folder. */
    default void placed(SimJob job, AttemptResult result) {}

    /** A stream's journal has committed that an item is through a stage. Items count from one, and stages from zero. */
    default void passedStage(SimJob job, long item, int stage) {}

    /** A stream's journal has committed that an item has failed in a stage, and goes no further. */
    default void setAside(SimJob job, long item, int stage) {}

    /** The favor has been committed to the lab's ledger. The message is what caused it. */
    default void booked(SimLab lab, Favor favor, Message cause) {}
}

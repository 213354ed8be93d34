package org.favorgrid.peer.ledger;

import org.favorgrid.protocol.LabId;

/** Where the core keeps its books. The shell makes a turn's entries durable before it sends that turn's messages. */
public interface Ledger {
    LabAccount account(LabId lab);

    /** Does nothing if a favor with this lab, direction and key is already entered. */
    void enter(Favor favor);

    /** Takes back what that lab was credited with under keys that start so. */
    void reverse(LabId lab, String keyPrefix);
}

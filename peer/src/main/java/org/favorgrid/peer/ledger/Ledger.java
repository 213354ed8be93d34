package org.favorgrid.peer.ledger;

import org.favorgrid.protocol.LabId;

/**
 * The record of the favors that this lab has given and received. The core's caller makes a turn's entries durable
 * before it sends that turn's messages.
 */
public interface Ledger {
    LabAccount account(LabId lab);

    /** Does nothing if a favor with this lab, direction and key is already entered. */
    void enter(Favor favor);

    /** Takes back what that lab was credited with under keys that have this prefix. */
    void reverse(LabId lab, String keyPrefix);
}

package org.favorgrid.peer.overlay;

import org.favorgrid.protocol.Gossip;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabLoad;
import org.jspecify.annotations.Nullable;

/** Receives what an {@link Overlay} decides and learns. It must not call the overlay back. */
public interface OverlayListener {
    /** Keep a link to the lab, until {@link #release}. */
    void connect(LabId lab);

    /** Dial the lab no more. A link that is open stays so. */
    void release(LabId lab);

    /** Neither end has a use for the link to the lab. */
    void closeIdle(LabId lab);

    void send(LabId lab, Gossip gossip);

    /** This lab has signed a new contact. */
    void announced(KnownContact own);

    /** The lab's latest report has this load. There is none once the lab is no longer heard. */
    void heard(LabId lab, @Nullable LabLoad load);
}

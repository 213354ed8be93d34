package org.favorgrid.peer.core;

import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;

/** Something that the core asks its caller to do, once the turn's ledger entries are durable. */
public sealed interface PeerEffect {
    record Send(LinkEndpoint to, Message message) implements PeerEffect {}

    record Close(LinkEndpoint link, String reason) implements PeerEffect {}

    /** Tell all other peers. */
    record Announce(int slotsWanted, int slotsOffered) implements PeerEffect {}

    /** There is trade to do with this lab: keep a link to it from now on. */
    record Connect(LabId lab) implements PeerEffect {}

    /** This lab and another have told each other their grants, which {@link ConsentEnforcer#restore} takes up after a restart. */
    record Consented(LabId lab, LabGrants told, LabGrants heard) implements PeerEffect {}

    /** One of this lab's workers started someone's command. */
    record Audit(JobId job, int task, String worker, String script) implements PeerEffect {}
}

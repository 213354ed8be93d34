package org.favorgrid.peer.core;

import org.favorgrid.peer.overlay.KnownContact;
import org.favorgrid.protocol.Gossip;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;

/** Something that the core asks its caller to do, once the turn's ledger entries are durable. */
public sealed interface PeerEffect {
    record Send(LinkEndpoint to, Message message) implements PeerEffect {}

    record Close(LinkEndpoint link, String reason) implements PeerEffect {}

    /** Keep a link to this lab, until {@link Release}. */
    record Connect(LabId lab) implements PeerEffect {}

    /** This lab and another have told each other their grants, which {@link ConsentEnforcer#restore} takes up after a restart. */
    record Consented(LabId lab, LabGrants told, LabGrants heard) implements PeerEffect {}

    /** Dial this lab no more. A link that is open stays so. */
    record Release(LabId lab) implements PeerEffect {}

    /** Send this over JGroups, on the link to that lab. */
    record Tell(LabId lab, Gossip gossip) implements PeerEffect {}

    /** This lab has signed a new contact. */
    record Announced(KnownContact contact) implements PeerEffect {}

    /** One of this lab's workers started someone's command. */
    record Audit(JobId job, int task, String worker, String script) implements PeerEffect {}
}

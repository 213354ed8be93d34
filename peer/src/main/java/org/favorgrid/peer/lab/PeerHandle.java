package org.favorgrid.peer.lab;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.favorgrid.peer.core.PeerCore;
import org.favorgrid.peer.reach.ReachReport;
import org.favorgrid.peer.view.QueuedJob;
import org.favorgrid.protocol.Identity;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.favorgrid.transport.link.UserOperation;

/** The interface through which the web server's threads query a running peer and make it reload its members. */
public interface PeerHandle {
    /** Asks the core something on the peer's thread, and waits for the answer. */
    <T> T ask(Function<PeerCore, T> question) throws IOException;

    /** Returns once the peer acts on the member database as it is now. */
    void reloadMembers() throws IOException;

    /** Lets the lab's own users ask for an operation, by its name. */
    void offer(String name, UserOperation operation);

    /** Lets the operator ask for an operation, with the peer's own key. */
    void offerToOperator(String name, UserOperation operation);

    /** Returns who a user of this lab is to the peer. */
    Identity user(String name);

    /** Joins a broker in this process to the peer, as one of that user's. Returns the broker's side of the link. */
    Link join(Identity user, LinkHandler broker);

    /** Says how this lab and the others reach each other. */
    default ReachReport reach() {
        return ReachReport.NONE;
    }

    /** Adds jobs to {@code favor peer jobs} that the core does not know, such as ended ones. It is asked on a request's thread. */
    void listAlso(Supplier<List<QueuedJob>> jobs);
}

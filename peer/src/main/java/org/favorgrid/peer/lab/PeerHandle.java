package org.favorgrid.peer.lab;

import java.util.List;
import org.favorgrid.peer.view.QueuedJob;
import java.util.function.Supplier;

import java.io.IOException;
import java.util.function.Function;
import org.favorgrid.peer.core.PeerCore;
import org.favorgrid.transport.link.UserOperation;

/** The interface through which the web server's threads query a running peer and make it reload its members. */
public interface PeerHandle {
    /** Asks the core something on the peer's thread, and waits for the answer. */
    <T> T ask(Function<PeerCore, T> question) throws IOException;

    /** Returns once the peer acts on the member database as it is now. */
    void reloadMembers() throws IOException;

    /** Lets the lab's own users ask for an operation, by its name. */
    void offer(String name, UserOperation operation);

    /** Adds jobs to {@code favor peer jobs} that the core does not know, such as ended ones. It is asked on a request's thread. */
    void listAlso(Supplier<List<QueuedJob>> jobs);
}

package org.favorgrid.peer.lab;

import java.io.IOException;
import java.util.function.Function;
import org.favorgrid.peer.core.PeerCore;

/** The interface through which the web server's threads query a running peer and make it reload its members. */
public interface PeerHandle {
    /** Asks the core something on the peer's thread, and waits for the answer. */
    <T> T ask(Function<PeerCore, T> question) throws IOException;

    /** Returns once the peer acts on the member database as it is now. */
    void reloadMembers() throws IOException;
}

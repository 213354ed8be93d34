package org.favorgrid.transport.link;

/** Which end of a link acts in a test. */
enum Side {
    DIALLER,
    ACCEPTOR;

    Recorder near(Recorder dialler, TestPeer peer) {
        return this == DIALLER ? dialler : peer.handler;
    }

    Recorder far(Recorder dialler, TestPeer peer) {
        return this == DIALLER ? peer.handler : dialler;
    }
}

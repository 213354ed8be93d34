package org.favorgrid.transport.link;

/** Which end of a link acts in a test. */
enum LinkEnd {
    DIALLER,
    ACCEPTOR;

    RecordingHandler near(RecordingHandler dialler, TestLinkServer peer) {
        return this == DIALLER ? dialler : peer.handler;
    }

    RecordingHandler far(RecordingHandler dialler, TestLinkServer peer) {
        return this == DIALLER ? peer.handler : dialler;
    }
}

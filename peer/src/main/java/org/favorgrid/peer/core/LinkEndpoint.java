package org.favorgrid.peer.core;

import org.favorgrid.protocol.Identity;

/** One connection to the peer, and who is at its other end. A later link has a higher id. */
public record LinkEndpoint(long id, Identity who) {}

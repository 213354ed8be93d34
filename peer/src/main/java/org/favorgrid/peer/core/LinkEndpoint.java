package org.favorgrid.peer.core;

import org.favorgrid.protocol.Identity;

/** One link, as the core knows it. A later link has a higher id. */
public record LinkEndpoint(long id, Identity who) {}

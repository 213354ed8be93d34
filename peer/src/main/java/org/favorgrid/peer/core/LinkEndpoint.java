package org.favorgrid.peer.core;

import org.favorgrid.protocol.Identity;

/**
 * One connection to the peer, and who is at its other end. A later link has a higher id.
 *
 * @param inProcess its other end is in the peer's own process, as a submitted job's broker is
 */
public record LinkEndpoint(long id, Identity who, boolean inProcess) {
    public LinkEndpoint(long id, Identity who) {
        this(id, who, false);
    }
}

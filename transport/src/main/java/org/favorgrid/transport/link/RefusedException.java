package org.favorgrid.transport.link;

import java.io.IOException;

/** Thrown when the peer answered and refused the request. The message is the peer's reason. */
public final class RefusedException extends IOException {
    RefusedException(String reason) {
        super(reason);
    }
}

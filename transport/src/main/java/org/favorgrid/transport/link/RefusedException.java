package org.favorgrid.transport.link;

import java.io.IOException;

/** The peer answered and said no. The message is its reason. */
public final class RefusedException extends IOException {
    RefusedException(String reason) {
        super(reason);
    }
}

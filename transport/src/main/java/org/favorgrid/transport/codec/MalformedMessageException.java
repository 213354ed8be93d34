package org.favorgrid.transport.codec;

import java.io.IOException;

/** Thrown when bytes that arrived are not the encoding of a valid value. */
public final class MalformedMessageException extends IOException {
    MalformedMessageException(String reason, Throwable cause) {
        super(reason, cause);
    }
}

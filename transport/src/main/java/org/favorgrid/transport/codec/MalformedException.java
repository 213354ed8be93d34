package org.favorgrid.transport.codec;

import java.io.IOException;

/** Bytes that are not the encoding of a valid value. */
public final class MalformedException extends IOException {
    MalformedException(String reason, Throwable cause) {
        super(reason, cause);
    }
}

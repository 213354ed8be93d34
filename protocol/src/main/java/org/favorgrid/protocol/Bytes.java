package org.favorgrid.protocol;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A few bytes inside a message. Nobody changes the array once it is wrapped. */
@SuppressWarnings("ArrayRecordComponent") // equals and hashCode compare the contents
public record Bytes(byte[] array) {
    public static final Bytes NONE = new Bytes(new byte[0]);

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Bytes bytes && Arrays.equals(array, bytes.array);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(array);
    }

    @Override
    public String toString() {
        return array.length + " bytes";
    }
}

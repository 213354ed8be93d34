package org.favorgrid.protocol;

import java.util.OptionalInt;

/** The versions of the protocol that one release speaks. */
public record VersionRange(int oldest, int newest) {
    /** The newest version that both speak, if there is one. */
    public OptionalInt agreeWith(VersionRange other) {
        int version = Math.min(newest, other.newest);
        return version >= Math.max(oldest, other.oldest) ? OptionalInt.of(version) : OptionalInt.empty();
    }

    @Override
    public String toString() {
        return oldest == newest ? Integer.toString(newest) : oldest + " to " + newest;
    }
}

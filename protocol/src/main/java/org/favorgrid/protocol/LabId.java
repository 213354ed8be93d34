package org.favorgrid.protocol;

import org.favorgrid.base.Require;

/** A lab's identity: the first 128 bits of the SHA-256 of its public key, in hex. */
public record LabId(String hex) {
    public LabId {
        Require.hex(hex, 32, "not a lab id");
    }

    @Override
    public String toString() {
        return hex;
    }
}

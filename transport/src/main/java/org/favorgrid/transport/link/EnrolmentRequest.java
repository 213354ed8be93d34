package org.favorgrid.transport.link;

import java.security.PublicKey;
import java.util.Optional;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Role;

/**
 * The holder of an invitation, who has proved that it also holds the key.
 *
 * @param role only a claim, which the gate must compare with its own record of the invitation
 * @param name a lab's own choice; a worker's wish, which counts if the invitation is for many; or empty
 * @param address where a lab listens
 */
public record EnrolmentRequest(
        Role role, String name, PublicKey key, String keyFingerprint, Optional<Address> address) {}

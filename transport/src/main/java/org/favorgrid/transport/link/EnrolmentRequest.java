package org.favorgrid.transport.link;

import java.security.PublicKey;
import java.util.Optional;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Role;

/**
 * A request to enrol, from the holder of an invitation who has proved that it holds the key to be certified.
 *
 * @param role only a claim, which the {@link AdmissionPolicy} must compare with its own record of the invitation
 * @param name a lab's own choice; a worker's wish, which counts if the invitation is for many; a user's machine; or empty
 * @param address where a lab listens
 */
public record EnrolmentRequest(
        Role role, String name, PublicKey key, String keyFingerprint, Optional<Address> address) {}

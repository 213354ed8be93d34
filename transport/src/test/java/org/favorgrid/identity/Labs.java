package org.favorgrid.identity;

import java.security.KeyPair;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Role;
import org.favorgrid.transport.link.Ports;

/** Labs and addresses for tests. It is in the package of the keys so that it can admit a lab without an invitation. */
public final class Labs {
    /** Below the range from which outgoing connections take their ports. */
    private static final AtomicInteger NEXT_PORT = new AtomicInteger(20_000 + 2 * new Random().nextInt(4000));

    private Labs() {}

    public static LabAuthority admit(LabAuthority inviter, String name) {
        KeyPair keys = KeyPairs.generate();
        return new LabAuthority(keys.getPrivate(), LabChain.fromPem(inviter.admit(name, keys.getPublic())));
    }

    /** A loopback address whose port and the next are free. */
    public static Address freeAddress() {
        return new Address("127.0.0.1", NEXT_PORT.updateAndGet(next -> Ports.firstFree(next, 1) + 1) - 1);
    }

    public static Credentials peer(LabAuthority lab) {
        return lab.issue(Role.PEER, lab.lab().name(), freeAddress());
    }
}

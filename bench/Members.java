import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.LabChain;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabActivity;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.PeerAnnouncement;
import org.favorgrid.protocol.Role;
import org.favorgrid.transport.grid.GridChannel;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * How many real JGroups members hold together, all in this JVM on loopback. It adds ten at a time, waits until all hear
 * all, and then counts false departures for ten seconds.
 *
 * <p>java -cp cli/target/favor.jar bench/Members.java MOST
 */
public final class Members {
    private static final int FIRST_PORT = 19_000;
    private static final long PATIENCE_MILLIS = 60_000;
    private static final AtomicInteger DEPARTURES = new AtomicInteger();

    private record Ear(Set<LabId> labs) implements GridChannel.Listener {
        @Override
        public boolean admits(LabChain lab) {
            return true;
        }

        @Override
        public void heard(LabChain lab, PeerAnnouncement presence) {
            labs.add(lab.id());
        }

        @Override
        public void gone(LabId lab) {
            DEPARTURES.addAndGet(labs.remove(lab) ? 1 : 0);
        }

        @Override
        public void incompatible(LabId lab, String whichSideToUpgrade) {}
    }

    /** Without the round trip of an invitation. */
    private static LabAuthority admit(LabAuthority founder, String name) throws Exception {
        KeyPair keys = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
        var constructor = LabAuthority.class.getDeclaredConstructor(PrivateKey.class, LabChain.class);
        constructor.setAccessible(true);
        return constructor.newInstance(keys.getPrivate(), LabChain.fromPem(founder.admit(name, keys.getPublic())));
    }

    public static void main(String[] arguments) throws Exception {
        LabAuthority founder = LabAuthority.found("founder");
        List<Address> addresses = new ArrayList<>();
        List<Ear> ears = new ArrayList<>();
        while (ears.size() < Integer.parseInt(arguments[0])) {
            long start = System.currentTimeMillis();
            for (int added = 0; added < 10; added++) {
                var address = new Address("127.0.0.1", FIRST_PORT + 2 * ears.size());
                String name = "lab" + ears.size();
                var ear = new Ear(ConcurrentHashMap.newKeySet());
                GridChannel.join(admit(founder, name).issue(Role.PEER, name, address), address, List.copyOf(addresses), ear, 1)
                        .announce(new PeerAnnouncement(address, 0, 1, LabActivity.NONE));
                addresses.add(address);
                ears.add(ear);
            }
            while (ears.stream().anyMatch(ear -> ear.labs().size() < ears.size() - 1)) {
                if (System.currentTimeMillis() - start > PATIENCE_MILLIS) {
                    System.out.printf("%d members: not all heard all within %d s%n", ears.size(), PATIENCE_MILLIS / 1000);
                    Runtime.getRuntime().halt(0);
                }
                Thread.sleep(100);
            }
            long formed = System.currentTimeMillis() - start;
            DEPARTURES.set(0);
            Thread.sleep(10_000);
            System.out.printf(
                    "%d members: all heard all in %.1f s; %d false departures; %d threads a member%n",
                    ears.size(), formed / 1000.0, DEPARTURES.get(), Thread.activeCount() / ears.size());
        }
        Runtime.getRuntime().halt(0);
    }
}

package org.favorgrid.transport.grid;

import java.net.UnknownHostException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.Collectors;
import org.favorgrid.protocol.Address;
import org.jgroups.PhysicalAddress;

/** Holds the addresses of the known peers, and what their host names resolve to. */
final class AddressBook {
    /** Empty for a name that has not resolved yet. */
    private final Map<Address, Optional<PhysicalAddress>> entries = new ConcurrentHashMap<>();

    private final Set<PhysicalAddress> hosts = new CopyOnWriteArraySet<>();

    /** Returns whether the address is new. */
    boolean add(Address address) {
        return entries.size() < AnnouncementTracker.MAX_LABS && entries.putIfAbsent(address, Optional.empty()) == null;
    }

    /** A live view. */
    Set<PhysicalAddress> hosts() {
        return hosts;
    }

    /** May block on the name service. A name that fails keeps its last answer. */
    synchronized void resolve(boolean again) {
        entries.forEach((address, known) -> {
            if (again || known.isEmpty()) {
                try {
                    PhysicalAddress found = JGroupsStack.resolve(address);
                    entries.put(address, Optional.of(found));
                    hosts.add(found);
                } catch (UnknownHostException e) {
                    // Tried again later.
                }
            }
        });
        hosts.retainAll(entries.values().stream().flatMap(Optional::stream).collect(Collectors.toSet()));
    }
}

package org.favorgrid.protocol;

import java.util.List;
import org.favorgrid.base.Require;

/**
 * How a lab's peer can be reached.
 *
 * @param addresses where it accepts links, best first
 * @param relays the labs that pass connections on to it, if it cannot be dialled
 * @param relaysForOthers whether it offers to do that for other labs
 */
public record LabContact(List<Address> addresses, List<Relay> relays, boolean relaysForOthers) {
    public static final int MAX_ADDRESSES = 8;
    public static final int MAX_RELAYS = 4;

    /** A lab that relays for this one, and where that lab accepts links. */
    public record Relay(LabId lab, List<Address> addresses) {
        public Relay {
            addresses = checked(addresses);
        }
    }

    public LabContact {
        addresses = checked(addresses);
        relays = List.copyOf(relays);
        Require.that(relays.size() <= MAX_RELAYS, "a lab can have at most " + MAX_RELAYS + " relays");
    }

    /** A lab that has one address, and neither uses nor is a relay. */
    public static LabContact at(Address address) {
        return new LabContact(List.of(address), List.of(), false);
    }

    private static List<Address> checked(List<Address> addresses) {
        Require.that(
                !addresses.isEmpty() && addresses.size() <= MAX_ADDRESSES,
                "a lab must have from 1 to " + MAX_ADDRESSES + " addresses");
        return List.copyOf(addresses);
    }
}

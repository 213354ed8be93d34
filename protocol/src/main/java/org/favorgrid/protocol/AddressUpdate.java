package org.favorgrid.protocol;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Require;

/**
 * What a peer tells its own workers and users, so that they find it again after a move.
 *
 * @param addresses where it accepts their links, best first
 * @param otherLabs whom to ask for its signed contact when none of those answers
 */
public record AddressUpdate(List<Address> addresses, List<OtherLab> otherLabs) {
    /** Room for those of a contact, and one that the peer does not know of, such as a tunnel's. */
    public static final int MAX_ADDRESSES = LabContact.MAX_ADDRESSES + 1;

    public static final int MAX_OTHER_LABS = 3;
    public static final AddressUpdate NONE = new AddressUpdate(List.of(), List.of());

    /** A lab of the same grid that can be dialled. */
    public record OtherLab(LabId lab, List<Address> addresses) {
        public OtherLab {
            addresses = checked(addresses);
            Require.that(!addresses.isEmpty(), "a lab has no address");
        }
    }

    public AddressUpdate {
        addresses = checked(addresses);
        otherLabs = List.copyOf(otherLabs);
        Require.that(otherLabs.size() <= MAX_OTHER_LABS, "too many labs are named");
    }

    /** Reads what {@link #text} wrote, or throws {@link IllegalArgumentException}. */
    public static AddressUpdate parse(String text) {
        String[] parts = text.split(";", -1);
        return new AddressUpdate(
                addresses(parts[0]),
                Stream.of(parts)
                        .skip(1)
                        .map(part -> part.split("=", 2))
                        .map(pair -> new OtherLab(new LabId(pair[0]), addresses(pair.length == 2 ? pair[1] : "")))
                        .toList());
    }

    /** Returns one line, for a header or a file. */
    public String text() {
        return text(addresses)
                + otherLabs.stream()
                        .map(other -> ";" + other.lab().hex() + "=" + text(other.addresses()))
                        .collect(Collectors.joining());
    }

    /** The same, with these addresses tried before its own. */
    public AddressUpdate withFirst(List<Address> first) {
        return new AddressUpdate(
                Stream.concat(first.stream(), addresses.stream())
                        .distinct()
                        .limit(MAX_ADDRESSES)
                        .toList(),
                otherLabs);
    }

    private static String text(List<Address> addresses) {
        return addresses.stream().map(Address::toString).collect(Collectors.joining(" "));
    }

    private static List<Address> addresses(String text) {
        return Stream.of(text.split(" ", -1))
                .filter(word -> !word.isEmpty())
                .map(Address::parse)
                .toList();
    }

    private static List<Address> checked(List<Address> addresses) {
        Require.that(addresses.size() <= MAX_ADDRESSES, "too many addresses are named");
        return List.copyOf(addresses);
    }
}

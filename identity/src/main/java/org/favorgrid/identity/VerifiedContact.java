package org.favorgrid.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.ContactVersion;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.SignedContact;

/**
 * A lab's contact, with the proof that the lab stated it. It is signed with the lab's own key, so it never expires, and
 * is only ever replaced by a later version.
 *
 * <p>The signed bytes are stored and passed on unchanged, so their layout is fixed: the epoch, the counter, the length
 * of the chain, the chain, the contact as lines of text, and the signature. A reader skips the lines that it does not
 * know.
 */
public record VerifiedContact(LabChain lab, ContactVersion version, LabContact contact, SignedContact signed) {
    private static final String PURPOSE = "contact";
    private static final int HEADER_BYTES = 2 * Long.BYTES + Integer.BYTES;
    private static final String ADDRESSES = "addresses";
    private static final String RELAY = "relay";
    private static final String RELAYS_FOR_OTHERS = "relays-for-others";

    public static VerifiedContact sign(LabAuthority authority, ContactVersion version, LabContact contact) {
        byte[] chain = Certificates.der(authority.lab().certificates());
        byte[] body = format(contact).getBytes(UTF_8);
        ByteBuffer bytes = ByteBuffer.allocate(HEADER_BYTES + chain.length + body.length + Signatures.BYTES)
                .putLong(version.epoch())
                .putLong(version.counter())
                .putInt(chain.length)
                .put(chain)
                .put(body);
        bytes.put(Signatures.sign(authority.privateKey(), PURPOSE, Arrays.copyOf(bytes.array(), bytes.position())));
        return new VerifiedContact(authority.lab(), version, contact, new SignedContact(new Bytes(bytes.array())));
    }

    /**
     * Checks that a lab of the grid with that founder signed it, or throws {@link IllegalArgumentException}. The caller
     * checks which lab that is, and that the version is later than the one that it has.
     */
    public static VerifiedContact verify(SignedContact signed, LabId founder) {
        byte[] bytes = signed.bytes().array();
        int end = bytes.length - Signatures.BYTES;
        Require.that(end >= HEADER_BYTES, "it is cut short");
        ByteBuffer header = ByteBuffer.wrap(bytes);
        var version = new ContactVersion(header.getLong(), header.getLong());
        int chainBytes = header.getInt();
        Require.that(chainBytes >= 0 && chainBytes <= end - HEADER_BYTES, "it is cut short");
        int body = HEADER_BYTES + chainBytes;
        var lab = new LabChain(Certificates.parse(Arrays.copyOfRange(bytes, HEADER_BYTES, body)));
        Require.that(lab.founder().equals(founder), "it is from a lab of another grid");
        Require.that(
                Signatures.isValid(
                        Arrays.copyOfRange(bytes, end, bytes.length), lab.key(), PURPOSE, Arrays.copyOf(bytes, end)),
                "its signature does not match");
        return new VerifiedContact(lab, version, parse(new String(bytes, body, end - body, UTF_8)), signed);
    }

    private static String format(LabContact contact) {
        List<String> lines = new ArrayList<>(List.of(ADDRESSES + " " + format(contact.addresses())));
        contact.relays().forEach(relay -> lines.add(RELAY + " " + relay.lab() + " " + format(relay.addresses())));
        if (contact.relaysForOthers()) {
            lines.add(RELAYS_FOR_OTHERS);
        }
        return String.join("\n", lines);
    }

    private static String format(List<Address> addresses) {
        return addresses.stream().map(Address::toString).collect(Collectors.joining(" "));
    }

    private static LabContact parse(String text) {
        List<Address> addresses = List.of();
        List<LabContact.Relay> relays = new ArrayList<>();
        boolean relaysForOthers = false;
        for (String line : text.lines().toList()) {
            List<String> words = List.of(line.split(" ", -1));
            if (words.get(0).equals(ADDRESSES)) {
                addresses = addresses(words, 1);
            } else if (words.get(0).equals(RELAY) && words.size() > 1) {
                relays.add(new LabContact.Relay(new LabId(words.get(1)), addresses(words, 2)));
            } else if (words.get(0).equals(RELAYS_FOR_OTHERS)) {
                relaysForOthers = true;
            }
        }
        return new LabContact(addresses, relays, relaysForOthers);
    }

    private static List<Address> addresses(List<String> words, int from) {
        return words.stream().skip(from).map(Address::parse).toList();
    }
}

package org.favorgrid.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.security.KeyPair;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.zip.CRC32;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;

/** A token that lets its holder enrol. It names the peer and its lab, so that neither side trusts a stranger. */
public final class Invitation {
    private static final String PREFIX = "favor-";

    /** A token with one address and no relay. */
    private static final byte PLAIN_FORMAT = 1;

    /** The same, followed by the other addresses and the relays. */
    private static final byte LONG_FORMAT = 2;

    private static final int LAB_BYTES = 16;
    private static final int SEED_BYTES = 32;
    /** Room for the most addresses and relays that a contact can have, with the longest names. */
    private static final int MAX_BYTES = 16 * 1024;

    private static final SecureRandom RANDOM = new SecureRandom();

    private final Role role;
    private final LabContact contact;
    private final LabId lab;
    private final byte[] seed;

    private Invitation(Role role, LabContact contact, LabId lab, byte[] seed) {
        this.role = role;
        this.contact = contact;
        this.lab = lab;
        this.seed = seed;
    }

    public static Invitation create(Role role, Address address, LabId lab) {
        return create(role, LabContact.at(address), lab);
    }

    public static Invitation create(Role role, LabContact contact, LabId lab) {
        byte[] seed = new byte[SEED_BYTES];
        RANDOM.nextBytes(seed);
        return new Invitation(role, contact, lab, seed);
    }

    /** Reads a token, whatever white space pasting put into it. */
    public static Invitation parse(String pasted) {
        String token = pasted.replaceAll("[\\s\\p{Z}\\p{Cf}]", "");
        for (Role role : Role.values()) {
            String prefix = prefix(role);
            if (token.startsWith(prefix)) {
                return parse(role, token.substring(prefix.length()));
            }
            if (!token.isEmpty() && prefix.startsWith(token)) {
                throw cutShort();
            }
        }
        throw new FavorException("That is not an invitation. One starts with favor-lab-, favor-worker- or favor-user-,"
                + " and comes from 'favor peer invite'.");
    }

    public String token() {
        byte[] host = address().host().getBytes(UTF_8);
        List<Address> others = contact.addresses().stream().skip(1).toList();
        boolean plain = others.isEmpty() && contact.relays().isEmpty();
        ByteBuffer bytes = ByteBuffer.allocate(MAX_BYTES)
                .put(plain ? PLAIN_FORMAT : LONG_FORMAT)
                .put((byte) host.length)
                .put(HexFormat.of().parseHex(lab.hex()))
                .put(seed)
                .putShort((short) address().port())
                .put(host);
        if (!plain) {
            putAddresses(bytes, others);
            bytes.put((byte) contact.relays().size());
            for (LabContact.Relay relay : contact.relays()) {
                putAddresses(bytes.put(HexFormat.of().parseHex(relay.lab().hex())), relay.addresses());
            }
        }
        var checksum = new CRC32();
        checksum.update(prefix(role).getBytes(UTF_8));
        checksum.update(bytes.duplicate().flip());
        bytes.putInt((int) checksum.getValue());
        byte[] whole = Arrays.copyOf(bytes.array(), bytes.position());
        return prefix(role) + Base64.getUrlEncoder().withoutPadding().encodeToString(whole);
    }

    public Role role() {
        return role;
    }

    /** Returns the first of the inviting peer's addresses. */
    public Address address() {
        return contact.addresses().get(0);
    }

    /** Returns how the inviting peer could be reached when it made the invitation. */
    public LabContact contact() {
        return contact;
    }

    public LabId lab() {
        return lab;
    }

    /** Names the invitation without giving its secret away. */
    public String id() {
        return KeyPairs.fingerprint(keyPair().getPublic());
    }

    KeyPair keyPair() {
        return Signatures.keyPair(seed);
    }

    @Override
    public String toString() {
        return "an invitation for a " + word(role) + " to " + address();
    }

    private static Invitation parse(Role role, String text) {
        try {
            // A lone last character is not Base64, and is what a cut often leaves.
            String usable = text.length() % 4 == 1 ? text.substring(0, text.length() - 1) : text;
            ByteBuffer bytes = ByteBuffer.wrap(Base64.getUrlDecoder().decode(usable));
            byte format = bytes.get();
            if (format != PLAIN_FORMAT && format != LONG_FORMAT) {
                throw new FavorException(
                        "The invitation is damaged, or comes from a newer FavorGrid. Copy it again, or upgrade.");
            }
            int hostBytes = Byte.toUnsignedInt(bytes.get());
            LabId lab = takeLab(bytes);
            byte[] seed = take(bytes, SEED_BYTES);
            int port = Short.toUnsignedInt(bytes.getShort());
            String host = new String(take(bytes, hostBytes), UTF_8);
            var addresses = new ArrayList<>(List.of(new Address(host, port)));
            var relays = new ArrayList<LabContact.Relay>();
            if (format == LONG_FORMAT) {
                addresses.addAll(takeAddresses(bytes));
                for (int left = bytes.get(); left > 0; left--) {
                    relays.add(new LabContact.Relay(takeLab(bytes), takeAddresses(bytes)));
                }
            }
            if (bytes.remaining() < Integer.BYTES) {
                throw cutShort();
            }
            var invitation = new Invitation(role, new LabContact(addresses, relays, false), lab, seed);
            Require.that(invitation.token().equals(prefix(role) + text), "the checksum differs");
            return invitation;
        } catch (BufferUnderflowException e) {
            throw cutShort();
        } catch (IllegalArgumentException e) {
            throw new FavorException("The invitation is damaged. Copy it again, with nothing added or changed.", e);
        }
    }

    private static void putAddresses(ByteBuffer bytes, List<Address> addresses) {
        bytes.put((byte) addresses.size());
        for (Address address : addresses) {
            byte[] host = address.host().getBytes(UTF_8);
            bytes.put((byte) host.length).put(host).putShort((short) address.port());
        }
    }

    private static List<Address> takeAddresses(ByteBuffer bytes) {
        var addresses = new ArrayList<Address>();
        for (int left = bytes.get(); left > 0; left--) {
            String host = new String(take(bytes, Byte.toUnsignedInt(bytes.get())), UTF_8);
            addresses.add(new Address(host, Short.toUnsignedInt(bytes.getShort())));
        }
        return addresses;
    }

    private static LabId takeLab(ByteBuffer bytes) {
        return new LabId(HexFormat.of().formatHex(take(bytes, LAB_BYTES)));
    }

    private static byte[] take(ByteBuffer bytes, int count) {
        byte[] taken = new byte[count];
        bytes.get(taken);
        return taken;
    }

    private static FavorException cutShort() {
        return new FavorException(
                "The invitation was cut short. Copy all of it: it may have wrapped over several lines.");
    }

    private static String prefix(Role role) {
        return PREFIX + word(role) + "-";
    }

    private static String word(Role role) {
        return role == Role.PEER ? "lab" : role.name().toLowerCase(Locale.ROOT);
    }

    /** Refuses an invitation for another role, and names the command that takes it. */
    public static Invitation parse(String text, Role expected) {
        Invitation invitation = parse(text);
        if (invitation.role() != expected) {
            String use = switch (invitation.role()) {
                case PEER -> "favor peer init NAME --listen HOST:PORT --join INVITATION";
                case WORKER -> "favor worker --join INVITATION";
                case USER -> "favor join INVITATION";
            };
            throw new FavorException(
                    "this invitation is for a %s: use it with `%s`, or ask for one from `favor peer invite %s NAME`."
                            .formatted(invitation.role().word(), use, expected.word()));
        }
        return invitation;
    }
}

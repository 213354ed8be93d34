package org.favorgrid.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.security.KeyPair;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.zip.CRC32;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;

/** A token that lets its holder enrol. It names the peer and its lab, so that neither side trusts a stranger. */
public final class Invitation {
    private static final String PREFIX = "favor-";
    private static final byte FORMAT = 1;
    private static final int LAB_BYTES = 16;
    private static final int SEED_BYTES = 32;
    /** Format, host length, lab, seed, port and checksum: all but the host. */
    private static final int FIXED_BYTES = 2 + LAB_BYTES + SEED_BYTES + Short.BYTES + Integer.BYTES;

    private static final SecureRandom RANDOM = new SecureRandom();

    private final Role role;
    private final Address address;
    private final LabId lab;
    private final byte[] seed;

    private Invitation(Role role, Address address, LabId lab, byte[] seed) {
        this.role = role;
        this.address = address;
        this.lab = lab;
        this.seed = seed;
    }

    public static Invitation create(Role role, Address address, LabId lab) {
        byte[] seed = new byte[SEED_BYTES];
        RANDOM.nextBytes(seed);
        return new Invitation(role, address, lab, seed);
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
        byte[] host = address.host().getBytes(UTF_8);
        ByteBuffer bytes = ByteBuffer.allocate(FIXED_BYTES + host.length)
                .put(FORMAT)
                .put((byte) host.length)
                .put(HexFormat.of().parseHex(lab.hex()))
                .put(seed)
                .putShort((short) address.port())
                .put(host);
        var checksum = new CRC32();
        checksum.update(prefix(role).getBytes(UTF_8));
        checksum.update(bytes.duplicate().flip());
        byte[] whole = bytes.putInt((int) checksum.getValue()).array();
        return prefix(role) + Base64.getUrlEncoder().withoutPadding().encodeToString(whole);
    }

    public Role role() {
        return role;
    }

    public Address address() {
        return address;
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
        return "an invitation for a " + word(role) + " to " + address;
    }

    private static Invitation parse(Role role, String text) {
        try {
            // A lone last character is not Base64, and is what a cut often leaves.
            String usable = text.length() % 4 == 1 ? text.substring(0, text.length() - 1) : text;
            ByteBuffer bytes = ByteBuffer.wrap(Base64.getUrlDecoder().decode(usable));
            if (bytes.get() != FORMAT) {
                throw new FavorException(
                        "The invitation is damaged, or comes from a newer FavorGrid. Copy it again, or upgrade.");
            }
            int hostBytes = Byte.toUnsignedInt(bytes.get());
            var lab = new LabId(HexFormat.of().formatHex(take(bytes, LAB_BYTES)));
            byte[] seed = take(bytes, SEED_BYTES);
            int port = Short.toUnsignedInt(bytes.getShort());
            String host = new String(take(bytes, hostBytes), UTF_8);
            if (bytes.remaining() < Integer.BYTES) {
                throw cutShort();
            }
            var invitation = new Invitation(role, new Address(host, port), lab, seed);
            Require.that(invitation.token().equals(prefix(role) + text), "the checksum differs");
            return invitation;
        } catch (BufferUnderflowException e) {
            throw cutShort();
        } catch (IllegalArgumentException e) {
            throw new FavorException("The invitation is damaged. Copy it again, with nothing added or changed.", e);
        }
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

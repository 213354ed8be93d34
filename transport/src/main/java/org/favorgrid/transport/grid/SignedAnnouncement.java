package org.favorgrid.transport.grid;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.PublicKey;
import org.favorgrid.base.Require;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Signatures;
import org.favorgrid.protocol.Bytes;

/**
 * A peer's announcement with its signature. JGroups lets any member claim any source, so only the signature says who
 * sent it. This layout is not Kryo's and must never change, so that labs with different protocol numbers can tell each
 * other so.
 *
 * @param epoch counts the sender's starts, since its clock may be set back
 * @param counter rises within an epoch
 */
record SignedAnnouncement(int protocol, long epoch, long counter, Bytes chain, Bytes body, Bytes signature) {
    static final int MAX_BYTES = 56 * 1024;

    private static final String PURPOSE = "presence";
    private static final int FIXED_BYTES = 3 * Integer.BYTES + 2 * Long.BYTES;

    /**
     * Signs an announcement. The source is the sender's JGroups address, which is signed too but travels separately.
     */
    static SignedAnnouncement seal(
            Credentials sender, String source, int protocol, long epoch, long counter, byte[] body) {
        var chain = new Bytes(sender.chain().encoded());
        var unsigned = new SignedAnnouncement(protocol, epoch, counter, chain, new Bytes(body), new Bytes(new byte[0]));
        byte[] signature = Signatures.sign(sender, PURPOSE, unsigned.signedPart(source));
        return new SignedAnnouncement(protocol, epoch, counter, chain, unsigned.body, new Bytes(signature));
    }

    static SignedAnnouncement parse(ByteBuffer bytes) {
        Require.that(
                bytes.remaining() >= FIXED_BYTES && bytes.remaining() <= MAX_BYTES,
                "an envelope has an impossible size");
        int protocol = bytes.getInt();
        long epoch = bytes.getLong();
        long counter = bytes.getLong();
        int chainBytes = bytes.getInt();
        int bodyBytes = bytes.getInt();
        Require.that(
                chainBytes >= 0
                        && bodyBytes >= 0
                        && (long) chainBytes + bodyBytes + Signatures.BYTES == bytes.remaining(),
                "an envelope's lengths do not add up");
        return new SignedAnnouncement(
                protocol,
                epoch,
                counter,
                take(bytes, chainBytes),
                take(bytes, bodyBytes),
                take(bytes, Signatures.BYTES));
    }

    byte[] encode() {
        return layOut(signature.array());
    }

    boolean isSignedBy(PublicKey key, String source) {
        return Signatures.isValid(signature.array(), key, PURPOSE, signedPart(source));
    }

    private byte[] signedPart(String source) {
        return layOut(source.getBytes(UTF_8));
    }

    private byte[] layOut(byte[] tail) {
        return ByteBuffer.allocate(FIXED_BYTES + chain.array().length + body.array().length + tail.length)
                .putInt(protocol)
                .putLong(epoch)
                .putLong(counter)
                .putInt(chain.array().length)
                .putInt(body.array().length)
                .put(chain.array())
                .put(body.array())
                .put(tail)
                .array();
    }

    private static Bytes take(ByteBuffer bytes, int count) {
        byte[] taken = new byte[count];
        bytes.get(taken);
        return new Bytes(taken);
    }
}

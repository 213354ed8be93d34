package org.favorgrid.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.ContactVersion;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.SignedContact;
import org.favorgrid.protocol.WorkerSummary;

/**
 * A lab's contact, with the proof that the lab stated it. It is signed with the lab's own key, so it never expires, and
 * is only ever replaced by a later version.
 *
 * <p>The signed bytes are stored and passed on unchanged, so their layout is fixed: the epoch, the counter, the length
 * of the chain, the chain, the {@link ContactText}, and the signature.
 */
public record VerifiedContact(
        LabChain lab, ContactVersion version, LabContact contact, WorkerSummary workers, SignedContact signed) {
    private static final String PURPOSE = "contact";
    private static final int HEADER_BYTES = 2 * Long.BYTES + Integer.BYTES;

    public static VerifiedContact sign(LabAuthority authority, ContactVersion version, LabContact contact) {
        return sign(authority, version, contact, WorkerSummary.NONE);
    }

    public static VerifiedContact sign(
            LabAuthority authority, ContactVersion version, LabContact contact, WorkerSummary workers) {
        byte[] chain = Certificates.der(authority.lab().certificates());
        byte[] body = ContactText.format(contact, workers).getBytes(UTF_8);
        ByteBuffer bytes = ByteBuffer.allocate(HEADER_BYTES + chain.length + body.length + Signatures.BYTES)
                .putLong(version.epoch())
                .putLong(version.counter())
                .putInt(chain.length)
                .put(chain)
                .put(body);
        bytes.put(Signatures.sign(authority.privateKey(), PURPOSE, Arrays.copyOf(bytes.array(), bytes.position())));
        return new VerifiedContact(
                authority.lab(), version, contact, workers, new SignedContact(new Bytes(bytes.array())));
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
        String text = new String(bytes, body, end - body, UTF_8);
        return new VerifiedContact(lab, version, ContactText.contact(text), ContactText.workers(text), signed);
    }
}

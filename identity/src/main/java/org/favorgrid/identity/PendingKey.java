package org.favorgrid.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.PublicKey;
import java.util.Base64;
import java.util.Map;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;

/**
 * The key of a member or lab that is enrolling, and has no certificate yet. It is saved before the peer hears of it, so
 * that a second try after a crash presents the same key and does not count as a second use of the invitation.
 */
public final class PendingKey {
    private static final String KIND = "pending key";
    private static final String PURPOSE = "enrolment";

    private final KeyPair keys;
    private final Invitation invitation;
    private final Path target;

    private PendingKey(KeyPair keys, Invitation invitation, Path target) {
        this.keys = keys;
        this.invitation = invitation;
        this.target = target;
    }

    public static PendingKey forMember(Invitation invitation, Path credentialsFile) {
        try {
            Credentials old = Credentials.load(credentialsFile);
            if (old.lab().id().equals(invitation.lab())) {
                return new PendingKey(new KeyPair(old.chain().key(), old.privateKey()), invitation, credentialsFile);
            }
        } catch (FavorException e) {
            // Joining is the remedy for missing or damaged credentials.
        }
        return beside(credentialsFile, invitation);
    }

    public static PendingKey forLab(Invitation invitation, Path authorityFile) {
        if (!Files.exists(authorityFile)) {
            return beside(authorityFile, invitation);
        }
        LabAuthority old = LabAuthority.load(authorityFile);
        // Unlike a member's key, a lab's cannot be replaced: its members and its standing hang on it.
        if (!isInvitedBy(old.lab(), invitation)) {
            throw new FavorException(authorityFile + " already holds the key of lab "
                    + old.lab().name() + ". Use another folder for the new lab, or move that file away.");
        }
        return new PendingKey(new KeyPair(old.lab().key(), old.privateKey()), invitation, authorityFile);
    }

    /** Whether the applicant holds the key it presents, and so is not claiming another member's. */
    public static boolean isProven(PublicKey key, String invitationId, byte[] proof) {
        return Signatures.isValid(proof, key, PURPOSE, invitationId.getBytes(UTF_8));
    }

    public PublicKey publicKey() {
        return keys.getPublic();
    }

    public byte[] proof() {
        return Signatures.sign(keys.getPrivate(), PURPOSE, invitation.id().getBytes(UTF_8));
    }

    /** Checks the peer's answer, and saves it with the key. */
    public Credentials becomeMember(String chainPem) {
        MemberChain chain = MemberChain.fromPem(chainPem);
        Require.that(
                chain.key().equals(publicKey())
                        && chain.lab().id().equals(invitation.lab())
                        && chain.identity().role() == invitation.role(),
                "the certificate is not the one asked for");
        var credentials =
                new Credentials(keys.getPrivate(), chain, invitation.contact().addresses());
        credentials.save(target);
        discard();
        return credentials;
    }

    /** Checks the peer's answer, and saves it with the key. */
    public LabAuthority becomeLab(String chainPem) {
        LabChain lab = LabChain.fromPem(chainPem);
        Require.that(
                lab.key().equals(publicKey()) && isInvitedBy(lab, invitation),
                "the certificate is not the one asked for");
        var authority = new LabAuthority(keys.getPrivate(), lab);
        authority.save(target);
        discard();
        return authority;
    }

    private static boolean isInvitedBy(LabChain lab, Invitation invitation) {
        return lab.inviters().indexOf(invitation.lab()) == 0;
    }

    private static PendingKey beside(Path target, Invitation invitation) {
        Path file = fileBeside(target);
        if (Files.exists(file)) {
            KeyPair kept = KeyFile.read(
                    file,
                    KIND,
                    "Delete it and try again.",
                    content -> new KeyPair(
                            KeyPairs.publicKey(Base64.getDecoder().decode(content.text("public"))),
                            content.privateKey()));
            return new PendingKey(kept, invitation, target);
        }
        KeyPair keys = KeyPairs.generate();
        KeyFile.write(
                file,
                KIND,
                keys.getPrivate(),
                Map.of(
                        "public",
                        Base64.getEncoder().encodeToString(keys.getPublic().getEncoded())));
        return new PendingKey(keys, invitation, target);
    }

    private static Path fileBeside(Path target) {
        return target.resolveSibling(target.getFileName() + ".pending");
    }

    private void discard() {
        try {
            Files.deleteIfExists(fileBeside(target));
        } catch (IOException e) {
            // Harmless: only its owner can read it, and the saved file comes first from now on.
        }
    }
}

package org.favorgrid.identity;

import java.nio.file.Path;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Role;

/** A lab's certificate authority. Its key certifies the lab's members and admits other labs. */
public final class LabAuthority {
    private static final String KIND = "lab authority";

    private final PrivateKey key;
    private final LabChain lab;

    LabAuthority(PrivateKey key, LabChain lab) {
        this.key = key;
        this.lab = lab;
    }

    /** Starts a new grid, with this lab as its founder. */
    public static LabAuthority found(String name) {
        KeyPair keys = KeyPairs.generate();
        return new LabAuthority(keys.getPrivate(), new LabChain(List.of(CertificateBuilder.founder(name, keys))));
    }

    public static LabAuthority load(Path file) {
        return KeyFile.read(
                file,
                KIND,
                "Restore it from a backup, or set up a new lab with 'favor peer init'.",
                content -> new LabAuthority(content.privateKey(), LabChain.fromPem(content.text("chain"))));
    }

    public void save(Path file) {
        KeyFile.write(file, KIND, key, Map.of("chain", lab.pem()));
    }

    public LabChain lab() {
        return lab;
    }

    /** Credentials with a new key, for someone on the peer's own machine. */
    public Credentials issue(Role role, String name, Address peer) {
        return issue(role, name, peer, Instant.now());
    }

    /** Issues credentials as if it were the given time. */
    public Credentials issue(Role role, String name, Address peer, Instant time) {
        KeyPair keys = KeyPairs.generate();
        return new Credentials(
                keys.getPrivate(), new MemberChain(memberChain(role, name, keys.getPublic(), time)), List.of(peer));
    }

    /** Certifies the same key for a year from now. */
    public Credentials renew(Credentials old) {
        Identity who = old.identity();
        return old.withChain(certify(who.role(), who.name(), old.chain().key()));
    }

    /** Makes the key's holder a member of this lab, and returns its chain as PEM. */
    public String certify(Role role, String name, PublicKey memberKey) {
        return CertificateBuilder.pem(memberChain(role, name, memberKey, Instant.now()));
    }

    /** Makes the key's holder a lab of this grid, and returns its chain as PEM. */
    public String admit(String labName, PublicKey labKey) {
        if (lab.certificates().size() >= LabChain.DEPTH) {
            throw new FavorException("Lab " + lab.name() + " ends a chain of " + LabChain.DEPTH
                    + " admissions, which is the limit. Ask a lab nearer the founder for an invitation.");
        }
        return new LabChain(lab.below(CertificateBuilder.admission(labName, labKey, lab, key))).pem();
    }

    PrivateKey privateKey() {
        return key;
    }

    private List<X509Certificate> memberChain(Role role, String name, PublicKey memberKey, Instant time) {
        return lab.below(CertificateBuilder.member(role, name, memberKey, time, lab, key));
    }
}

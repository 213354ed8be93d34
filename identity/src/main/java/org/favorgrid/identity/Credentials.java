package org.favorgrid.identity;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.PrivateKey;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.LabId;

/** The private key, certificate chain and peer addresses with which a peer, worker or user connects. */
public final class Credentials {
    private static final String KIND = "credentials";

    private final PrivateKey key;
    private final MemberChain chain;
    private final List<Address> addresses;

    Credentials(PrivateKey key, MemberChain chain, List<Address> addresses) {
        Require.that(!addresses.isEmpty(), "the peer has no address");
        this.key = key;
        this.chain = chain;
        this.addresses = List.copyOf(addresses);
    }

    public static Credentials load(Path file) {
        return KeyFile.read(
                file,
                KIND,
                "Ask your lab's operator for an invitation, and join with it.",
                content -> new Credentials(
                        content.privateKey(),
                        MemberChain.fromPem(content.text("chain")),
                        Stream.of(content.text("addresses", content.text("peer"))
                                        .split(" "))
                                .map(Address::parse)
                                .toList()));
    }

    public void save(Path file) {
        KeyFile.write(
                file,
                KIND,
                key,
                Map.of(
                        "chain",
                        CertificateBuilder.pem(chain.certificates()),
                        "peer",
                        peer().toString(),
                        "addresses",
                        addresses.stream().map(Address::toString).collect(Collectors.joining(" "))));
    }

    public Identity identity() {
        return chain.identity();
    }

    public LabChain lab() {
        return chain.lab();
    }

    public MemberChain chain() {
        return chain;
    }

    /** Returns the first of the peer's addresses. */
    public Address peer() {
        return addresses.get(0);
    }

    /** Returns the addresses at which the peer may be found, best first. */
    public List<Address> addresses() {
        return addresses;
    }

    public Credentials withAddresses(List<Address> others) {
        return new Credentials(key, chain, others);
    }

    public Credentials withPeer(Address address) {
        return withAddresses(List.of(address));
    }

    /** The same key under a fresh chain, which must be for that key and the same identity. */
    public Credentials withChain(String pem) {
        MemberChain fresh = MemberChain.fromPem(pem);
        Require.that(
                fresh.key().equals(chain.key()) && fresh.identity().equals(identity()),
                "the certificate is someone else's");
        return new Credentials(key, fresh, addresses);
    }

    public String keyFingerprint() {
        return chain.keyFingerprint();
    }

    /** Whether the certificate is past half its life. */
    public boolean dueForRenewal(Instant now) {
        Duration life = Duration.between(chain.validFrom(), chain.validUntil());
        return now.isAfter(chain.validFrom().plus(life.dividedBy(2)));
    }

    PrivateKey privateKey() {
        return key;
    }

    @Override
    public String toString() {
        return "credentials of " + identity();
    }

    /**
     * Keeps a copy of a key file that is about to be replaced, unless the key is of the given lab. No key is ever
     * deleted.
     */
    public static void setAside(Path keyFile, Optional<LabId> unlessOf) throws IOException {
        if (Files.exists(keyFile)) {
            LabChain lab = load(keyFile).lab();
            if (!unlessOf.equals(Optional.of(lab.id()))) {
                Files.copy(
                        keyFile,
                        keyFile.resolveSibling(keyFile.getFileName() + "." + lab.id()),
                        StandardCopyOption.REPLACE_EXISTING,
                        StandardCopyOption.COPY_ATTRIBUTES);
            }
        }
    }
}

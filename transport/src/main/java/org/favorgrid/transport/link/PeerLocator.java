package org.favorgrid.transport.link;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.LabChain;
import org.favorgrid.identity.VerifiedContact;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.AddressUpdate;
import org.favorgrid.transport.tunnel.Futures;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds a worker's or user's own peer, wherever it has moved. It tries the addresses that the peer last announced and those in the key file.
 * If none answers, it asks other labs for the peer's signed contact. A wrong address does no harm, since the peer must prove who it is.
 *
 * <p>What it learns is kept in a file beside the key, which all processes with that key share, and which is safe to delete.
 */
public final class PeerLocator {
    private static final Logger LOG = LoggerFactory.getLogger(PeerLocator.class);

    /** Other labs are asked less often the longer the peer is away. */
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);

    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

    /** How long a caller waits for them if this is its only try, and if it will try again. */
    private static final Duration ONLY_WAIT = Duration.ofSeconds(30);

    private static final Duration REPEATED_WAIT = Duration.ofSeconds(5);

    private final LabChain lab;
    private final List<Address> given;
    private final Path file;
    private long pauseNanos = FIRST_PAUSE.toNanos();
    private long nextSearch = System.nanoTime();

    public PeerLocator(Credentials credentials, Path keyFile) {
        lab = credentials.lab();
        given = credentials.addresses();
        file = fileOf(keyFile, lab);
    }

    /** Named after the lab too, so that a key of another lab starts afresh. */
    public static Path fileOf(Path keyFile, LabChain lab) {
        return keyFile.resolveSibling("addresses-" + lab.id().hex());
    }

    /** Returns where the peer may be, best first. */
    public List<Address> addresses() {
        return Stream.concat(load().addresses().stream(), given.stream())
                .distinct()
                .toList();
    }

    /** Has every process with this key try the address first, from its next dial on. */
    public void prefer(Address address) {
        learn(List.of(address));
    }

    /** Completes with a way to the peer. */
    public CompletableFuture<PeerEndpoint> reach(PeerClient client) {
        return reach(client, ONLY_WAIT);
    }

    /** The same for a caller that keeps trying, and must not miss the peer's return. A late answer serves its next try. */
    CompletableFuture<PeerEndpoint> reachBriefly(PeerClient client) {
        return reach(client, REPEATED_WAIT);
    }

    private CompletableFuture<PeerEndpoint> reach(PeerClient client, Duration wait) {
        return find(client, wait).thenApply(peer -> peer.onAddresses(update -> heard(peer, update)));
    }

    private CompletableFuture<PeerEndpoint> find(PeerClient client, Duration wait) {
        List<Address> tried = addresses();
        List<AddressUpdate.OtherLab> others = load().otherLabs();
        if (others.isEmpty()) {
            return client.reach(lab.id(), tried);
        }
        return client.race(lab.id(), tried)
                .exceptionallyCompose(failure -> search(client, others, tried, wait)
                        .thenCompose(ignored -> {
                            List<Address> found = addresses().stream()
                                    .filter(address -> !tried.contains(address))
                                    .toList();
                            return found.isEmpty()
                                    ? CompletableFuture.failedFuture(failure)
                                    : client.race(lab.id(), found);
                        }));
    }

    /** The peer has said where it is. The address at which it said so stays first, since that one works from here. */
    private synchronized void heard(PeerEndpoint peer, AddressUpdate update) {
        pauseNanos = FIRST_PAUSE.toNanos();
        nextSearch = System.nanoTime();
        save(update.withFirst(List.of(peer.route().address())));
    }

    /** Completes when a lab has named a new address, all have answered, or the time is up. */
    private synchronized CompletableFuture<Boolean> search(
            PeerClient client, List<AddressUpdate.OtherLab> others, List<Address> tried, Duration wait) {
        long now = System.nanoTime();
        if (now - nextSearch < 0) {
            return CompletableFuture.completedFuture(false);
        }
        nextSearch = now + pauseNanos;
        pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE.toNanos());

        var over = new CompletableFuture<Boolean>();
        CompletableFuture<?>[] answers = others.stream()
                .map(other -> client.reach(other.lab(), other.addresses())
                        .thenCompose(PeerEndpoint::ownLabsContact)
                        .thenAccept(signed -> Optional.of(VerifiedContact.verify(signed, lab.founder()))
                                .filter(contact -> contact.lab().id().equals(lab.id()))
                                .map(contact -> contact.contact().addresses())
                                .filter(addresses -> !tried.containsAll(addresses))
                                .ifPresent(addresses -> {
                                    learn(addresses);
                                    over.complete(true);
                                })))
                .toArray(CompletableFuture<?>[]::new);
        Futures.when(CompletableFuture.allOf(answers), (nothing, failure) -> over.complete(false));
        return over.completeOnTimeout(false, wait.toMillis(), TimeUnit.MILLISECONDS);
    }

    private synchronized void learn(List<Address> addresses) {
        save(load().withFirst(addresses));
    }

    private AddressUpdate load() {
        try {
            return Files.isRegularFile(file)
                    ? AddressUpdate.parse(Files.readString(file).strip())
                    : AddressUpdate.NONE;
        } catch (IOException | IllegalArgumentException e) {
            LOG.debug("{} is ignored until the peer is heard again", file, e);
            return AddressUpdate.NONE;
        }
    }

    private void save(AddressUpdate update) {
        if (update.equals(load())) {
            return;
        }
        try {
            Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), ".addresses", ".tmp");
            try {
                Files.move(Files.writeString(draft, update.text() + "\n"), file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            LOG.debug("The peer's addresses could not be saved in {}", file, e);
        }
    }
}

package org.favorgrid.transport.link;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.favorgrid.identity.Credentials;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabId;

/** Asks a peer whether it would let us in. It opens no link, which would displace a running one with the same key. */
public final class AdmissionProbe {
    /**
     * A peer's yes.
     *
     * @param ahead how far our clock is ahead of the peer's, to a second
     */
    public record Answer(Route route, Duration ahead) {}

    private AdmissionProbe() {}

    /** Returns how far our clock is ahead of the peer's, to a second. Throws {@link RefusedException} if it said no. */
    public static Duration say(Credentials credentials, Address address, LabId expected) throws IOException {
        return ask(PeerClient.of(credentials).reach(expected, List.of(address))).ahead();
    }

    /** Asks the peer that a {@link PeerClient} finds. Throws {@link RefusedException} if it said no. */
    public static Answer ask(CompletableFuture<PeerEndpoint> found) throws IOException {
        PeerEndpoint peer = LinkThreads.waitForPeer(found);
        HttpResponse<?> response = LinkThreads.waitForPeer(peer.hello());
        if (response.statusCode() != HttpPaths.OK) {
            throw HttpPaths.failure(response.statusCode(), response.headers());
        }
        try {
            String date = response.headers().firstValue("Date").orElse("");
            return new Answer(
                    peer.route(),
                    Duration.between(
                            ZonedDateTime.parse(date, DateTimeFormatter.RFC_1123_DATE_TIME)
                                    .toInstant(),
                            Instant.now()));
        } catch (DateTimeParseException e) {
            throw new IOException("what listens at " + peer.route().address() + " does not answer like a peer", e);
        }
    }
}

package org.favorgrid.transport.link;

import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.concurrent.TimeUnit;
import org.favorgrid.identity.Credentials;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabId;

/** Asks a peer whether it would let us in. It opens no link, which would displace a running one with the same key. */
public final class AdmissionProbe {
    private static final Duration ANSWER_WAIT = Duration.ofSeconds(10);

    private AdmissionProbe() {}

    /** Returns how far our clock is ahead of the peer's, to a second. Throws {@link RefusedException} if it said no. */
    public static Duration say(Credentials credentials, Address address, LabId expected) throws IOException {
        var client = PeerClient.of(credentials, address, expected);
        HttpRequest request =
                PeerClient.request(client.resolve(), HttpPaths.HELLO).build();
        HttpResponse<?> response;
        try {
            response = LinkThreads.waitFor(client.http()
                    .sendAsync(request, HttpResponse.BodyHandlers.discarding())
                    .orTimeout(ANSWER_WAIT.toMillis(), TimeUnit.MILLISECONDS));
        } catch (IOException e) {
            throw client.explain(e);
        }
        if (response.statusCode() != HttpPaths.OK) {
            throw HttpPaths.failure(response.statusCode(), response.headers());
        }
        try {
            String date = response.headers().firstValue("Date").orElse("");
            return Duration.between(
                    ZonedDateTime.parse(date, DateTimeFormatter.RFC_1123_DATE_TIME)
                            .toInstant(),
                    Instant.now());
        } catch (DateTimeParseException e) {
            throw new IOException("what listens at " + address + " does not answer like a peer", e);
        }
    }
}

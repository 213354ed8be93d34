package org.favorgrid.transport.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.net.http.HttpHeaders;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.favorgrid.protocol.Protocol;

/**
 * The HTTP paths, headers and statuses that both sides use. The link path and the headers must never change, or two
 * versions could not tell each other that they differ.
 */
final class HttpPaths {
    /** The dialler picks the token, which tells apart the links of one certificate. */
    static final String LINK = "/links/{token}";

    static final String BLOB = LINK + "/blob";
    static final String WANT = LINK + "/wants/{id}";
    static final String OPERATION = "/operations/{name}";
    static final String JOIN = "/join";
    static final String RENEW = "/renew";
    static final String HELLO = "/hello";
    static final String CONTACT = "/contact";
    static final String RELAY_REGISTER = "/relay/register";
    static final String RELAY_CALL = "/relay/labs/{lab}";
    static final String RELAY_ANSWER = "/relay/tickets/{ticket}";
    static final String DIAL_BACK = "/relay/dial-back";

    /** The newest version that the dialler speaks. */
    static final String PROTOCOL_HEADER = "Favor-Protocol";

    static final String OLDEST_PROTOCOL_HEADER = "Favor-Oldest-Protocol";
    /** In a header, since the JDK drops the body of a refused upgrade. */
    static final String REASON_HEADER = "Favor-Reason";

    /** The id of the relay that the dialler came through, if it did. */
    static final String RELAY_HEADER = "Favor-Relay";

    /** The addresses that a lab wants to be dialled back at, and what came of that. */
    static final String ADDRESSES_HEADER = "Favor-Addresses";

    static final String OUTCOME_HEADER = "Favor-Outcome";

    /** The peer's {@code AddressUpdate}, with each answer to a user. */
    static final String UPDATE_HEADER = "Favor-Address-Update";

    static final String CONTACT_HEADER = "Favor-Contact";

    static final int OK = 200;
    /** The peer said no, and asking again will not help. */
    static final int REFUSED = 403;

    static final int UNAVAILABLE = 503;

    private HttpPaths() {}

    /** Adds the headers that say which versions this machine speaks. */
    static void stateVersions(BiConsumer<String, String> header) {
        header.accept(PROTOCOL_HEADER, Integer.toString(Protocol.VERSIONS.newest()));
        header.accept(OLDEST_PROTOCOL_HEADER, Integer.toString(Protocol.VERSIONS.oldest()));
    }

    static String of(String route, String token) {
        return route.replace("{token}", token);
    }

    static IOException failure(int status, HttpHeaders headers) {
        return failure(status, headers.firstValue(REASON_HEADER));
    }

    static IOException failure(int status, Optional<String> reasonHeader) {
        String reason =
                reasonHeader.map(HttpPaths::decodeReason).orElse("the peer answered with HTTP status " + status);
        return status == REFUSED ? new RefusedException(reason) : new IOException(reason);
    }

    static String encodeReason(String reason) {
        return URLEncoder.encode(ExceptionMessages.clean(reason), UTF_8);
    }

    private static String decodeReason(String header) {
        try {
            return ExceptionMessages.clean(URLDecoder.decode(header, UTF_8));
        } catch (IllegalArgumentException e) {
            return ExceptionMessages.clean(header);
        }
    }
}

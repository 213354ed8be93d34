package org.favorgrid.web.access;

import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.peer.lab.WebSettings;
import org.favorgrid.protocol.Address;

/**
 * Checks every request before it is routed. It keeps other sites from reading the pages, framing them or posting to
 * them.
 */
public final class RequestGuard {
    private static final String POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline';"
                    + " img-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

    /** Nobody can point these at another machine. */
    private static final Pattern FIXED = Pattern.compile("localhost|[0-9]{1,3}(\\.[0-9]{1,3}){3}|\\[[0-9a-f:.]+]");

    private final Set<String> names;
    private final String origin;

    public RequestGuard(WebSettings web, Address peer) {
        origin = web.url().toString();
        names = Stream.of(web.listen().host(), peer.host(), web.url().getHost())
                .filter(Objects::nonNull)
                .map(name -> name.toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
    }

    /** Whether a secret in this request has stayed off the network, or crossed it only in TLS. */
    public static boolean isPrivate(Context request) {
        String from = request.req().getRemoteAddr();
        boolean thisMachine =
                from.startsWith("127.") || from.equals(request.req().getLocalAddr());
        boolean relayed = Stream.of("Forwarded", "X-Forwarded-For", "X-Forwarded-Proto")
                .anyMatch(header -> request.header(header) != null);
        return request.req().isSecure() || (thisMachine && (!relayed || isHttps(request)));
    }

    static boolean isHttps(Context request) {
        return request.req().isSecure() || "https".equals(request.header("X-Forwarded-Proto"));
    }

    public void check(Context request) {
        request.header("Content-Security-Policy", POLICY)
                .header("X-Content-Type-Options", "nosniff")
                .header("Referrer-Policy", "strict-origin")
                .header("Cross-Origin-Resource-Policy", "same-origin")
                .header("Cache-Control", "no-store");
        String host = Objects.requireNonNullElse(request.header("Host"), "").toLowerCase(Locale.ROOT);
        String name = host.replaceFirst(":[0-9]+$", "");
        // Otherwise a site could point its own name at this address, and read the pages as its own.
        if (!names.contains(name) && !FIXED.matcher(name).matches()) {
            throw new HttpResponseException(
                    HttpStatus.MISDIRECTED_REQUEST.getCode(),
                    "These pages do not answer to that name. Use their IP address, or set web_url in peer.toml.\n");
        }
        String from = request.header("Origin");
        if (request.method().equals(HandlerType.POST)
                && from != null
                && !List.of(origin, "http://" + host, "https://" + host).contains(from)) {
            throw new ForbiddenResponse("That form came from another site, so nothing was changed.");
        }
    }
}

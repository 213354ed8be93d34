package org.favorgrid.peer.lab;

import java.net.URI;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Address;
import org.favorgrid.store.TomlTable;
import org.favorgrid.transport.link.Ports;

/**
 * The settings in peer.toml that say where the web pages are served.
 *
 * @param url the scheme, host and port by which browsers reach them
 */
public record WebSettings(Address listen, URI url, Optional<Tls> tls) {
    private static final String OFF = "off";

    /** Files in PEM. */
    public record Tls(Path certificate, Path key) {}

    private static final int PORT_BESIDE_PRIVILEGED = 7402;

    /** Loopback, two ports above the peer's. Beside a port such as 443, that would be another service's. */
    public static Optional<Address> usual(Address peer) {
        if (peer.port() < Ports.FIRST_UNPRIVILEGED) {
            return Optional.of(new Address("127.0.0.1", PORT_BESIDE_PRIVILEGED));
        }
        return peer.port() + 2 > Address.MAX_PORT
                ? Optional.empty()
                : Optional.of(new Address("127.0.0.1", peer.port() + 2));
    }

    /** Reads {@code HOST:PORT} or {@code off}. */
    public static Optional<Address> parse(String text, Address peer) {
        if (text.strip().equalsIgnoreCase(OFF)) {
            return Optional.empty();
        }
        Require.that(text.contains(":"), "write it as HOST:PORT, or as off");
        Address web = Address.parse(text.strip());
        Require.that(web.port() != peer.port(), "the peer itself uses port " + peer.port() + ", so choose another");
        return Optional.of(web);
    }

    static String spell(Optional<Address> web) {
        return web.map(Address::toString).orElse(OFF);
    }

    static Optional<WebSettings> read(TomlTable top, Path file, Address peer, Address advertise) {
        Optional<Path> certificate = top.parsed("web_certificate", file::resolveSibling);
        Optional<Path> key = top.parsed("web_key", file::resolveSibling);
        if (certificate.isPresent() != key.isPresent()) {
            throw top.problem(
                    key.isPresent() ? "web_key" : "web_certificate",
                    "is not enough for HTTPS. Give both web_certificate and web_key");
        }
        Optional<URI> url = top.parsed("web_url", WebSettings::url);
        return top.parsed("web", text -> parse(text, peer))
                .orElseGet(() -> usual(peer))
                .map(web -> new WebSettings(
                        web,
                        url.orElseGet(() -> URI.create((key.isPresent() ? "https://" : "http://")
                                + (PeerSettings.isWildcard(web) ? new Address(advertise.host(), web.port()) : web))),
                        key.map(found -> new Tls(certificate.orElseThrow(), found))));
    }

    /** Where an operator signs in, which without HTTPS is only on the peer's machine. */
    public URI signInUrl() {
        return url.getScheme().equals("https") ? url : URI.create("http://" + PeerSettings.local(listen));
    }

    private static URI url(String text) {
        Require.that(
                text.matches("https?://([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:]+])(:[0-9]{1,5})?/?"),
                "write it as https://HOST or https://HOST:PORT, with no path");
        return URI.create(text.replaceFirst("/$", "").toLowerCase(Locale.ROOT));
    }
}

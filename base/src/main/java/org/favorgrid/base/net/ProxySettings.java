package org.favorgrid.base.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URLDecoder;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.base.Require;

/** Decides which hosts are dialled through a proxy, from {@code HTTPS_PROXY} and {@code NO_PROXY}. Either may be written in lower case. It looks no name up. */
public final class ProxySettings {
    public static final ProxySettings NONE = new ProxySettings("", "");

    private static final int DEFAULT_PORT = 80;
    private static final int MAX_PORT = 65_535;
    private static final String BYTE = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
    private static final String URL = "(?i)(?:http://)?+(?:(?<login>[^/]*)@)?"
            + "(?:\\[(?<ip>[0-9a-f:.]+)]|(?<name>[\\w.-]+))(?::(?<port>[0-9]{1,5}))?(?:/.*)?";

    private final String url;
    private final String exempt;

    private ProxySettings(String url, String exempt) {
        this.url = url;
        this.exempt = exempt;
    }

    public static ProxySettings of(Map<String, String> environment) {
        return new ProxySettings(variable(environment, "HTTPS_PROXY"), variable(environment, "NO_PROXY"));
    }

    /**
     * Returns the proxy for a host, or no value if it is dialled directly, as loopback always is. Throws {@link
     * IllegalArgumentException} if the proxy is needed and its variable cannot be read.
     */
    public Optional<HttpProxy> proxyFor(String host, int port) {
        if (url.isEmpty()) {
            return Optional.empty();
        }
        String name = bare(host);
        Optional<InetAddress> ip = literal(name);
        boolean direct = ("." + name).endsWith(".localhost")
                || ip.filter(InetAddress::isLoopbackAddress).isPresent()
                || Stream.of(exempt.split("[,\\s]+")).anyMatch(entry -> exempts(entry, name, ip, port));
        return direct ? Optional.empty() : Optional.of(proxy());
    }

    private HttpProxy proxy() {
        // The message does not repeat the value, which may hold a password.
        String form = "HTTPS_PROXY is not of the form http://HOST:PORT or http://USER:PASSWORD@HOST:PORT. Correct it";
        Matcher parts = Pattern.compile(URL).matcher(url);
        Require.that(parts.matches(), form);
        int port = parts.group("port") == null ? DEFAULT_PORT : Integer.parseInt(parts.group("port"));
        Require.that(port >= 1 && port <= MAX_PORT, form);
        // A plus sign, and a percent sign that starts no escape, stand for themselves.
        String login = URLDecoder.decode(
                Objects.requireNonNullElse(parts.group("login"), "")
                        .replaceAll("%(?!\\p{XDigit}{2})", "%25")
                        .replace("+", "%2B"),
                UTF_8);
        return new HttpProxy(
                parts.group(parts.group("ip") == null ? "name" : "ip"),
                port,
                login.isEmpty() || login.contains(":") ? login : login + ":");
    }

    private static boolean exempts(String entry, String name, Optional<InetAddress> ip, int port) {
        String pattern = bare(entry).replaceFirst("^\\*?\\.", "");
        if (pattern.equals("*") || (ip.isPresent() && pattern.equals(name + ":" + port))) {
            return true;
        }
        return ip.map(address -> isIn(address, pattern))
                .orElseGet(() ->
                        Stream.of(name, name + ":" + port).anyMatch(form -> ("." + form).endsWith("." + pattern)));
    }

    /** Says whether an address is in a network such as {@code 10.0.0.0/8}, or equals a lone address. */
    private static boolean isIn(InetAddress ip, String network) {
        String[] parts = network.split("/", 2);
        byte[] address = ip.getAddress();
        byte[] base = literal(parts[0]).map(InetAddress::getAddress).orElse(new byte[0]);
        if (base.length != address.length || (parts.length == 2 && !parts[1].matches("[0-9]{1,3}"))) {
            return false;
        }
        int hostBits = parts.length == 2 ? Byte.SIZE * base.length - Integer.parseInt(parts[1]) : 0;
        return new BigInteger(1, address).xor(new BigInteger(1, base)).bitLength() <= hostBits;
    }

    private static Optional<InetAddress> literal(String host) {
        try {
            // The JDK looks nothing up for a valid IPv4 address, or for anything in brackets.
            return Optional.of(
                    InetAddress.getByName(host.matches(BYTE + "(\\." + BYTE + "){3}") ? host : "[" + host + "]"));
        } catch (UnknownHostException aName) {
            return Optional.empty();
        }
    }

    private static String bare(String host) {
        return host.toLowerCase(Locale.ROOT).replaceAll("[\\[\\]]|\\.$", "");
    }

    private static String variable(Map<String, String> environment, String name) {
        String upper = environment.getOrDefault(name, "").strip();
        return upper.isEmpty()
                ? environment.getOrDefault(name.toLowerCase(Locale.ROOT), "").strip()
                : upper;
    }
}

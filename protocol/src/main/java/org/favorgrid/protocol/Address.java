package org.favorgrid.protocol;

import java.util.regex.Pattern;
import org.favorgrid.base.Require;

/** The host and port at which a peer accepts connections. */
public record Address(String host, int port) {
    public static final int MAX_PORT = 65_535;

    private static final Pattern HOST = Pattern.compile("[A-Za-z0-9._:-]{1,253}");

    public Address {
        Require.that(HOST.matcher(host).matches(), "the host must be a name or an IP address");
        Require.that(port >= 1 && port <= MAX_PORT, "the port must be from 1 to " + MAX_PORT);
    }

    /** Reads {@code HOST:PORT}, with an IPv6 address in brackets. */
    public static Address parse(String text) {
        int colon = text.lastIndexOf(':');
        Require.that(colon > 0 && text.substring(colon + 1).matches("[0-9]{1,5}"), "write it as HOST:PORT");
        String host = text.substring(0, colon).replaceFirst("^\\[(.*)]$", "$1");
        return new Address(host, Integer.parseInt(text.substring(colon + 1)));
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}

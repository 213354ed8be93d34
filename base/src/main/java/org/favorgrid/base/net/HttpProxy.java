package org.favorgrid.base.net;

/**
 * An HTTP proxy that opens tunnels on request.
 *
 * @param login the user name and the password with a colon between them, or empty
 */
public record HttpProxy(String host, int port, String login) {
    /** Leaves the login out, since this text goes into logs. */
    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}

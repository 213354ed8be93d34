package org.favorgrid.transport.link;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import org.favorgrid.base.FavorException;

/** Binds listening ports, with advice if that fails, and finds free ones. */
public final class Ports {
    /** The kernel gives higher ports to outgoing connections, which could take one between the search and its use. */
    private static final int LAST_UNCLAIMED = 32_767;

    public static final int FIRST_UNPRIVILEGED = 1024;

    private Ports() {}

    public static ServerSocketChannel bind(String host, int port, int acceptQueue) {
        var address = new InetSocketAddress(host, port);
        if (address.isUnresolved()) {
            throw new FavorException(
                    "Cannot listen on " + host + ": the name is unknown. Give --listen an address of this machine.");
        }
        try {
            ServerSocketChannel channel = ServerSocketChannel.open();
            try {
                // So that a restarted peer gets its port back at once.
                return channel.setOption(StandardSocketOptions.SO_REUSEADDR, true)
                        .bind(address, acceptQueue);
            } catch (IOException e) {
                channel.close();
                throw e;
            }
        } catch (IOException e) {
            throw new FavorException(
                    "Cannot listen on port " + port + " of " + host + ": " + ExceptionMessages.of(e)
                            + (port < FIRST_UNPRIVILEGED
                                            && ExceptionMessages.of(e).contains("denied")
                                    ? ". A port below 1024 needs the capability CAP_NET_BIND_SERVICE. Grant that as docs/network.md shows, or forward the port to a higher one."
                                    : ". Stop what uses the port, or give --listen another address of this machine."),
                    e);
        }
    }

    /**
     * Finds {@code count} consecutive loopback ports that are free now, from {@code from} upwards, and returns the
     * first.
     */
    public static int firstFree(int from, int count) {
        for (int port = from, free = 0; port <= LAST_UNCLAIMED; port++) {
            try {
                new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
                if (++free == count) {
                    return port + 1 - count;
                }
            } catch (IOException taken) {
                free = 0;
            }
        }
        throw new FavorException("no " + count + " ports in a row are free from " + from + " up. Stop what uses them.");
    }
}

package org.favorgrid.transport.link;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import org.favorgrid.protocol.FavorException;

/** Takes a port, or says what to do about it. */
public final class Ports {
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
                    "Cannot listen on port " + port + " of " + host + ": " + Reasons.of(e)
                            + ". Stop what uses the port, or give --listen another address of this machine.",
                    e);
        }
    }
}

package org.favorgrid.transport.relay;

/**
 * What a peer is willing to relay for other labs.
 *
 * @param maxLabs how many labs may be reached through it. With 0 it relays nothing.
 * @param maxConnections how many connections it passes on at once
 * @param bytesPerSecond the most that it passes on, over all connections and both ways
 */
public record RelaySettings(int maxLabs, int maxConnections, long bytesPerSecond) {
    public static final int MAX_LABS = 1000;

    /** A link takes one connection, and each file on its way another. */
    public static final int MIN_CONNECTIONS = 16;

    /** Each may hold two of the server's threads, while its receivers are slower than its senders. */
    public static final int MAX_CONNECTIONS = 1024;

    public static final long MIN_BYTES_PER_SECOND = 100_000;

    public static final RelaySettings USUAL = new RelaySettings(100, MAX_CONNECTIONS, Long.MAX_VALUE);
    public static final RelaySettings OFF = new RelaySettings(0, MAX_CONNECTIONS, Long.MAX_VALUE);

    public boolean isOn() {
        return maxLabs > 0;
    }
}

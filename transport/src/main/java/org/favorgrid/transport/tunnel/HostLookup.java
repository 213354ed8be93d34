package org.favorgrid.transport.tunnel;

import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.favorgrid.base.loop.DaemonThreads;

/** Looks host names up on a few threads of its own, since the JDK can only do that by blocking. */
public final class HostLookup {
    private static final int AT_ONCE = 8;
    private static final Executor THREADS = DaemonThreads.pool("favor-lookup", AT_ONCE);

    private HostLookup() {}

    /** Says whether an address is in a range that is routed only within a site. */
    public static boolean isPrivate(InetAddress ip) {
        byte[] bytes = ip.getAddress();
        boolean carrierNat = bytes.length == 4 && bytes[0] == 100 && (bytes[1] & 0xc0) == 64;
        boolean uniqueLocal = bytes.length > 4 && (bytes[0] & 0xfe) == 0xfc;
        return ip.isSiteLocalAddress() || carrierNat || uniqueLocal;
    }

    /** Completes with the host's first address. An address that is written out does not wait behind slow names. */
    public static CompletableFuture<InetAddress> of(String host) {
        var found = new CompletableFuture<InetAddress>();
        Runnable lookup = () -> {
            try {
                found.complete(InetAddress.getByName(host));
            } catch (UnknownHostException e) {
                found.completeExceptionally(new IOException("the host name " + host + " is unknown", e));
            }
        };
        if (host.matches("((25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])(\\.(?!$)|$)){4}")) {
            lookup.run();
        } else {
            THREADS.execute(lookup);
        }
        return found;
    }
}

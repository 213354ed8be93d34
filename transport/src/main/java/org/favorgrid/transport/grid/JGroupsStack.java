package org.favorgrid.transport.grid;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.Collection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.favorgrid.identity.TlsContexts;
import org.favorgrid.protocol.Address;
import org.jgroups.JChannel;
import org.jgroups.PhysicalAddress;
import org.jgroups.protocols.FD_ALL3;
import org.jgroups.protocols.FRAG4;
import org.jgroups.protocols.MERGE3;
import org.jgroups.protocols.PerDestinationBundler;
import org.jgroups.protocols.TCP;
import org.jgroups.protocols.TCPPING;
import org.jgroups.protocols.UFC;
import org.jgroups.protocols.UNICAST3;
import org.jgroups.protocols.VERIFY_SUSPECT2;
import org.jgroups.protocols.pbcast.GMS;
import org.jgroups.protocols.pbcast.NAKACK2;
import org.jgroups.protocols.pbcast.STABLE;
import org.jgroups.stack.IpAddress;
import org.jgroups.util.DefaultSocketFactory;
import org.jgroups.util.DefaultThreadFactory;

/** Builds the JGroups channel, with its protocols and their settings. */
final class JGroupsStack {
    private static final int MESSAGE_BYTES = 1 << 20;
    private static final int QUEUED_PER_PEER = 256;
    private static final int HANDSHAKE_MILLIS = 3000;
    /** Far above the heartbeat. It frees a thread whose handshake is never answered. */
    private static final int READ_MILLIS = 30_000;

    private static final int HEARTBEAT_MILLIS = 2000;
    private static final int SUSPECT_MILLIS = 8000;
    private static final int VERIFY_MILLIS = 3000;
    private static final int JOIN_MILLIS = 1000;
    /** A restarted peer may be sent to its own dead self. It then starts alone, and merges later. */
    private static final int JOIN_TRIES = 4;

    private static final int LEAVE_MILLIS = 500;
    private static final int MERGE_MIN_MILLIS = 1000;
    private static final int MERGE_MAX_MILLIS = 3000;

    private JGroupsStack() {}

    static int port(Address link) {
        return link.port() + 1;
    }

    static IpAddress resolve(Address link) throws UnknownHostException {
        return new IpAddress(InetAddress.getByName(link.host()), port(link));
    }

    /**
     * Discovery reads {@code hosts} anew each time, and it must not be empty now. The transport is ready to
     * carry messages some seconds before the channel has a view, and says so.
     */
    static JChannel build(
            Address listen, IpAddress advertised, Collection<PhysicalAddress> hosts, SSLContext tls, Runnable onReady)
            throws Exception {
        RestrictedMessageFactory.install();
        TCP tcp = transport(listen, advertised, tls, onReady);
        TCPPING discovery =
                new TCPPING().setPortRange(0).setInitialHosts2(hosts).returnEntireCache(true);
        var channel = new JChannel(
                tcp,
                discovery,
                new MERGE3().setMinInterval(MERGE_MIN_MILLIS).setMaxInterval(MERGE_MAX_MILLIS),
                new FD_ALL3().setTimeout(SUSPECT_MILLIS).setInterval(HEARTBEAT_MILLIS),
                new VERIFY_SUSPECT2().setTimeout(VERIFY_MILLIS),
                new NAKACK2().useMcastXmit(false).logDiscardMessages(false),
                new UNICAST3(),
                new STABLE(),
                new GMS()
                        .setJoinTimeout(JOIN_MILLIS)
                        .setMaxJoinAttempts(JOIN_TRIES)
                        .setLeaveTimeout(LEAVE_MILLIS)
                        .printLocalAddress(false),
                new UFC(),
                new FRAG4());
        // Only now: JGroups rejects a wildcard address while it builds the stack, but binds it well.
        tcp.setBindAddr(InetAddress.getByName(listen.host()));
        // A thread for each destination, so that a lab that does not answer delays no other.
        var bundler = (PerDestinationBundler) tcp.getBundler();
        bundler.useSingleSenderThread(false);
        bundler.setCapacity(QUEUED_PER_PEER);
        tcp.getDiagnosticsHandler().setEnabled(false);
        return channel;
    }

    private static TCP transport(Address listen, IpAddress advertised, SSLContext tls, Runnable onReady) {
        var tcp = new Transport(onReady);
        tcp.setBindAddr(InetAddress.getLoopbackAddress());
        tcp.setBindPort(port(listen));
        tcp.setPortRange(0);
        tcp.setExternalAddr(advertised.getIpAddress());
        tcp.setExternalPort(advertised.getPort());
        tcp.deferClientBindAddr(true);
        tcp.tcpNodelay(true);
        // Two members that dial each other at once close one connection, and suspecting them for it splits the view.
        tcp.enableSuspectEvents(false);
        tcp.setMaxLength(MESSAGE_BYTES);
        tcp.setPeerAddrReadTimeout(HANDSHAKE_MILLIS);
        tcp.logDetails(false);
        tcp.logAcceptError(false);
        tcp.setBundlerType("per-destination");

        tcp.setThreadFactory(new Daemons());
        tcp.setSocketFactory(sockets(tls));
        return tcp;
    }

    private static DefaultSocketFactory sockets(SSLContext tls) {
        String[] versions = {TlsContexts.VERSION};
        var sockets = new DefaultSocketFactory(tls) {
            @Override
            public ServerSocket createServerSocket(String service) throws IOException {
                return new HandshakingServerSocket(tls);
            }
        };
        sockets.setSocketConfigurator(socket -> {
            ((SSLSocket) socket).setEnabledProtocols(versions);
            try {
                socket.setSoTimeout(READ_MILLIS);
            } catch (SocketException e) {
                throw new UncheckedIOException(e);
            }
        });
        return sockets;
    }

    private static final class Transport extends TCP {
        private final Runnable onReady;

        Transport(Runnable onReady) {
            this.onReady = onReady;
        }

        @Override
        protected void handleConnect() throws Exception {
            super.handleConnect();
            onReady.run();
        }
    }

    private static final class Daemons extends DefaultThreadFactory {
        Daemons() {
            super("favor-grid", true, true);
        }

        @Override
        protected Thread newThread(Runnable task, String name, String address, String cluster) {
            // A subclass, since JGroups clears the daemon flag of a plain thread.
            Thread thread = new Thread(task, getThreadName(name, address, cluster)) {};
            thread.setDaemon(true);
            return thread;
        }
    }
}

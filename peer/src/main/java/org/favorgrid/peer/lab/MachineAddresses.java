package org.favorgrid.peer.lab;

import java.net.Inet4Address;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Comparator;
import java.util.List;
import org.favorgrid.protocol.Address;

/** Finds the addresses at which a peer that listens on all interfaces can be dialled from its own network. */
final class MachineAddresses {
    /** A machine's later interfaces are mostly the bridges of its containers. */
    private static final int MAX_ADDRESSES = 3;

    private MachineAddresses() {}

    /** Returns the IPv4 addresses of the first interfaces, or loopback if the machine has none. */
    static List<Address> at(int port) {
        List<Address> found;
        try {
            found = NetworkInterface.networkInterfaces()
                    .sorted(Comparator.comparingInt(NetworkInterface::getIndex))
                    .flatMap(NetworkInterface::inetAddresses)
                    .filter(ip -> ip instanceof Inet4Address && !ip.isLoopbackAddress() && !ip.isLinkLocalAddress())
                    .limit(MAX_ADDRESSES)
                    .map(ip -> new Address(ip.getHostAddress(), port))
                    .toList();
        } catch (SocketException noInterface) {
            found = List.of();
        }
        return found.isEmpty() ? List.of(new Address("127.0.0.1", port)) : found;
    }
}

package org.favorgrid.worker.sandbox;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.FileNotFoundException;
import java.io.FileReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;

/** The ports on which the machine's services wait, in rising order, except for those of X servers. */
record ListeningPorts(List<Integer> tcp, List<Integer> udp) {
    /** Of each protocol. The lowest are kept. */
    static final int MAX_PORTS = 1000;

    /** From here up, Linux gives ports to clients, and a UDP client looks like a service. */
    private static final int FIRST_CLIENT_PORT = 32_768;

    // An X server may listen on these as well as on its Unix sockets, and ssh forwards one to them.
    private static final int FIRST_X11_PORT = 6000;
    private static final int LAST_X11_PORT = 6063;

    private static final String TCP_LISTENING = "0A";
    private static final String UDP_UNCONNECTED = "07";

    /** Reads the kernel's tables of sockets, which are in /proc/net. */
    static ListeningPorts read(Path tables) throws IOException {
        SortedSet<Integer> tcp = inState(tables, "tcp", TCP_LISTENING);
        tcp.subSet(FIRST_X11_PORT, LAST_X11_PORT + 1).clear();
        return new ListeningPorts(
                lowest(tcp), lowest(inState(tables, "udp", UDP_UNCONNECTED).headSet(FIRST_CLIENT_PORT)));
    }

    boolean includes(ListeningPorts others) {
        return tcp.containsAll(others.tcp) && udp.containsAll(others.udp);
    }

    private static List<Integer> lowest(SortedSet<Integer> ports) {
        return ports.stream().limit(MAX_PORTS).toList();
    }

    private static SortedSet<Integer> inState(Path tables, String protocol, String state) throws IOException {
        SortedSet<Integer> ports = new TreeSet<>();
        for (String table : List.of(protocol, protocol + "6")) {
            try (var rows =
                    new BufferedReader(new FileReader(tables.resolve(table).toFile(), US_ASCII))) {
                for (String row = rows.readLine(); row != null; row = rows.readLine()) {
                    // A row has its number, ADDRESS:PORT at this end, the same at the other, and the state.
                    String[] fields = StringUtils.split(row, " ", 5);
                    if (fields[3].equals(state)) {
                        ports.add(Integer.parseInt(StringUtils.substringAfter(fields[1], ':'), 16));
                    }
                }
            } catch (FileNotFoundException protocolIsOff) {
                // Then nothing listens on it.
            }
        }
        return ports;
    }
}

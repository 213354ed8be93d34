package org.favorgrid.transport.link;

import java.util.Optional;
import java.util.function.Function;
import org.favorgrid.base.net.HttpProxy;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabId;

/**
 * How a peer is dialled.
 *
 * @param address where the connection goes: to the peer itself, or to its relay
 * @param proxy the HTTP proxy on the way there, if any
 * @param relay the lab at that address, if it passes the connection on
 */
public record Route(Address address, Optional<HttpProxy> proxy, Optional<LabId> relay) {
    /** Puts the route into words such as "directly at peer.example.org:7400". */
    public String describe(Function<LabId, String> names) {
        return relay.map(lab -> "through the relay " + names.apply(lab) + " ")
                        .orElse(proxy.isEmpty() ? "directly " : "")
                + "at " + address
                + proxy.map(used -> ", through the proxy " + used).orElse("");
    }
}

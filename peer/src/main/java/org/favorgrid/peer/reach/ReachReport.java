package org.favorgrid.peer.reach;

import java.util.List;
import java.util.Map;
import org.favorgrid.protocol.LabId;

/**
 * How a running peer is reached, and how it reaches the other labs.
 *
 * @param cutOff whether labs that cannot dial this one have no other way to it
 * @param labs by the hex of each lab's id
 */
public record ReachReport(Way self, boolean cutOff, Relaying relaying, Map<String, Way> labs) {
    /** For a peer that is in no grid. */
    public static final ReachReport NONE =
            new ReachReport(new Way(List.of(), ""), false, new Relaying(0, 0, 0, 0), Map.of());

    /**
     * A way to a lab.
     *
     * @param relays the names of the labs that it leads through, or none if it is direct
     * @param text all of it in words that follow "reached", with addresses and causes
     */
    public record Way(List<String> relays, String text) {
        /** Says the same without addresses and causes. */
        public String brief() {
            if (text.isEmpty()) {
                return "";
            }
            return relays.isEmpty() ? "directly" : through(relays);
        }

        static String through(List<String> relays) {
            return "through the relay" + (relays.size() == 1 ? " " : "s ") + String.join(" and ", relays);
        }
    }

    /**
     * What this peer does as a relay.
     *
     * @param bytes how much it has passed on since it started
     */
    public record Relaying(int labs, int maxLabs, int connections, long bytes) {}

    public Way of(LabId lab) {
        return labs.getOrDefault(lab.hex(), NONE.self);
    }
}

package org.favorgrid.simulator.grid;

import java.util.HashMap;
import java.util.Map;
import org.favorgrid.protocol.Blob;

/** Simulates the line over which a lab downloads other labs' inputs. It carries one file at a time, and the peer's cache keeps each. */
public final class SimDownlink {
    public long bytes;

    private final double bytesPerMilli;
    private final Map<Blob, Long> arrivals = new HashMap<>();
    private long freeAt;

    public SimDownlink(double bytesPerSecond) {
        bytesPerMilli = bytesPerSecond / 1000;
    }

    /** Returns when the blob would arrive if it were requested now. */
    public long arrival(Blob blob, long now) {
        Long known = arrivals.get(blob);
        return known != null ? Math.max(now, known) : Math.max(now, freeAt) + Math.round(blob.size() / bytesPerMilli);
    }

    /** Requests the blob, and returns when it will arrive. */
    public long fetch(Blob blob, long now) {
        long arrival = arrival(blob, now);
        if (arrivals.putIfAbsent(blob, arrival) == null) {
            freeAt = arrival;
            bytes += blob.size();
        }
        return arrival;
    }
}

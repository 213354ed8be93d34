package org.favorgrid.broker.stream.flow;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.protocol.WorkerId;

/** An item on its way through the stages. */
public final class StreamItem {
    public final long id;
    final long arrived;

    /** The paths that it has or will make. No other item may use them while it is in the flow. */
    final Set<String> claims;

    int stage;
    long entered;
    boolean missed;

    /** What its present stage makes for the next, or an empty string. */
    String output = "";

    /** The worker that made its file. */
    Optional<WorkerId> inputHolder = Optional.empty();

    /** The serials of the running attempts of its present task. */
    final Set<Long> attemptsRunning = new HashSet<>(2);

    int replicas;

    public StreamItem(long id, int stage, Set<String> claims, long arrived, long entered, boolean missed) {
        this.id = id;
        this.stage = stage;
        this.claims = Set.copyOf(claims);
        this.arrived = arrived;
        this.entered = entered;
        this.missed = missed;
    }

    public int stage() {
        return stage;
    }

    public boolean hasMissed() {
        return missed;
    }

    public void makes(String path) {
        output = path;
    }
}

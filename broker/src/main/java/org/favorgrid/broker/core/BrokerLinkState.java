package org.favorgrid.broker.core;

import java.util.Collection;
import java.util.HashSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import org.favorgrid.protocol.WorkerId;

/**
 * The state of a task group's link to its peer, and of the workers that report over it.
 *
 * <p>Each connection starts with a grace period, in which workers can report the attempts that they still hold. Until it ends, a
 * lab that shows no worker may well have some.
 */
final class BrokerLinkState {
    private static final long GRACE_MILLIS = 10_000;

    /** After each worker that reports back, the others get at least this long. */
    private static final long EXTENSION_MILLIS = 5_000;

    /** Workers that had attempts when the link was made, and have not reported back. */
    private final Set<WorkerId> awaited = new HashSet<>();

    /** Workers that have reported all that they hold, and so may be sent more. */
    private final Set<WorkerId> caughtUp = new HashSet<>();

    /** When the job was first connected, in this run or an earlier one. */
    private OptionalLong firstConnected;

    private long ageMillis;
    private boolean connected;
    private String whyDisconnected = "connecting to the peer";
    private long graceEnds = Long.MAX_VALUE;
    private boolean workersMayBeReturning;
    private boolean recoveringFromBreak;

    BrokerLinkState(OptionalLong firstRunBegan) {
        firstConnected = firstRunBegan;
    }

    /** Starts the grace period, for these workers to report back. */
    void connect(Collection<WorkerId> withAttempts, long now) {
        connected = true;
        workersMayBeReturning = firstConnected.isPresent();
        ageMillis = firstConnected.isPresent() ? Math.max(1, now - firstConnected.getAsLong()) : 0;
        firstConnected = OptionalLong.of(firstConnected.orElse(now));
        graceEnds = now + GRACE_MILLIS;
        awaited.clear();
        awaited.addAll(withAttempts);
    }

    void disconnect(String why) {
        recoveringFromBreak |= connected;
        connected = false;
        whyDisconnected = why;
        graceEnds = Long.MAX_VALUE;
    }

    boolean isConnected() {
        return connected;
    }

    String whyDisconnected() {
        return whyDisconnected;
    }

    /** How old the job was when this link was made, or zero for its first link. */
    long ageMillis() {
        return ageMillis;
    }

    /** When the grace period is to end, or {@link Long#MAX_VALUE} outside one. */
    long graceEnds() {
        return graceEnds;
    }

    void endGrace() {
        graceEnds = Long.MAX_VALUE;
        workersMayBeReturning = false;
        recoveringFromBreak = false;
    }

    /** Whether the broker has restarted or connected again, and the grace period has yet to end. */
    boolean workersMayBeReturning() {
        return workersMayBeReturning;
    }

    /** Whether this run has lost its link, and the grace period after that has yet to end. */
    boolean isRecoveringFromBreak() {
        return recoveringFromBreak;
    }

    /** Notes that the worker has reported all that it holds. */
    void caughtUp(WorkerId site, long now) {
        caughtUp.add(site);
        // A large lab's workers take a while to come back, and the rest may be close behind.
        if (graceEnds != Long.MAX_VALUE && awaited.remove(site)) {
            graceEnds = Math.max(graceEnds, now + EXTENSION_MILLIS);
        }
    }

    boolean isCaughtUp(WorkerId site) {
        return caughtUp.contains(site);
    }

    /** Notes that the worker is out of reach, and must report again when it returns. */
    void lost(WorkerId site) {
        caughtUp.remove(site);
    }

    void lostAll(Predicate<WorkerId> workerIds) {
        caughtUp.removeIf(workerIds);
    }
}

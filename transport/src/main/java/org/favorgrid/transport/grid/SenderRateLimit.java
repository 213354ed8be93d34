package org.favorgrid.transport.grid;

import java.time.Duration;
import java.util.Map;
import java.util.function.LongSupplier;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Limits;
import org.jgroups.Address;
import org.jgroups.Message;
import org.jgroups.stack.Protocol;
import org.jspecify.annotations.Nullable;

/**
 * The JGroups protocol that bounds what each sender can make this peer decode and verify. It throws an
 * {@link IllegalArgumentException} at a sender that is over its rate, which is twice what an honest peer sends at most.
 */
final class SenderRateLimit extends Protocol {
    static final int BYTES_PER_SECOND = 256 * 1024;

    /** A message counts as at least this many bytes. */
    static final int LEAST_BYTES = 12 * 1024;

    /** How much may arrive at once, as it does after this peer has stood still. */
    static final Duration BURST = Duration.ofSeconds(20);

    private final LongSupplier nanoClock;

    /** When each sender's allowance will be whole again. It outlasts a link, so that dialling again gains nothing. */
    private final Map<Address, Long> restedAt = new LruMap<>(Limits.LABS);

    SenderRateLimit(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
    }

    @Override
    public @Nullable Object up(Message message) {
        long now = nanoClock.getAsLong();
        long debt = Math.max(0, restedAt.getOrDefault(message.getSrc(), now) - now);
        Require.that(debt < BURST.toNanos(), "too much gossip in too short a time");
        long cost =
                Duration.ofSeconds(Math.max(LEAST_BYTES, message.getLength())).toNanos() / BYTES_PER_SECOND;
        restedAt.put(message.getSrc(), now + debt + cost);
        return up_prot.up(message);
    }
}

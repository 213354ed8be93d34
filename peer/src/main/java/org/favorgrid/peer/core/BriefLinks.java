package org.favorgrid.peer.core;

import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.favorgrid.peer.sharing.SharePriority;

/**
 * The labs that this one dials only to let them know something, which every new link does by itself: that its grants to
 * them have changed, or that it has idle slots and owes them while they wait.
 */
final class BriefLinks {
    /** How many labs are dialled for these reasons in one period. */
    private static final int AT_ONCE = 4;

    /** That period, which is also the least time between two searches for waiting creditors. */
    private static final long MILLIS = 10_000;

    /** How long a lab that is heard, but did not answer, is left alone. */
    private static final long RETRY_MILLIS = 300_000;

    private final NeighbourLabs labs;

    /** The labs that may not know their grants, and when each may be dialled. */
    private final Map<NeighbourLab, Long> untold = new LinkedHashMap<>();

    /** When each lab that is being dialled is given up. */
    private final Map<NeighbourLab, Long> dialling = new LinkedHashMap<>();

    private boolean wasIdle;
    private long nextOffer = Long.MIN_VALUE;

    BriefLinks(NeighbourLabs labs) {
        this.labs = labs;
    }

    void known(NeighbourLab lab) {
        if (lab.isOwedConsent()) {
            untold.put(lab, Long.MIN_VALUE);
        }
    }

    void forget(NeighbourLab lab) {
        untold.remove(lab);
        dialling.remove(lab);
    }

    /** Returns the labs to have links to now. */
    Set<NeighbourLab> review(boolean hasIdleSlots, long now) {
        dialling.values().removeIf(until -> now >= until);
        untold.keySet().removeIf(lab -> !lab.isOwedConsent());
        dial(
                untold.entrySet().stream()
                        .filter(due -> now >= due.getValue())
                        .map(Map.Entry::getKey)
                        .filter(lab -> lab.isOnline() && lab.link() == null),
                now);
        dialling.keySet().forEach(lab -> untold.replace(lab, now + RETRY_MILLIS));
        if (hasIdleSlots && !wasIdle && now >= nextOffer) {
            nextOffer = now + MILLIS;
            dial(
                    labs.all().stream()
                            .filter(lab -> lab.wantsSlots() && lab.lendsTo() && lab.link() == null)
                            .filter(lab -> lab.rank().tier().compareTo(SharePriority.Tier.CREDITOR) <= 0)
                            .sorted(Comparator.comparing(NeighbourLab::rank)),
                    now);
        }
        wasIdle = hasIdleSlots;
        return dialling.keySet();
    }

    long nextWake() {
        return dialling.isEmpty() ? Long.MAX_VALUE : Collections.min(dialling.values());
    }

    private void dial(Stream<NeighbourLab> bestFirst, long now) {
        bestFirst.limit(AT_ONCE - dialling.size()).forEach(lab -> dialling.put(lab, now + MILLIS));
    }
}

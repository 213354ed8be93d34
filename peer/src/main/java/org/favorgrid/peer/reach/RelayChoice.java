package org.favorgrid.peer.reach;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.LongUnaryOperator;
import org.favorgrid.protocol.LabId;
import org.favorgrid.transport.link.DialBack;
import org.jspecify.annotations.Nullable;

/**
 * Decides which labs this one asks about relaying, and when. It uses no I/O, threads or clocks.
 *
 * <p>A lab that offers to relay is asked to dial this one. If it cannot, it becomes a relay. The search rests once this
 * lab has {@link #RELAYS} relays or is known to be open. Every answer is checked again later, since firewalls change.
 */
final class RelayChoice {
    static final int RELAYS = 2;

    /** So many labs that get through at a private address count as one that gets through at a public one. */
    static final int INSIDE_VOTES = 3;

    static final long RECHECK_MILLIS = 600_000;

    /** A lab that has not answered in this time does not keep the next from being asked. */
    static final long HEAD_START_MILLIS = 1000;

    private static final int MAX_ASKING = 4;
    private static final long FIRST_REST_MILLIS = 500;

    /** A lab that has no relay at all lets no candidate rest for longer than this, for each candidate that it has. */
    private static final long URGENT_REST_MILLIS = 3000;

    /** A busy relay may have given up on this lab too soon, so its first answer is checked early. */
    private static final long FIRST_RECHECK_MILLIS = 30_000;

    private static final class Candidate {
        final LabId lab;
        final long rank;
        long askedAt = Long.MIN_VALUE / 2;
        long restMillis;
        boolean failed;

        @Nullable
        DialBack found;

        Candidate(LabId lab, long rank) {
            this.lab = lab;
            this.rank = rank;
        }
    }

    private final SplittableRandom random;
    private final Map<LabId, Candidate> candidates = new HashMap<>();
    private final Set<LabId> asking = new HashSet<>();
    private final Set<LabId> relays = new HashSet<>();
    private long lastAskedAt = Long.MIN_VALUE / 2;
    private long openUntil = Long.MIN_VALUE;

    /** The seed orders the candidates, so that a grid's labs spread over its relays. */
    RelayChoice(long seed) {
        random = new SplittableRandom(seed);
    }

    /** Adds a lab that offers to relay. If it is known already it has moved, and is worth another try at once. */
    void offers(LabId lab) {
        Candidate candidate = candidates.computeIfAbsent(lab, id -> new Candidate(id, random.nextLong()));
        if (candidate.failed) {
            candidate.restMillis = 0;
        }
    }

    void withdraws(LabId lab) {
        candidates.remove(lab);
        relays.remove(lab);
    }

    /** Returns the lab to ask now, if any. One of the methods below must follow. */
    Optional<LabId> next(long now) {
        if (asking.size() >= MAX_ASKING || (!asking.isEmpty() && now < lastAskedAt + HEAD_START_MILLIS)) {
            return Optional.empty();
        }
        boolean searching = relays.size() < RELAYS && now >= openUntil;
        Optional<Candidate> next = (searching ? candidates.keySet() : relays)
                .stream()
                        .map(candidates::get)
                        .filter(each -> !asking.contains(each.lab) && now >= each.askedAt + rest(each))
                        .min(Comparator.<Candidate, Boolean>comparing(each -> each.failed)
                                .thenComparingLong(each -> each.rank));
        next.ifPresent(each -> {
            asking.add(each.lab);
            lastAskedAt = now;
        });
        return next.map(each -> each.lab);
    }

    /** Notes what a lab found, and returns whether it should be a relay. If so, the question stays open. */
    boolean found(LabId lab, DialBack outcome, boolean mayRelay, long now) {
        Candidate candidate = candidates.get(lab);
        if (candidate != null) {
            candidate.found = outcome;
        }
        if (outcome == DialBack.OUTSIDE || (outcome == DialBack.INSIDE && count(DialBack.INSIDE) >= INSIDE_VOTES)) {
            openUntil = now + RECHECK_MILLIS;
        }
        if (outcome == DialBack.FAILED && mayRelay && candidate != null) {
            return true;
        }
        relays.remove(lab);
        answered(lab, false, before -> RECHECK_MILLIS, now);
        return false;
    }

    /** Notes that a lab relays for this one, and returns false if it is not needed after all. */
    boolean registered(LabId lab, long now) {
        boolean again = relays.contains(lab);
        answered(lab, false, before -> again ? 2 * before : FIRST_RECHECK_MILLIS, now);
        return again || (candidates.containsKey(lab) && relays.size() < RELAYS && relays.add(lab));
    }

    /** The lab could not be asked, or refused. If it is a relay, it stays one until it is {@link #lost}. */
    void failed(LabId lab, long now) {
        answered(lab, true, before -> Math.max(FIRST_REST_MILLIS, 2 * before), now);
    }

    void lost(LabId lab, long now) {
        relays.remove(lab);
        answered(lab, true, before -> FIRST_REST_MILLIS, now);
    }

    /** Says whether some lab could not dial this one, and none from another site could. */
    boolean isClosed() {
        return count(DialBack.FAILED) > 0 && count(DialBack.OUTSIDE) == 0;
    }

    /** Returns the labs that found this when they last tried. */
    List<LabId> thatFound(DialBack outcome) {
        return candidates.values().stream()
                .filter(each -> each.found == outcome)
                .map(each -> each.lab)
                .toList();
    }

    private int count(DialBack outcome) {
        return thatFound(outcome).size();
    }

    private long rest(Candidate candidate) {
        return candidate.failed && relays.isEmpty()
                ? Math.min(candidate.restMillis, URGENT_REST_MILLIS * candidates.size())
                : candidate.restMillis;
    }

    private void answered(LabId lab, boolean failed, LongUnaryOperator rest, long now) {
        asking.remove(lab);
        Candidate candidate = candidates.get(lab);
        if (candidate != null) {
            long before = candidate.failed == failed ? candidate.restMillis : 0;
            candidate.restMillis = Math.max(FIRST_REST_MILLIS, Math.min(RECHECK_MILLIS, rest.applyAsLong(before)));
            candidate.failed = failed;
            candidate.askedAt = now;
        }
    }
}

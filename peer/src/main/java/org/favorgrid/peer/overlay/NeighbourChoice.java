package org.favorgrid.peer.overlay;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * Chooses the labs that a peer keeps links to for gossip. In a small grid those are all of them. In a larger one the
 * peer puts all labs in a secret order of its own, with those that can be dialled first, and keeps the first few that
 * answer. The grid is then a random graph, which is connected and has short paths. The labs that did not answer are
 * tried again now and then, so the parts of a split grid find each other.
 */
final class NeighbourChoice {
    /** A peer that knows no more labs than this links to them all. */
    static final int SMALL_GRID = 8;

    /** How many neighbours a peer chooses. On average, as many again choose it. */
    static final int NEIGHBOURS = 3;

    /** How many further labs are dialled at once while dials keep failing. */
    private static final int EXTRA_DIALS = 5;

    private static final long DIAL_MILLIS = 10_000;
    private static final long FIRST_REST_MILLIS = 15_000;
    private static final long MAX_REST_MILLIS = 600_000;

    private record Rest(long until, long millis) {}

    private final long seed;
    private final NavigableSet<DirectoryEntry> order;

    /** The labs that are being dialled, and when each is given up. */
    private final Map<DirectoryEntry, Long> dialling = new LinkedHashMap<>();

    /** The labs whose last dial failed. */
    private final Map<DirectoryEntry, Rest> resting = new HashMap<>();

    private int failuresInARow;
    private long nextWake = Long.MAX_VALUE;

    NeighbourChoice(long seed) {
        this.seed = seed;
        order = new TreeSet<>(Comparator.comparing(DirectoryEntry::needsRelay)
                .thenComparingLong(lab -> lab.hashWith(this.seed))
                .thenComparing(lab -> lab.id.hex()));
    }

    void add(DirectoryEntry lab) {
        order.add(lab);
    }

    /** Call it before the lab's contact changes, too. A lab with a new contact is worth a new try. */
    void remove(DirectoryEntry lab) {
        order.remove(lab);
        dialling.remove(lab);
        resting.remove(lab);
    }

    void linked(DirectoryEntry lab) {
        dialling.remove(lab);
        resting.remove(lab);
        failuresInARow = 0;
    }

    void failed(DirectoryEntry lab, long now) {
        if (dialling.remove(lab) != null) {
            Rest last = resting.get(lab);
            long millis = last == null ? FIRST_REST_MILLIS : Math.min(MAX_REST_MILLIS, 2 * last.millis());
            resting.put(lab, new Rest(now + millis, millis));
            failuresInARow += last == null ? 1 : 0;
        }
    }

    /** When the choice may change by time alone. */
    long nextWake() {
        return nextWake;
    }

    /** Returns the labs to keep or dial now. */
    Set<DirectoryEntry> choose(Set<DirectoryEntry> linked, long now) {
        nextWake = Long.MAX_VALUE;
        if (order.size() <= SMALL_GRID) {
            return new LinkedHashSet<>(order);
        }
        dialling.entrySet().stream()
                .filter(dial -> now >= dial.getValue())
                .map(Map.Entry::getKey)
                .toList()
                .forEach(lab -> failed(lab, now));
        Set<DirectoryEntry> chosen = new LinkedHashSet<>();
        if (linked.isEmpty() && failuresInARow > 0) {
            // Perhaps few labs can be dialled. The one that invited this lab could, and it is accepted.
            order.stream()
                    .filter(lab -> lab.accepted && restsUntil(lab, true) <= now)
                    .findFirst()
                    .ifPresent(chosen::add);
        }
        int room = NEIGHBOURS + Math.min(EXTRA_DIALS, failuresInARow);
        int kept = 0;
        for (DirectoryEntry lab : order) {
            if (linked.contains(lab)) {
                chosen.add(lab);
                if (++kept == NEIGHBOURS) {
                    break;
                }
            } else if (restsUntil(lab, linked.isEmpty()) > now) {
                nextWake = Math.min(nextWake, restsUntil(lab, linked.isEmpty()));
            } else if (chosen.size() < room) {
                chosen.add(lab);
            }
        }
        dialling.keySet().retainAll(chosen);
        for (DirectoryEntry lab : chosen) {
            if (!linked.contains(lab)) {
                nextWake = Math.min(nextWake, dialling.computeIfAbsent(lab, key -> now + DIAL_MILLIS));
            }
        }
        return chosen;
    }

    /** A peer that has no link at all does not let a lab rest for long. */
    private long restsUntil(DirectoryEntry lab, boolean alone) {
        Rest rest = resting.get(lab);
        if (rest == null) {
            return Long.MIN_VALUE;
        }
        return alone ? rest.until() - rest.millis() + FIRST_REST_MILLIS : rest.until();
    }
}

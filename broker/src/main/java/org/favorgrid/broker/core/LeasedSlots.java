package org.favorgrid.broker.core;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.jspecify.annotations.Nullable;

/** The job's slots and what is in them, indexed so that no step looks at all of them. */
final class LeasedSlots {
    private final Map<WorkerId, Map<Integer, LeasedSlot>> bySite = new LinkedHashMap<>();

    /** Leased seats with nothing in them. */
    final Set<LeasedSlot> empty = new LinkedHashSet<>();

    /** Leased seats whose queue has changed, and may have room. */
    final Set<LeasedSlot> changed = new LinkedHashSet<>();

    /** Attempts that wait behind another and could run anywhere, oldest first. */
    final Set<SentAttempt> movable = new LinkedHashSet<>();

    /** Seats with something in them, and those among them that are leased. */
    int busy;

    int busyLeased;

    /** Seats that the job's other parts have something in. */
    int busyElsewhere;

    private final Map<LabId, Integer> leasedByLab = new HashMap<>();

    int leasedIn(LabId lab) {
        return leasedByLab.getOrDefault(lab, 0);
    }

    LeasedSlot at(WorkerId site, int slot) {
        return bySite.computeIfAbsent(site, key -> new LinkedHashMap<>())
                .computeIfAbsent(slot, key -> new LeasedSlot(site, slot));
    }

    List<LeasedSlot> at(WorkerId site) {
        return List.copyOf(bySite.getOrDefault(site, Map.of()).values());
    }

    List<LeasedSlot> where(Predicate<WorkerId> sites) {
        return bySite.entrySet().stream()
                .filter(site -> sites.test(site.getKey()))
                .flatMap(site -> site.getValue().values().stream())
                .toList();
    }

    void lease(LeasedSlot seat, Message.@Nullable Granted grant) {
        leasedByLab.merge(seat.site.lab(), (grant == null ? 0 : 1) - (seat.grant == null ? 0 : 1), Integer::sum);
        change(seat, () -> {
            seat.grant = grant;
            seat.configured = false;
        });
    }

    void seat(SentAttempt attempt, LeasedSlot seat) {
        attempt.seat = seat;
        if (!attempt.started && !seat.tries.isEmpty() && attempt.task.goesAnywhere()) {
            movable.add(attempt);
        }
        change(seat, () -> seat.tries.add(attempt));
    }

    void unseat(SentAttempt attempt) {
        LeasedSlot seat = attempt.seat;
        if (seat != null) {
            attempt.seat = null;
            change(seat, () -> seat.tries.remove(attempt));
            movable.remove(attempt);
            movable.remove(seat.tries.peek());
        }
    }

    private void change(LeasedSlot seat, Runnable change) {
        count(seat, -1);
        change.run();
        count(seat, 1);
        boolean leased = seat.grant != null;
        if (leased && seat.tries.isEmpty()) {
            empty.add(seat);
        } else {
            empty.remove(seat);
        }
        if (leased) {
            changed.add(seat);
        } else {
            changed.remove(seat);
            if (seat.tries.isEmpty()) {
                bySite.computeIfPresent(
                        seat.site, (site, slots) -> slots.remove(seat.slot, seat) && slots.isEmpty() ? null : slots);
            }
        }
    }

    private void count(LeasedSlot seat, int sign) {
        if (!seat.tries.isEmpty()) {
            busy += sign;
            busyLeased += seat.grant == null ? 0 : sign;
        }
    }
}

package org.favorgrid.broker.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;

/** The part of scheduling that only a stream has: replicas for items at risk, slots kept warm, and stages kept together. */
final class DeadlinePolicy {
    /** A worker hands back a lease that it has heard nothing of for 5 s. */
    private static final long RENEW_MILLIS = 2000;

    /** Risks are weighed when the next is due, but within these bounds, since every result moves the estimates. */
    private static final long SOONEST_MILLIS = 20;

    private static final long LATEST_MILLIS = 1000;

    final StageDeadlines tempo;
    private final TaskGroupConfig terms;
    private final TaskWindow window;
    private final LeasedSlots seats;
    private final SentAttempts attempts;
    private final Predicate<OpenTask> mayRace;
    private final List<OpenTask> atRisk = new ArrayList<>();
    private long weighAt;
    private long renewAt;

    DeadlinePolicy(
            StageDeadlines tempo,
            TaskGroupConfig terms,
            TaskWindow window,
            LeasedSlots seats,
            SentAttempts attempts,
            Predicate<OpenTask> mayRace) {
        this.tempo = tempo;
        this.terms = terms;
        this.window = window;
        this.seats = seats;
        this.attempts = attempts;
        this.mayRace = mayRace;
    }

    long nextWake() {
        return Math.min(seats.busy == 0 ? Long.MAX_VALUE : weighAt, seats.empty.isEmpty() ? Long.MAX_VALUE : renewAt);
    }

    /**
     * The empty seats, in such an order that each waiting task in turn meets the worker that holds its file. The rest come as
     * they were last used, so that the same few stay warm.
     */
    List<LeasedSlot> inTurn(long now) {
        weighRisks(now);
        if (seats.empty.isEmpty()) {
            return List.of();
        }
        List<LeasedSlot> recent = new ArrayList<>(seats.empty);
        Collections.reverse(recent);
        Map<WorkerId, Queue<LeasedSlot>> bySite = new HashMap<>();
        recent.forEach(seat ->
                bySite.computeIfAbsent(seat.site, site -> new ArrayDeque<>()).add(seat));
        List<Optional<LeasedSlot>> wished = window.queue.first(recent.size()).stream()
                .map(task -> tempo.holder(task).map(bySite::get).map(Queue::poll))
                .toList();
        Set<LeasedSlot> rest = new LinkedHashSet<>(recent);
        wished.forEach(seat -> seat.ifPresent(rest::remove));
        Iterator<LeasedSlot> others = rest.iterator();
        List<LeasedSlot> order = new ArrayList<>(recent.size());
        wished.forEach(seat -> order.add(seat.orElseGet(others::next)));
        others.forEachRemaining(order::add);
        return order;
    }

    private void weighRisks(long now) {
        if (now < weighAt) {
            atRisk.removeIf(task -> riskAt(task) > now);
            return;
        }
        atRisk.clear();
        long next = now + LATEST_MILLIS;
        for (OpenTask task : window.all()) {
            long due = riskAt(task);
            if (due <= now) {
                atRisk.add(task);
            } else {
                next = Math.min(next, due);
            }
        }
        atRisk.sort(Comparator.comparingInt(task -> task.task.number()));
        weighAt = Math.max(next, now + SOONEST_MILLIS);
    }

    void sent(int task, long now) {
        weighAt = Math.min(weighAt, Math.max(tempo.riskAt(task, now), now + SOONEST_MILLIS));
    }

    /** Gives the seat a replica of the most urgent task at risk that it could run. */
    boolean rescue(LeasedSlot seat, long now) {
        Message.Granted grant = requireNonNull(seat.grant);
        for (OpenTask task :
                grant.sandboxed() || terms.strategy().copiesOutsideSandbox() ? atRisk : List.<OpenTask>of()) {
            if (riskAt(task) <= now
                    && task.task.inputBytes() <= grant.room()
                    && task.tries.stream().noneMatch(sibling -> sibling.site.equals(seat.site))) {
                atRisk.remove(task);
                tempo.copied(task.task.number());
                attempts.send(task, seat, "a replica: its item's deadline was at risk", now);
                return true;
            }
        }
        return false;
    }

    /** How many empty slots it wants. One that books a licence would keep that from others. */
    int emptyWanted() {
        boolean mayIdle = window.waiting() == 0 && terms.needs().shape().uses().isEmpty();
        return atRisk.size() + (mayIdle ? Math.max(0, tempo.warmSlots() - seats.busyLeased) : 0);
    }

    /** Where a further slot would be of no use for a replica. */
    Set<WorkerId> stuckOn() {
        return atRisk.isEmpty()
                ? Set.of()
                : atRisk.get(0).tries.stream().map(each -> each.site).collect(Collectors.toSet());
    }

    /** Tells workers that the empty slots are still wanted. */
    void renew(long now) {
        if (now >= renewAt) {
            renewAt = now + RENEW_MILLIS;
            seats.empty.forEach(attempts::configure);
        }
    }

    private long riskAt(OpenTask task) {
        return mayRace.test(task)
                ? tempo.riskAt(task.task.number(), task.tries.get(task.tries.size() - 1).since)
                : Long.MAX_VALUE;
    }
}

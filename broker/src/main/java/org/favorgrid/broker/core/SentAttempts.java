package org.favorgrid.broker.core;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerOrder;
import org.favorgrid.protocol.WorkerReport;

/** The attempts that are out: sending them, following them, and taking them back. {@link OutcomeHandler} says what follows. */
final class SentAttempts {
    /** Attempts that may be alive but have not been confirmed since the broker or its peer came back. */
    final Set<SentAttempt> adrift = new LinkedHashSet<>();

    /** Queued attempts that have been asked back for an empty slot. */
    final Set<SentAttempt> recalled = new HashSet<>();

    /** Attempts in a slot whose task has an older one. */
    final Set<SentAttempt> replicas = new LinkedHashSet<>();

    /** Attempts that are stopped while their machines' owners are back. */
    final Set<SentAttempt> suspended = new LinkedHashSet<>();

    /** Tasks with an attempt that has started. */
    int running;

    private final TaskGroupConfig terms;
    private final TaskWindow window;
    private final LeasedSlots seats;
    private final LabSupplies supplies;
    private final Consumer<BrokerEffect> effects;
    private final Map<AttemptId, SentAttempt> out = new LinkedHashMap<>();
    private final Map<WorkerId, Set<SentAttempt>> bySite = new HashMap<>();
    private final LongSupplier serials;

    SentAttempts(
            TaskGroupConfig terms,
            LongSupplier serials,
            TaskWindow window,
            LeasedSlots seats,
            LabSupplies supplies,
            Consumer<BrokerEffect> effects) {
        this.terms = terms;
        this.serials = serials;
        this.window = window;
        this.seats = seats;
        this.supplies = supplies;
        this.effects = effects;
    }

    List<SentAttempt> where(Predicate<WorkerId> sites) {
        return out.values().stream().filter(attempt -> sites.test(attempt.site)).toList();
    }

    List<SentAttempt> at(WorkerId site) {
        return List.copyOf(bySite.getOrDefault(site, Set.of()));
    }

    Optional<SentAttempt> known(AttemptId id, WorkerId site) {
        return Optional.ofNullable(out.get(id)).filter(attempt -> attempt.site.equals(site));
    }

    /** Finds an attempt, or takes up one that this job issued to that worker and has lost track of. */
    Optional<SentAttempt> recognise(AttemptId id, WorkerId site, long now) {
        if (out.containsKey(id)) {
            return known(id, site);
        }
        return window.find(id.task())
                .filter(open -> open.task.seal(id.serial(), site) == id.seal() && !open.counted.contains(id))
                .map(open -> track(new SentAttempt(open, id, site, "it had been sent before a break", now)));
    }

    void send(OpenTask open, LeasedSlot seat, String reason, long now) {
        Message.Granted grant = requireNonNull(seat.grant);
        if (!seat.configured) {
            configure(seat);
        }
        SchedulableTask task = open.task;
        long serial = serials.getAsLong();
        SentAttempt attempt = track(new SentAttempt(
                open, new AttemptId(task.number(), task.seal(serial, seat.site), serial), seat.site, reason, now));
        // What a task does in another lab is not ours to guard, whatever that lab says.
        attempt.sandboxed =
                grant.sandboxed() || !seat.site.lab().equals(terms.job().lab());
        seat(attempt, seat);
        attempt.bytesToFetch =
                seat.site.lab().equals(terms.job().lab()) ? 0 : window.affinity.missingIn(seat.site.lab(), task.bulk());
        window.affinity.heldBy(seat.site, task.bulk());
        attempt.replica = open.tries.size() > 1;
        int number = open.started
                + (int) open.tries.stream().filter(other -> !other.started).count();
        order(
                seat.site,
                new WorkerOrder.Run(
                        grant.lease(),
                        new Attempt(
                                attempt.id,
                                number,
                                attempt.replica,
                                task.script(),
                                task.inputs(),
                                task.bulk(),
                                task.outputs(),
                                open.checkpoint)));
    }

    void configure(LeasedSlot seat) {
        seat.configured = true;
        order(seat.site, new WorkerOrder.Configure(requireNonNull(seat.grant).lease(), terms.setting()));
    }

    /** Has the worker keep what it made at this path for a later task, unless that is small enough to ride in a message. */
    void keep(WorkerId site, AttemptId attempt, Collection<ManifestEntry> outputs, String path) {
        List<Blob> blobs = outputs.stream()
                .filter(output -> !path.isEmpty() && JobPaths.isWithin(output.path(), path))
                .map(ManifestEntry::blob)
                .filter(blob -> blob.size() > Limits.INLINE_BLOB_BYTES)
                .limit(Limits.ENTRIES_IN_MESSAGE)
                .toList();
        if (!blobs.isEmpty()) {
            order(site, new WorkerOrder.Keep(attempt, blobs));
        }
    }

    void recall(SentAttempt attempt, long now) {
        seats.movable.remove(attempt);
        recalled.add(attempt);
        attempt.since = now;
        order(attempt.site, new WorkerOrder.Withdraw(attempt.id, false));
    }

    /** An attempt that an earlier broker journalled as running. Returns false if it no longer applies. */
    boolean inherit(AttemptId id, WorkerId site, int slot, long now) {
        Optional<SentAttempt> attempt = recognise(id, site, now);
        attempt.ifPresent(found -> {
            setStarted(found);
            seat(found, seats.at(site, slot));
            adrift.add(found);
        });
        return attempt.isPresent();
    }

    void started(WorkerId site, WorkerReport.Started report, long now) {
        boolean expected = out.containsKey(report.attempt());
        SentAttempt attempt = recognise(report.attempt(), site, now).orElse(null);
        if (attempt == null) {
            order(site, new WorkerOrder.Withdraw(report.attempt(), true));
        } else if (expected) {
            confirm(attempt, report.slot(), now);
        } else if (attempt.task.tries.stream()
                        .filter(other -> other.started && !adrift.contains(other))
                        .count()
                >= terms.strategy().mostAttempts()) {
            // It was given up, and its task is running elsewhere by now.
            withdraw(attempt, "", now);
        } else {
            confirm(attempt, report.slot(), now);
            List.copyOf(attempt.task.tries).stream()
                    .filter(other -> !other.started)
                    .forEach(other -> withdraw(other, "", now));
            seat(attempt, seats.at(site, report.slot()));
        }
    }

    /** It is alive, and has started. */
    void confirm(SentAttempt attempt, int slot, long now) {
        adrift.remove(attempt);
        if (!attempt.started) {
            setStarted(attempt);
            attempt.since = now;
            attempt.task.started++;
            effects.accept(new BrokerEffect.Started(
                    attempt.id,
                    attempt.site,
                    supplies.name(attempt.site.lab()),
                    slot,
                    attempt.replica,
                    attempt.reason,
                    attempt.task.task.inputBytes()));
        }
    }

    /** Kills it, and frees its slot at once. */
    void withdraw(SentAttempt attempt, String cause, long now) {
        order(attempt.site, new WorkerOrder.Withdraw(attempt.id, true));
        untrack(attempt);
        if (attempt.started) {
            effects.accept(
                    new BrokerEffect.Abandoned(attempt.id, BrokerEffect.Waste.OUTRUN, cause, now - attempt.since));
        }
    }

    void unseat(SentAttempt attempt) {
        seats.unseat(attempt);
        replicas.remove(attempt);
        attempt.task.tries.stream()
                .filter(other -> other.seat != null)
                .findFirst()
                .ifPresent(replicas::remove);
    }

    void untrack(SentAttempt attempt) {
        out.remove(attempt.id);
        bySite.computeIfPresent(attempt.site, (site, tries) -> tries.remove(attempt) && tries.isEmpty() ? null : tries);
        attempt.task.tries.remove(attempt);
        unseat(attempt);
        adrift.remove(attempt);
        suspended.remove(attempt);
        recalled.remove(attempt);
        running -= attempt.started && !isRunning(attempt.task) ? 1 : 0;
    }

    void order(WorkerId site, WorkerOrder order) {
        effects.accept(new BrokerEffect.Send(new Message.ToWorker(terms.job(), site, order)));
    }

    private SentAttempt track(SentAttempt attempt) {
        out.put(attempt.id, attempt);
        bySite.computeIfAbsent(attempt.site, site -> new LinkedHashSet<>()).add(attempt);
        attempt.task.tries.add(attempt);
        window.queue.remove(attempt.id.task());
        return attempt;
    }

    private void seat(SentAttempt attempt, LeasedSlot seat) {
        if (attempt.task.tries.size() > 1) {
            replicas.add(attempt);
        }
        seats.seat(attempt, seat);
    }

    private void setStarted(SentAttempt attempt) {
        running += isRunning(attempt.task) ? 0 : 1;
        attempt.started = true;
        seats.movable.remove(attempt);
        recalled.remove(attempt);
    }

    private static boolean isRunning(OpenTask task) {
        for (SentAttempt attempt : task.tries) {
            if (attempt.started) {
                return true;
            }
        }
        return false;
    }
}

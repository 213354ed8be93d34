package org.favorgrid.broker.core;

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
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.BrokerInstruction.Forget.Verdict;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;

/** Sends attempts to workers, tracks them, and takes them back. {@link OutcomeHandler} deals with how they end. */
final class SentAttempts {
    /** Attempts that may be alive but have not been confirmed since the broker or its peer came back. */
    private final Set<SentAttempt> unconfirmed = new LinkedHashSet<>();

    /** Queued attempts that their workers have been asked to give back, for an idle slot. */
    private final Set<SentAttempt> recalled = new HashSet<>();

    /** Attempts that are in a slot, and whose task has an older attempt. */
    private final Set<SentAttempt> replicas = new LinkedHashSet<>();

    /** Attempts that are stopped while their machines' owners are back. */
    private final Set<SentAttempt> suspended = new LinkedHashSet<>();

    /** How many tasks have an attempt that has started. */
    private int running;

    private final TaskGroupConfig config;
    private final TaskWindow window;
    private final LeasedSlots slots;
    private final LabSupplies supplies;
    private final Consumer<BrokerEffect> effects;
    private final Map<AttemptId, SentAttempt> byId = new LinkedHashMap<>();
    private final Map<WorkerId, Set<SentAttempt>> bySite = new HashMap<>();
    private final LongSupplier serials;

    SentAttempts(
            TaskGroupConfig config,
            LongSupplier serials,
            TaskWindow window,
            LeasedSlots slots,
            LabSupplies supplies,
            Consumer<BrokerEffect> effects) {
        this.config = config;
        this.serials = serials;
        this.window = window;
        this.slots = slots;
        this.supplies = supplies;
        this.effects = effects;
    }

    Set<SentAttempt> unconfirmed() {
        return unconfirmed;
    }

    /** Makes every attempt that is in a slot wait for its worker to confirm it. */
    void markAllUnconfirmed() {
        byId.values().stream().filter(attempt -> attempt.slot != null).forEach(unconfirmed::add);
    }

    Set<SentAttempt> replicas() {
        return replicas;
    }

    Set<SentAttempt> suspended() {
        return suspended;
    }

    void setSuspended(SentAttempt attempt, boolean isSuspended) {
        if (isSuspended) {
            suspended.add(attempt);
        } else {
            suspended.remove(attempt);
        }
    }

    boolean isEmpty() {
        return byId.isEmpty();
    }

    int recalledCount() {
        return recalled.size();
    }

    int runningTasks() {
        return running;
    }

    List<SentAttempt> where(Predicate<WorkerId> workerIds) {
        return byId.values().stream()
                .filter(attempt -> workerIds.test(attempt.site))
                .toList();
    }

    List<SentAttempt> at(WorkerId site) {
        return List.copyOf(bySite.getOrDefault(site, Set.of()));
    }

    Optional<SentAttempt> known(AttemptId id, WorkerId site) {
        return Optional.ofNullable(byId.get(id)).filter(attempt -> attempt.site.equals(site));
    }

    /** Finds an attempt, or takes up one that this job issued to that worker and has lost track of. */
    Optional<SentAttempt> recognise(AttemptId id, WorkerId site, long now) {
        if (byId.containsKey(id)) {
            return known(id, site);
        }
        return window.find(id.task())
                .filter(open -> open.spec.seal(id.serial(), site) == id.seal() && !open.counted.contains(id))
                .map(open -> track(new SentAttempt(open, id, site, "it had been sent before a break", now)));
    }

    void send(OpenTask open, LeasedSlot slot, String reason, long bytesToFetch, long now) {
        Message.Granted grant = slot.grant();
        if (!slot.configured) {
            configure(slot);
        }
        SchedulableTask task = open.spec;
        long serial = serials.getAsLong();
        SentAttempt attempt = track(new SentAttempt(
                open, new AttemptId(task.number(), task.seal(serial, slot.site), serial), slot.site, reason, now));
        // In another lab a task cannot reach the user's files, whether or not that lab has a sandbox.
        attempt.sandboxed =
                grant.sandboxed() || !slot.site.lab().equals(config.job().lab());
        enterSlot(attempt, slot);
        attempt.bytesToFetch = bytesToFetch;
        attempt.replica = open.attempts.size() > 1;
        int number = open.started
                + (int) open.attempts.stream().filter(other -> !other.started).count();
        order(
                slot.site,
                new BrokerInstruction.Run(
                        grant.lease(),
                        new Attempt(
                                attempt.id,
                                number,
                                attempt.replica,
                                task.script().replace(TaskSpec.SLOT, Integer.toString(slot.number + 1)),
                                task.windows(),
                                task.inputs(),
                                task.bulk(),
                                task.outputs(),
                                open.checkpoint,
                                Attempt.FolderState.CHANGING,
                                List.of())));
    }

    /** Sends the slot's worker the task group's settings, which also renews the lease. */
    void configure(LeasedSlot slot) {
        slot.configured = true;
        order(slot.site, new BrokerInstruction.Configure(slot.grant().lease(), config.settings()));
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
            order(site, new BrokerInstruction.Keep(attempt, blobs));
        }
    }

    /** Asks the worker to give a queued attempt back. */
    void recall(SentAttempt attempt, long now) {
        slots.pin(attempt);
        recalled.add(attempt);
        attempt.since = now;
        order(attempt.site, new BrokerInstruction.Withdraw(attempt.id, false));
    }

    /** Takes up an attempt that an earlier run journalled as running. Returns false if its task has changed or has a result. */
    boolean restore(AttemptId id, WorkerId site, int slotIndex, long now) {
        Optional<SentAttempt> attempt = recognise(id, site, now);
        attempt.ifPresent(found -> {
            setStarted(found);
            enterSlot(found, slots.at(site, slotIndex));
            unconfirmed.add(found);
        });
        return attempt.isPresent();
    }

    /** Handles a worker's report that an attempt has started. */
    void started(WorkerId site, WorkerReport.Started report, long now) {
        boolean expected = byId.containsKey(report.attempt());
        SentAttempt attempt = recognise(report.attempt(), site, now).orElse(null);
        if (attempt == null) {
            order(site, new BrokerInstruction.Withdraw(report.attempt(), true));
        } else if (expected) {
            confirm(attempt, report.slot(), now);
        } else if (attempt.task.attempts.stream()
                        .filter(other -> other.started && !unconfirmed.contains(other))
                        .count()
                >= config.options().maxAttempts()) {
            // It was given up, and its task is running elsewhere by now.
            withdraw(attempt, "", now);
        } else {
            confirm(attempt, report.slot(), now);
            List.copyOf(attempt.task.attempts).stream()
                    .filter(other -> !other.started)
                    .forEach(other -> withdraw(other, "", now));
            enterSlot(attempt, slots.at(site, report.slot()));
        }
    }

    /** Notes that the attempt is alive and has started. */
    void confirm(SentAttempt attempt, int slotIndex, long now) {
        unconfirmed.remove(attempt);
        if (!attempt.started) {
            setStarted(attempt);
            attempt.since = now;
            attempt.task.started++;
            effects.accept(new BrokerEffect.Started(
                    attempt.id,
                    attempt.site,
                    supplies.name(attempt.site.lab()),
                    slotIndex,
                    attempt.replica,
                    attempt.reason,
                    attempt.task.inputBytes()));
        }
    }

    /** Kills the attempt, and frees its slot at once. */
    void withdraw(SentAttempt attempt, String cause, long now) {
        order(attempt.site, new BrokerInstruction.Withdraw(attempt.id, true));
        remove(attempt);
        if (attempt.started) {
            effects.accept(
                    new BrokerEffect.Abandoned(attempt.id, BrokerEffect.Waste.OUTRUN, cause, now - attempt.since));
        }
    }

    void leaveSlot(SentAttempt attempt) {
        slots.remove(attempt);
        replicas.remove(attempt);
        attempt.task.attempts.stream()
                .filter(other -> other.slot != null)
                .findFirst()
                .ifPresent(replicas::remove);
    }

    /** Stops tracking an attempt that has ended. */
    void remove(SentAttempt attempt) {
        byId.remove(attempt.id);
        bySite.computeIfPresent(
                attempt.site, (site, attempts) -> attempts.remove(attempt) && attempts.isEmpty() ? null : attempts);
        attempt.task.attempts.remove(attempt);
        leaveSlot(attempt);
        unconfirmed.remove(attempt);
        suspended.remove(attempt);
        recalled.remove(attempt);
        running -= attempt.started && !isRunning(attempt.task) ? 1 : 0;
    }

    /** Lets the worker forget a result, and says whether it was used or rejected. */
    void forget(WorkerId site, AttemptId attempt, boolean used) {
        order(site, new BrokerInstruction.Forget(attempt, used));
    }

    /** Lets the worker forget a result that is of no use. Its lab may have earned a favor for it all the same. */
    void forgetUnused(WorkerId site, AttemptId attempt, boolean earned) {
        order(site, new BrokerInstruction.Forget(attempt, earned ? Verdict.UNUSED : Verdict.REJECTED));
    }

    private void order(WorkerId site, BrokerInstruction order) {
        effects.accept(new BrokerEffect.Send(new Message.ToWorker(config.job(), site, order)));
    }

    private SentAttempt track(SentAttempt attempt) {
        byId.put(attempt.id, attempt);
        bySite.computeIfAbsent(attempt.site, site -> new LinkedHashSet<>()).add(attempt);
        attempt.task.attempts.add(attempt);
        window.queue.remove(attempt.id.task());
        return attempt;
    }

    private void enterSlot(SentAttempt attempt, LeasedSlot slot) {
        if (attempt.task.attempts.size() > 1) {
            replicas.add(attempt);
        }
        slots.add(attempt, slot);
    }

    private void setStarted(SentAttempt attempt) {
        running += isRunning(attempt.task) ? 0 : 1;
        attempt.started = true;
        slots.pin(attempt);
        recalled.remove(attempt);
    }

    private static boolean isRunning(OpenTask task) {
        for (SentAttempt attempt : task.attempts) {
            if (attempt.started) {
                return true;
            }
        }
        return false;
    }
}

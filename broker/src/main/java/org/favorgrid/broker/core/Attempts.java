package org.favorgrid.broker.core;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Order;
import org.favorgrid.protocol.Outcome;
import org.favorgrid.protocol.Report;
import org.favorgrid.protocol.Result;
import org.favorgrid.protocol.Site;
import org.favorgrid.replication.QueueDepth;

/** The life of attempts, from sending to the task's one result, and what each kind of failure leads to. */
final class Attempts {
    /** A task that has gone down with this many workers is probably what brings them down. */
    static final int MOST_LOSSES = 10;

    /** Attempts that may be alive but have not been confirmed since the broker or its peer came back. */
    final Set<Try> adrift = new LinkedHashSet<>();

    /** Queued attempts that have been asked back for an empty slot. */
    final Set<Try> recalled = new HashSet<>();

    final QueueDepth depth = new QueueDepth();

    /** Tasks with an attempt that has started. */
    int running;

    private final Terms terms;
    private final Window window;
    private final Seats seats;
    private final Supplies supplies;
    private final Consumer<Effect> effects;
    private final Map<AttemptId, Try> out = new LinkedHashMap<>();
    private long serial;

    Attempts(Terms terms, long firstSerial, Window window, Seats seats, Supplies supplies, Consumer<Effect> effects) {
        this.terms = terms;
        this.serial = firstSerial;
        this.window = window;
        this.seats = seats;
        this.supplies = supplies;
        this.effects = effects;
    }

    List<Try> where(Predicate<Site> sites) {
        return out.values().stream().filter(attempt -> sites.test(attempt.site)).toList();
    }

    void send(OpenTask open, Seat seat) {
        Lease lease = requireNonNull(seat.lease);
        if (!seat.configured) {
            seat.configured = true;
            order(seat.site, new Order.Configure(lease, terms.setting()));
        }
        Task task = open.task;
        serial++;
        var id = new AttemptId(task.number(), task.seal(serial, seat.site), serial);
        seats.seat(track(open, id, seat.site), seat);
        order(
                seat.site,
                new Order.Run(lease, new Attempt(id, open.started + 1, task.script(), task.inputs(), List.of())));
    }

    void recall(Try attempt) {
        seats.movable.remove(attempt);
        recalled.add(attempt);
        order(attempt.site, new Order.Withdraw(attempt.id, false));
    }

    /** An attempt that an earlier broker journalled as running. Returns false if it no longer applies. */
    boolean inherit(AttemptId id, Site site, int slot) {
        Optional<Try> attempt = recognise(id, site);
        attempt.ifPresent(found -> {
            setStarted(found);
            seats.seat(found, seats.at(site, slot));
            adrift.add(found);
        });
        return attempt.isPresent();
    }

    void started(Site site, Report.Started report) {
        Try attempt = recognise(report.attempt(), site).orElse(null);
        if (attempt == null
                || (!attempt.started
                        && attempt.task.tries.stream().anyMatch(other -> other.started && !adrift.contains(other)))) {
            // Either it no longer applies, or it was given up and its task is running elsewhere by now.
            order(site, new Order.Withdraw(report.attempt(), true));
            if (attempt != null) {
                untrack(attempt);
            }
            return;
        }
        adrift.remove(attempt);
        if (!attempt.started) {
            confirm(attempt, report.slot());
            if (attempt.seat == null) {
                seats.seat(attempt, seats.at(site, report.slot()));
            }
            withdrawOthers(attempt.task, attempt, "another attempt was already running");
        }
    }

    void printed(Site site, Report.Printed news) {
        Try attempt = out.get(news.attempt());
        if (attempt != null && attempt.site.equals(site)) {
            effects.accept(new Effect.Printed(news));
        }
    }

    void dropped(Site site, AttemptId id) {
        Try attempt = out.get(id);
        if (attempt != null && attempt.site.equals(site)) {
            abandon(attempt, false, "preempted");
        }
    }

    void finished(Site site, Result result) {
        Try attempt = recognise(result.attempt(), site).orElse(null);
        if (attempt == null) {
            effects.accept(new Effect.Dismiss(site, result.attempt()));
            return;
        }
        adrift.remove(attempt);
        if (!attempt.started) {
            confirm(attempt, attempt.seat == null ? 0 : attempt.seat.slot);
        }
        seats.unseat(attempt);
        if (result.outcome() == Outcome.WORKER_FAULT) {
            fault(attempt, result.cause());
            return;
        }
        depth.observe(result.millis());
        if (result.isWhole()) {
            stored(site, result);
        } else {
            effects.accept(new Effect.Fetch(site, result));
        }
    }

    void stored(Site site, Result result) {
        Try attempt = recognise(result.attempt(), site).orElse(null);
        if (attempt == null) {
            effects.accept(new Effect.Dismiss(site, result.attempt()));
            return;
        }
        OpenTask task = attempt.task;
        untrack(attempt);
        boolean succeeded = result.outcome() == Outcome.SUCCEEDED;
        order(site, new Order.Forget(result.attempt(), succeeded));
        if (succeeded) {
            effects.accept(new Effect.Accept(site, result));
            withdrawOthers(task, attempt, "another attempt finished first");
            window.decide(task);
        } else {
            effects.accept(new Effect.Failed(result));
            task.counted.add(result.attempt());
            task.failedOn.add(site);
            task.failures++;
            task.lastFailure = result.attempt();
            requeue(task);
        }
    }

    void notStored(AttemptId id, String cause) {
        Try attempt = out.get(id);
        if (attempt != null) {
            fault(attempt, cause);
        }
    }

    /** Ends an attempt that has no result. It costs the task nothing unless it was running and its worker is to blame. */
    void abandon(Try attempt, boolean lost, String cause) {
        OpenTask task = attempt.task;
        untrack(attempt);
        if (attempt.started) {
            boolean last = lost && ++task.losses >= MOST_LOSSES;
            effects.accept(new Effect.Abandoned(
                    attempt.id, lost, last ? "lost " + task.losses + " times; the last time " + cause : cause));
            if (last) {
                task.lastFailure = attempt.id;
            }
        }
        requeue(task);
    }

    /** Which workers exist has changed, so a retry may now have nowhere to go. */
    void reviewRetries() {
        window.queue.retries().forEach(number -> window.find(number).ifPresent(this::requeue));
    }

    private void fault(Try attempt, String cause) {
        attempt.task.counted.add(attempt.id);
        attempt.task.faultedOn.add(attempt.site);
        order(attempt.site, new Order.Forget(attempt.id, false));
        abandon(attempt, true, "worker " + attempt.site.worker() + " failed: " + cause);
    }

    private void requeue(OpenTask task) {
        if (!task.tries.isEmpty()) {
            return;
        }
        int number = task.task.number();
        Set<Site> everywhereTried = new HashSet<>(task.failedOn);
        everywhereTried.addAll(task.faultedOn);
        if (task.failures > terms.retries() || task.losses >= MOST_LOSSES) {
            giveUp(task);
        } else if (task.isUntried() || supplies.hasWorkerBeyond(everywhereTried)) {
            window.queue.add(number, everywhereTried);
        } else if (task.failedOn.isEmpty() || supplies.hasWorkerBeyond(task.failedOn)) {
            window.queue.add(number, task.failedOn);
        } else if (terms.insistOnRetries()) {
            window.queue.add(number, Set.of());
        } else {
            giveUp(task);
        }
    }

    private void giveUp(OpenTask task) {
        effects.accept(new Effect.GiveUp(requireNonNull(task.lastFailure)));
        window.decide(task);
    }

    private void withdrawOthers(OpenTask task, Try kept, String cause) {
        for (Try other : List.copyOf(task.tries)) {
            if (!other.equals(kept)) {
                order(other.site, new Order.Withdraw(other.id, true));
                untrack(other);
                if (other.started) {
                    effects.accept(new Effect.Abandoned(other.id, false, cause));
                }
            }
        }
    }

    /** Finds an attempt, or takes up one that this job issued to that worker and has lost track of. */
    private Optional<Try> recognise(AttemptId id, Site site) {
        Try known = out.get(id);
        if (known != null) {
            return known.site.equals(site) ? Optional.of(known) : Optional.empty();
        }
        return window.find(id.task())
                .filter(open -> open.task.seal(id.serial(), site) == id.seal() && !open.counted.contains(id))
                .map(open -> track(open, id, site));
    }

    private Try track(OpenTask open, AttemptId id, Site site) {
        var attempt = new Try(open, id, site);
        out.put(id, attempt);
        open.tries.add(attempt);
        window.queue.remove(id.task());
        return attempt;
    }

    private void untrack(Try attempt) {
        out.remove(attempt.id);
        attempt.task.tries.remove(attempt);
        seats.unseat(attempt);
        adrift.remove(attempt);
        recalled.remove(attempt);
        running -= attempt.started && !isRunning(attempt.task) ? 1 : 0;
    }

    private void confirm(Try attempt, int slot) {
        setStarted(attempt);
        attempt.task.started++;
        effects.accept(new Effect.Started(attempt.id, attempt.site, supplies.name(attempt.site.lab()), slot));
    }

    private void setStarted(Try attempt) {
        running += isRunning(attempt.task) ? 0 : 1;
        attempt.started = true;
        seats.movable.remove(attempt);
        recalled.remove(attempt);
    }

    private static boolean isRunning(OpenTask task) {
        for (Try attempt : task.tries) {
            if (attempt.started) {
                return true;
            }
        }
        return false;
    }

    private void order(Site site, Order order) {
        effects.accept(new Effect.Send(new Message.ToWorker(terms.job(), site, order)));
    }
}

package org.favorgrid.broker.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.ReplicaCandidate;
import org.favorgrid.replication.ReplicaPolicy;
import org.favorgrid.replication.SchedulingOptions;
import org.favorgrid.replication.TaskChoice;
import org.jspecify.annotations.Nullable;

/** Fills the job's slots at the end of a turn, hands back those that it has no use for, and states its demand. */
final class Scheduler {
    /** With more attempts out than this, replicas are weighed on a timer and not at every result. */
    private static final int MANY_OUT = 512;

    /** A worker that does not say what it holds is sent work anyway, so that its silence can be raced. */
    private static final long CATCH_UP_MILLIS = 2_000;

    /** Among so many queued attempts, the one whose data is nearest is asked back. */
    private static final int RECALLS_WEIGHED = 32;

    /** Workers that have told us all they hold, and so may be sent more. */
    final Set<WorkerId> caughtUp = new HashSet<>();

    private final TaskGroupConfig terms;
    private final TaskWindow window;
    private final LeasedSlots seats;
    private final SentAttempts attempts;
    private final OutcomeHandler outcomes;
    private final LabVerification trust;
    private final Consumer<BrokerEffect> effects;

    /** Workers that were of no use for a replica, and would only be granted again. */
    private final Set<WorkerId> spurned = new LinkedHashSet<>();

    /** Those of them that have no sandbox or no room, which time will not change. */
    private final Set<WorkerId> unfit = new HashSet<>();

    private Message.@Nullable Demand demand;
    private long ageMillis;
    private long catchUpBy = Long.MAX_VALUE;
    private @Nullable ReplicaPolicy replicas;
    private long replicasUntil = Long.MAX_VALUE;
    private @Nullable DeadlinePolicy pacer;

    Scheduler(
            TaskGroupConfig terms,
            TaskWindow window,
            LeasedSlots seats,
            SentAttempts attempts,
            OutcomeHandler outcomes,
            LabVerification trust,
            Consumer<BrokerEffect> effects) {
        this.terms = terms;
        this.window = window;
        this.seats = seats;
        this.attempts = attempts;
        this.outcomes = outcomes;
        this.trust = trust;
        this.effects = effects;
    }

    void follow(StageDeadlines tempo) {
        pacer = new DeadlinePolicy(tempo, terms, window, seats, attempts, this::mayRace);
    }

    void connected(long age) {
        ageMillis = age;
        demand = null;
        replicas = null;
        ask(true);
    }

    long nextWake() {
        return Math.min(
                catchUpBy, pacer != null ? pacer.nextWake() : replicas == null ? Long.MAX_VALUE : replicasUntil);
    }

    /** Every slot gets one attempt before any gets a second. */
    void run(long now) {
        catchUpBy = Long.MAX_VALUE;
        List<LeasedSlot> spare = new ArrayList<>();
        for (LeasedSlot seat : pacer == null ? List.copyOf(seats.empty) : pacer.inTurn(now)) {
            if (!caughtUp.contains(seat.site) && now < seat.grantedAt + CATCH_UP_MILLIS) {
                catchUpBy = Math.min(catchUpBy, seat.grantedAt + CATCH_UP_MILLIS);
            } else if ((isFull() || !fill(seat, now))) {
                spare.add(seat);
            }
        }
        displaceReplicas(now);
        deepenQueues(now);

        // A spare slot takes over an attempt that is queued at a busy one, or else races one, or else goes back.
        List<LeasedSlot> usable =
                spare.stream().filter(this::isTrusted).limit(room()).toList();
        while (attempts.recalled.size() < usable.size() && !seats.movable.isEmpty()) {
            LabId lab = usable.get(attempts.recalled.size()).site.lab();
            attempts.recall(
                    Collections.min(
                            seats.movable.stream().limit(RECALLS_WEIGHED).toList(),
                            Comparator.comparingLong(
                                    queued -> window.affinity.missingIn(lab, queued.task.task.bulk()))),
                    now);
        }
        weighReplicas(now);
        int awaited = attempts.recalled.size() + (pacer == null ? 0 : pacer.emptyWanted());
        Set<LeasedSlot> kept = new HashSet<>();
        for (LeasedSlot seat : usable) {
            if (race(seat, now) || awaited-- > 0) {
                kept.add(seat);
            } else if (replicas != null) {
                spurned.add(seat.site);
            }
        }
        spare.removeIf(kept::contains);
        ask(!spare.isEmpty());
        for (LeasedSlot seat : spare) {
            effects.accept(new BrokerEffect.Send(
                    new Message.Release(terms.job(), requireNonNull(seat.grant).lease())));
            seats.lease(seat, null);
        }
        if (pacer != null) {
            pacer.renew(now);
        }
    }

    /** How many more slots the limit of -j allows. */
    int room() {
        return Math.max(0, terms.maxRunning() - seats.busy - seats.busyElsewhere);
    }

    private boolean isFull() {
        return room() == 0;
    }

    private boolean isTrusted(LeasedSlot seat) {
        return !trust.caught().contains(seat.site.lab()) && !outcomes.offLimits.bars(seat.site);
    }

    private boolean fill(LeasedSlot seat, long now) {
        if (pacer != null && pacer.rescue(seat, now)) {
            return true;
        }
        Optional<TaskChoice> choice = choose(seat, now);
        choice.ifPresent(chosen -> send(chosen, seat, now));
        return choice.isPresent();
    }

    private Optional<TaskChoice> choose(LeasedSlot seat, long now) {
        while (isTrusted(seat)) {
            window.fill();
            Optional<TaskChoice> choice = window.queue.choose(seat.site);
            OpenTask task = choice.flatMap(chosen -> window.find(chosen.task())).orElse(null);
            if (task == null || fits(task, seat)) {
                return choice;
            }
            task.tooLargeFor.add(seat.site);
            outcomes.requeue(task, now);
        }
        return Optional.empty();
    }

    /** One that stays at home is barred from the labs that were known then, and this may be another. */
    private boolean fits(OpenTask task, LeasedSlot seat) {
        return task.task.inputBytes() <= requireNonNull(seat.grant).room()
                && (!task.staysAtHome || seat.site.lab().equals(terms.job().lab()));
    }

    private void send(TaskChoice choice, LeasedSlot seat, long now) {
        attempts.send(window.find(choice.task()).orElseThrow(), seat, choice.reason(), now);
        if (pacer != null) {
            pacer.sent(choice.task(), now);
        }
    }

    /** Not even the job's own replicas keep one of its tasks waiting. A stream's, though, are for its most urgent items. */
    private void displaceReplicas(long now) {
        for (SentAttempt replica :
                window.waiting() == 0 || pacer != null ? List.<SentAttempt>of() : List.copyOf(attempts.replicas)) {
            LeasedSlot seat = replica.seat;
            if (seat != null
                    && seat.grant != null
                    && seat.tries.size() == 1
                    && caughtUp.contains(seat.site)
                    && attempts.replicas.contains(replica)) {
                choose(seat, now).ifPresent(first -> {
                    attempts.withdraw(replica, "a task that was waiting needed its slot", now);
                    send(first, seat, now);
                });
            }
        }
    }

    private void deepenQueues(long now) {
        long depth = Math.min(
                Math.min(outcomes.depth.attemptsPerSlot(), 1 + window.tasksThatFit() / Math.max(1, seats.busy)),
                pacer == null ? Limits.SLOT_QUEUE : pacer.tempo.mostPerSlot());
        for (List<LeasedSlot> hungry = List.copyOf(seats.changed); !hungry.isEmpty(); ) {
            List<LeasedSlot> stillHungry = new ArrayList<>();
            for (LeasedSlot seat : hungry) {
                if (seat.tries.isEmpty() || seat.tries.size() >= Math.max(2, depth) || !caughtUp.contains(seat.site)) {
                    continue;
                }
                (seat.tries.size() < depth ? choose(seat, now) : chooseAhead(seat)).ifPresent(next -> {
                    send(next, seat, now);
                    stillHungry.add(seat);
                });
            }
            hungry = stillHungry;
        }
        seats.changed.clear();
    }

    /** Behind a long task goes only one whose inputs can travel meanwhile. */
    private Optional<TaskChoice> chooseAhead(LeasedSlot seat) {
        return window.queue
                .chooseAhead(seat.site, seats::leasedIn)
                .filter(next -> isTrusted(seat) && fits(window.find(next.task()).orElseThrow(), seat));
    }

    private void weighReplicas(long now) {
        SchedulingOptions strategy = terms.strategy();
        if (pacer != null
                || strategy.mostAttempts() == 1
                || window.waiting() > 0
                || !seats.movable.isEmpty()
                || window.undecided() == 0) {
            replicas = null;
            spurned.clear();
            unfit.clear();
            return;
        }
        if (replicas == null || now >= replicasUntil || seats.busy < MANY_OUT) {
            List<ReplicaCandidate> races = window.all().stream()
                    .filter(this::mayRace)
                    .map(task -> new ReplicaCandidate(
                            task.task.number(),
                            task.task.bulk(),
                            task.tries.stream()
                                    .map(each -> new ReplicaCandidate.Runner(each.site, each.since, each.bytesToFetch))
                                    .toList()))
                    .toList();
            replicas = new ReplicaPolicy(
                    races,
                    outcomes.pace,
                    window.affinity,
                    terms.job().lab(),
                    strategy.mostAttempts(),
                    strategy.plainReplicas(),
                    now);
            replicasUntil =
                    now + (seats.busy < MANY_OUT ? replicas.lastsMillis() : Math.min(1000, replicas.lastsMillis()));
            ReplicaPolicy ranked = replicas;
            spurned.removeIf(site -> !unfit.contains(site) && ranked.hasUseFor(site));
        }
    }

    private boolean mayRace(OpenTask task) {
        return task.goesAnywhere()
                && !task.tries.isEmpty()
                && task.tries.size() < terms.strategy().mostAttempts()
                && task.tries.stream()
                        .allMatch(each -> each.seat != null
                                && !attempts.adrift.contains(each)
                                && (each.sandboxed || terms.strategy().copiesOutsideSandbox()));
    }

    private boolean race(LeasedSlot seat, long now) {
        Message.Granted grant = requireNonNull(seat.grant);
        if (replicas == null || !(grant.sandboxed() || terms.strategy().copiesOutsideSandbox())) {
            if (replicas != null) {
                unfit.add(seat.site);
            }
            return false;
        }
        // The ranking may be a moment old.
        Optional<TaskChoice> offered = replicas.take(seat.site);
        Optional<TaskChoice> choice = offered.filter(chosen -> window.find(chosen.task())
                .filter(task -> mayRace(task) && task.task.inputBytes() <= grant.room())
                .filter(task -> task.tries.stream().noneMatch(sibling -> sibling.site.equals(seat.site)))
                .isPresent());
        choice.ifPresent(chosen -> send(chosen, seat, now));
        if (choice.isEmpty() && offered.isPresent()) {
            unfit.add(seat.site);
        }
        return choice.isPresent();
    }

    /** A demand that shrinks a little is not worth a message, until a slot goes back because of it. */
    private void ask(boolean exactly) {
        window.fill();
        int racing = (int) attempts.replicas.stream()
                .filter(replica -> replica.seat != null && replica.seat.grant != null && replica.seat.tries.size() == 1)
                .count();
        int room = room();
        int placeable = Math.min(room, window.waiting() + seats.movable.size() + attempts.recalled.size());
        int slots = seats.busyLeased - racing + placeable;
        int spare = racing
                + Math.min(
                        room - placeable,
                        pacer != null ? pacer.emptyWanted() : replicas == null ? 0 : replicas.wanted());
        AvoidList avoid = outcomes.withExcluded(
                (replicas == null ? window.queue.unwanted() : AvoidList.NONE.and(spurned, Set.of()))
                        .and(pacer != null && window.waiting() == 0 ? pacer.stuckOn() : Set.of(), Set.of()));
        Message.Demand last = demand;
        if (last != null && last.spare() == spare && last.avoid().equals(avoid)) {
            boolean slightlyLess = slots < last.slots() && slots > last.slots() / 4 * 3 && placeable > 0;
            if (slots == last.slots() || (slightlyLess && !exactly)) {
                return;
            }
        }
        demand = new Message.Demand(terms.job(), slots, spare, terms.homeOnly(), avoid, ageMillis);
        effects.accept(new BrokerEffect.Send(demand));
    }
}

package org.favorgrid.replication;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;

/**
 * Ranks the running tasks, at one moment, by how much they need a replica.
 *
 * <p>The plain ranking replicates every task, starting with those that have the fewest attempts. Once the job has results, the
 * default ranking estimates how long each task has left. It replicates the tasks that will finish last, and only on workers that
 * would clearly finish them sooner.
 */
final class ReplicaRanking {
    /** A task with less than this share of the longest time left is not what the job waits for. */
    private static final double CRITICAL_SHARE = 0.5;

    /** An attempt that is overdue is taken to need this many times its overrun again. */
    private static final double OVERRUN_FACTOR = 2;

    /** A smaller gain is not worth a slot. */
    private static final long MIN_GAIN_MILLIS = 200;

    /** How far back, as a share of an attempt's age, to look for the rate at which attempts of that age end. */
    private static final double RECENT = 0.25;

    /** Tasks may be passed over for a worker that already runs them or lacks their data. */
    private static final int MAX_PASSED_OVER = 32;

    /** A task, the milliseconds that it probably has left, and the reason to give for its replica. */
    private record Ranked(ReplicaCandidate running, double left, String why) {}

    private final RunTimeEstimator runTimes;
    private final StorageAffinity affinity;
    private final LabId home;
    private final int maxAttempts;
    private final boolean plain;
    private final long now;
    private final double[] ages;
    private final PriorityQueue<Ranked> ranked;

    /** A task with less time left than this gets no replica. */
    private final double minLeft;

    /** With {@code plain}, it ignores how long finished tasks took. */
    ReplicaRanking(
            Collection<ReplicaCandidate> tasks,
            RunTimeEstimator runTimes,
            StorageAffinity affinity,
            LabId home,
            int maxAttempts,
            boolean plain,
            long now) {
        this.home = home;
        this.affinity = affinity;
        this.runTimes = runTimes;
        this.maxAttempts = maxAttempts;
        this.plain = plain || runTimes.isEmpty();
        this.now = now;
        ages = tasks.stream()
                .flatMap(running -> running.attempts().stream())
                .mapToDouble(attempt -> (double) (now - attempt.since()))
                .sorted()
                .toArray();
        ranked = new PriorityQueue<>(Comparator.comparingDouble((Ranked each) -> -each.left())
                .thenComparingInt(each -> each.running().task()));
        tasks.forEach(this::offer);
        minLeft = ranked.isEmpty() ? 0 : CRITICAL_SHARE * ranked.element().left();
    }

    /** How many slots could be used, if they were on the faster workers. */
    int slotsWanted() {
        return plain
                ? ranked.stream()
                        .mapToInt(
                                each -> maxAttempts - each.running().attempts().size())
                        .sum()
                : (int) ranked.stream()
                        .filter(each -> wouldWin(runTimes.quick(), each))
                        .count();
    }

    /** How long the ranking stays valid if nothing happens. */
    long validMillis() {
        return plain
                ? Long.MAX_VALUE / 4
                : Math.max(100, Math.round(Math.max(runTimes.median(), ages.length == 0 ? 0 : ages[0]) / 10));
    }

    boolean hasUseFor(WorkerId site) {
        return best(site).isPresent();
    }

    /** Chooses a task for an idle slot on this worker, and counts the replica as started. */
    Optional<TaskChoice> take(WorkerId site) {
        return best(site).map(chosen -> {
            ranked.remove(chosen);
            List<ReplicaCandidate.Attempt> attempts =
                    new ArrayList<>(chosen.running().attempts());
            attempts.add(new ReplicaCandidate.Attempt(site, now, toFetch(chosen.running(), site)));
            offer(new ReplicaCandidate(chosen.running().task(), chosen.running().bulk(), attempts));
            return new TaskChoice(chosen.running().task(), "a replica: " + chosen.why());
        });
    }

    private Optional<Ranked> best(WorkerId site) {
        List<Ranked> passedOver = new ArrayList<>(0);
        while (!ranked.isEmpty() && !suits(ranked.element(), site) && passedOver.size() < MAX_PASSED_OVER) {
            passedOver.add(ranked.remove());
        }
        Optional<Ranked> first = Optional.ofNullable(ranked.peek()).filter(each -> suits(each, site));
        ranked.addAll(passedOver);
        return first;
    }

    private boolean suits(Ranked entry, WorkerId site) {
        return mayJoin(entry.running(), site)
                && (plain
                        || wouldWin(
                                runTimes.toFetch(toFetch(entry.running(), site)) + runTimes.expectedOn(site), entry));
    }

    private long toFetch(ReplicaCandidate running, WorkerId site) {
        return site.lab().equals(home) ? 0 : affinity.missingIn(site.lab(), running.bulk());
    }

    /** A worker never gets two attempts of a task. Nor does another lab get all of a task's attempts, since it could stall them all. */
    private boolean mayJoin(ReplicaCandidate running, WorkerId site) {
        boolean monopoly = !site.lab().equals(home)
                && maxAttempts > 2
                && running.attempts().size() == maxAttempts - 1
                && running.attempts().stream()
                        .allMatch(attempt -> attempt.site().lab().equals(site.lab()));
        return !monopoly && !running.runsOn(site);
    }

    private boolean wouldWin(double takes, Ranked entry) {
        return entry.left() - takes > MIN_GAIN_MILLIS && entry.left() >= minLeft;
    }

    private void offer(ReplicaCandidate running) {
        if (running.attempts().size() >= maxAttempts) {
            return;
        }
        if (plain) {
            ranked.add(new Ranked(running, -running.attempts().size(), "the slot was idle and no task waited"));
        } else {
            running.attempts().stream()
                    .map(attempt -> estimate(running, attempt))
                    .min(Comparator.comparingDouble(Ranked::left))
                    .ifPresent(ranked::add);
        }
    }

    private Ranked estimate(ReplicaCandidate running, ReplicaCandidate.Attempt attempt) {
        double age = (double) (now - attempt.since());
        double expected = runTimes.expectedOn(attempt.site());
        String worker = attempt.site().worker();
        double fetch = runTimes.toFetch(attempt.bytesToFetch());
        if (age < fetch) {
            return new Ranked(
                    running, fetch - age + expected, "its inputs were still on their way to worker " + worker);
        }
        age -= fetch;
        if (runTimes.knows(attempt.site())) {
            double late = expected * runTimes.spread();
            return age < late
                    ? new Ranked(running, Math.max(expected - age, (late - age) / 2), "worker " + worker + " is slow")
                    : new Ranked(running, OVERRUN_FACTOR * (age - expected), "it was overdue on worker " + worker);
        }
        // Nothing has come from that worker, so judge by how fast attempts of this age have been ending.
        double from = age * (1 - RECENT);
        int ended = runTimes.atLeast(from) - runTimes.atLeast(age);
        int reached = runTimes.atLeast(from) + ages.length - RunTimeEstimator.firstAtLeast(ages, from);
        double left = Math.min(OVERRUN_FACTOR * age, ended == 0 ? Double.MAX_VALUE : age * RECENT * reached / ended);
        return new Ranked(
                running,
                age < expected ? Math.max(expected - age, Math.min(left, expected)) : left,
                "worker " + worker + " had returned nothing yet");
    }
}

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
 * Which running tasks deserve a replica at one moment, and on which workers.
 *
 * <p>Plain WQR copies every task, those with the fewest attempts first. Once the job has results, the default guesses
 * how long each task has left, and copies the latest finishers first, only to workers that would clearly beat that.
 */
public final class ReplicaPolicy {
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

    private record Candidate(ReplicaCandidate race, double left, String why) {}

    private final RunTimeEstimator pace;
    private final StorageAffinity affinity;
    private final LabId home;
    private final int mostAttempts;
    private final boolean plain;
    private final long now;
    private final double[] ages;
    private final PriorityQueue<Candidate> candidates;
    private final double horizon;

    /** With {@code plain}, it ignores what the job has shown. */
    public ReplicaPolicy(
            Collection<ReplicaCandidate> races,
            RunTimeEstimator pace,
            StorageAffinity affinity,
            LabId home,
            int mostAttempts,
            boolean plain,
            long now) {
        this.home = home;
        this.affinity = affinity;
        this.pace = pace;
        this.mostAttempts = mostAttempts;
        this.plain = plain || pace.knowsNothing();
        this.now = now;
        ages = races.stream()
                .flatMap(race -> race.runners().stream())
                .mapToDouble(runner -> (double) (now - runner.since()))
                .sorted()
                .toArray();
        candidates = new PriorityQueue<>(Comparator.comparingDouble((Candidate each) -> -each.left())
                .thenComparingInt(each -> each.race().task()));
        races.forEach(this::offer);
        horizon =
                candidates.isEmpty() ? 0 : CRITICAL_SHARE * candidates.element().left();
    }

    /** How many slots could be used, if they were on the faster workers. */
    public int wanted() {
        return plain
                ? candidates.stream()
                        .mapToInt(each -> mostAttempts - each.race().runners().size())
                        .sum()
                : (int) candidates.stream()
                        .filter(each -> wouldWin(pace.quick(), each))
                        .count();
    }

    /** How soon the answers may have changed though nothing happened. */
    public long lastsMillis() {
        return plain
                ? Long.MAX_VALUE / 4
                : Math.max(100, Math.round(Math.max(pace.median(), ages.length == 0 ? 0 : ages[0]) / 10));
    }

    public boolean hasUseFor(WorkerId site) {
        return best(site).isPresent();
    }

    /** Chooses a task for an idle slot on this worker, and counts the replica as started. */
    public Optional<TaskChoice> take(WorkerId site) {
        return best(site).map(chosen -> {
            candidates.remove(chosen);
            List<ReplicaCandidate.Runner> runners =
                    new ArrayList<>(chosen.race().runners());
            runners.add(new ReplicaCandidate.Runner(site, now, toFetch(chosen.race(), site)));
            offer(new ReplicaCandidate(chosen.race().task(), chosen.race().bulk(), runners));
            return new TaskChoice(chosen.race().task(), "a replica: " + chosen.why());
        });
    }

    private Optional<Candidate> best(WorkerId site) {
        List<Candidate> passedOver = new ArrayList<>(0);
        while (!candidates.isEmpty() && !suits(candidates.element(), site) && passedOver.size() < MAX_PASSED_OVER) {
            passedOver.add(candidates.remove());
        }
        Optional<Candidate> first = Optional.ofNullable(candidates.peek()).filter(each -> suits(each, site));
        candidates.addAll(passedOver);
        return first;
    }

    private boolean suits(Candidate candidate, WorkerId site) {
        return mayJoin(candidate.race(), site)
                && (plain
                        || wouldWin(pace.toFetch(toFetch(candidate.race(), site)) + pace.expectedOn(site), candidate));
    }

    private long toFetch(ReplicaCandidate race, WorkerId site) {
        return site.lab().equals(home) ? 0 : affinity.missingIn(site.lab(), race.bulk());
    }

    /** Never beside a sibling. Nor the last attempt in a stranger's lab that has all the others, which could sit on them. */
    private boolean mayJoin(ReplicaCandidate race, WorkerId site) {
        boolean monopoly = !site.lab().equals(home)
                && mostAttempts > 2
                && race.runners().size() == mostAttempts - 1
                && race.runners().stream()
                        .allMatch(runner -> runner.site().lab().equals(site.lab()));
        return !monopoly && !race.runsOn(site);
    }

    private boolean wouldWin(double takes, Candidate candidate) {
        return candidate.left() - takes > MIN_GAIN_MILLIS && candidate.left() >= horizon;
    }

    private void offer(ReplicaCandidate race) {
        if (race.runners().size() >= mostAttempts) {
            return;
        }
        if (plain) {
            candidates.add(new Candidate(race, -race.runners().size(), "the slot was idle and no task waited"));
        } else {
            race.runners().stream()
                    .map(runner -> outlook(race, runner))
                    .min(Comparator.comparingDouble(Candidate::left))
                    .ifPresent(candidates::add);
        }
    }

    private Candidate outlook(ReplicaCandidate race, ReplicaCandidate.Runner runner) {
        double age = (double) (now - runner.since());
        double expected = pace.expectedOn(runner.site());
        String worker = runner.site().worker();
        double fetch = pace.toFetch(runner.bytesToFetch());
        if (age < fetch) {
            return new Candidate(
                    race, fetch - age + expected, "its inputs were still on their way to worker " + worker);
        }
        age -= fetch;
        if (pace.knows(runner.site())) {
            double late = expected * pace.spread();
            return age < late
                    ? new Candidate(race, Math.max(expected - age, (late - age) / 2), "worker " + worker + " is slow")
                    : new Candidate(race, OVERRUN_FACTOR * (age - expected), "it was overdue on worker " + worker);
        }
        // Nothing has come from that worker, so judge by how fast attempts of this age have been ending.
        double from = age * (1 - RECENT);
        int ended = pace.atLeast(from) - pace.atLeast(age);
        int reached = pace.atLeast(from) + ages.length - RunTimeEstimator.firstAtLeast(ages, from);
        double left = Math.min(OVERRUN_FACTOR * age, ended == 0 ? Double.MAX_VALUE : age * RECENT * reached / ended);
        return new Candidate(
                race,
                age < expected ? Math.max(expected - age, Math.min(left, expected)) : left,
                "worker " + worker + " had returned nothing yet");
    }
}

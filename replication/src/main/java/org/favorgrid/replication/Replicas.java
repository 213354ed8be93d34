package org.favorgrid.replication;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Site;

/**
 * Which running tasks deserve a replica at one moment, and on which workers.
 *
 * <p>Plain WQR copies every task, those with the fewest attempts first. Once the job has results, the default guesses
 * how long each task has left, and copies the latest finishers first, only to workers that would clearly beat that.
 */
public final class Replicas {
    /** A copy must be expected to take less than this share of the time that its task has left. */
    static double MARGIN = Double.parseDouble(System.getProperty("margin", "1.0"));

    static double LAST = Double.parseDouble(System.getProperty("last", "0.5"));
    static double TAIL = Double.parseDouble(System.getProperty("tail", "0.5"));
    static double LONGEST = Double.parseDouble(System.getProperty("longest", "2"));

    /** A smaller gain is not worth a slot. */
    private static final long LEAST_GAIN_MILLIS = 200;

    /** How far back, as a share of an attempt's age, to look for the rate at which attempts of that age end. */
    private static final double RECENT = 0.25;

    private record Candidate(Race race, double left, String why) {}

    private final Pace pace;
    private final LabId home;
    private final int mostAttempts;
    private final boolean plain;
    private final long now;
    private final double[] ages;
    private final PriorityQueue<Candidate> candidates;
    private final double horizon;

    /** With {@code plain}, it ignores what the job has shown. */
    public Replicas(Collection<Race> races, Pace pace, LabId home, int mostAttempts, boolean plain, long now) {
        this.home = home;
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
        horizon = candidates.isEmpty() ? 0 : LAST * candidates.element().left();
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

    public boolean hasUseFor(Site site) {
        return best(site).isPresent();
    }

    /** Chooses a task for an idle slot on this worker, and counts the replica as started. */
    public Optional<Choice> take(Site site) {
        return best(site).map(chosen -> {
            candidates.remove(chosen);
            List<Race.Runner> runners = new ArrayList<>(chosen.race().runners());
            runners.add(new Race.Runner(site, now));
            offer(new Race(chosen.race().task(), runners));
            return new Choice(chosen.race().task(), "a replica: " + chosen.why());
        });
    }

    private Optional<Candidate> best(Site site) {
        // Only tasks that already run on this worker are passed over, and they are few.
        List<Candidate> siblings = new ArrayList<>(0);
        while (!candidates.isEmpty() && !mayJoin(candidates.element().race(), site)) {
            siblings.add(candidates.remove());
        }
        Optional<Candidate> first = Optional.ofNullable(candidates.peek());
        candidates.addAll(siblings);
        return first.filter(each -> plain || wouldWin(pace.expectedOn(site), each));
    }

    /** Never beside a sibling. Nor the last attempt in a stranger's lab that has all the others, which could sit on them. */
    private boolean mayJoin(Race race, Site site) {
        boolean monopoly = !site.lab().equals(home)
                && mostAttempts > 2
                && race.runners().size() == mostAttempts - 1
                && race.runners().stream()
                        .allMatch(runner -> runner.site().lab().equals(site.lab()));
        return !monopoly && !race.runsOn(site);
    }

    private boolean wouldWin(double takes, Candidate candidate) {
        return takes < MARGIN * candidate.left()
                && candidate.left() - takes > LEAST_GAIN_MILLIS
                && candidate.left() >= horizon;
    }

    private void offer(Race race) {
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

    private Candidate outlook(Race race, Race.Runner runner) {
        double age = (double) (now - runner.since());
        double expected = pace.expectedOn(runner.site());
        String worker = runner.site().worker();
        if (pace.knows(runner.site())) {
            double late = expected * pace.spread();
            return age < late
                    ? new Candidate(
                            race, Math.max(expected - age, TAIL * (late - age)), "worker " + worker + " is slow")
                    : new Candidate(race, LONGEST * (age - expected), "it was overdue on worker " + worker);
        }
        // Nothing has come from that worker, so judge by how fast attempts of this age have been ending.
        double from = age * (1 - RECENT);
        int ended = pace.atLeast(from) - pace.atLeast(age);
        int reached = pace.atLeast(from) + ages.length - Pace.firstAtLeast(ages, from);
        double left = Math.min(LONGEST * age, ended == 0 ? Double.MAX_VALUE : age * RECENT * reached / ended);
        return new Candidate(
                race,
                age < expected ? Math.max(expected - age, Math.min(left, expected)) : left,
                "worker " + worker + " had returned nothing yet");
    }
}

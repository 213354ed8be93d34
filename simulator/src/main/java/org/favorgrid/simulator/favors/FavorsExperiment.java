package org.favorgrid.simulator.favors;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.apache.commons.math3.random.RandomDataGenerator;
import org.apache.commons.math3.random.Well19937c;
import org.apache.commons.math3.stat.correlation.PearsonsCorrelation;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.peer.ledger.LabAccount;
import org.favorgrid.peer.ledger.Ledger;
import org.favorgrid.peer.ledger.MemoryLedger;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.protocol.LabId;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimWorker;
import org.favorgrid.simulator.grid.Workload;

/** Simulates labs that lend to and borrow from each other. Its figures come from what ran on the workers, and not from any ledger. */
public final class FavorsExperiment {
    /**
     * The figures for the last quarter of a run. Those that a scenario does not produce are NaN.
     *
     * @param freeRidersPercent the slot time that free riders held while contributors waited for it, as a percentage of
     *     that time plus what contributors borrowed while they waited
     * @param withheldPercent the same time, as a percentage of itself plus all that contributors borrowed. Unlike the
     *     first figure, it falls when waits get shorter.
     * @param correlation the correlation between what contributors gave each other and what they received
     * @param turnaround the mean turnaround of contributors' jobs, in task lengths
     * @param slotMessages the messages about demands and leases that one peer sends in one task length
     */
    public record Figures(
            double freeRidersPercent,
            double withheldPercent,
            double correlation,
            double turnaround,
            double busyPercent,
            double taskMessages,
            double slotMessages,
            double announcements) {}

    static final long TASK_MILLIS = 60_000;
    private static final int BURST = 10;
    private static final int MAX_SLOTS = 16;
    private static final int ENDLESS = 100_000_000;

    private static final class Contributor {
        final SimLab lab;
        final int slots;
        final double busyShare;

        /** Each contributor has its own generator, so that its bursts are the same under every rule. */
        final RandomDataGenerator random;

        final TimeWeightedCounter gave = new TimeWeightedCounter();
        final TimeWeightedCounter received = new TimeWeightedCounter();

        Contributor(SimLab lab, int slots, double busyShare, long seed) {
            this.lab = lab;
            this.slots = slots;
            this.busyShare = busyShare;
            random = new RandomDataGenerator(new Well19937c(seed));
        }
    }

    private final FavorsScenario scenario;
    private final SimGrid grid;
    private final RandomDataGenerator world;
    private final Map<SimLab, Contributor> contributors = new LinkedHashMap<>();
    private final Set<SimJob> bursts = new LinkedHashSet<>();
    private final TimeWeightedCounter busy = new TimeWeightedCounter();
    private final List<Long> turnarounds = new ArrayList<>();
    private final long measureFrom;
    private int heldByFreeRiders;
    private int borrowed;
    private double takenByFreeRiders;
    private double contended;
    private double demanded;
    private int totalSlots;

    private FavorsExperiment(FavorsScenario scenario) {
        this.scenario = scenario;
        grid = new SimGrid(scenario.seed());
        world = new RandomDataGenerator(new Well19937c(~scenario.seed()));
        measureFrom = scenario.length() * TASK_MILLIS * 3 / 4;
    }

    public static Figures run(FavorsScenario scenario) {
        return new FavorsExperiment(scenario).run();
    }

    private Figures run() {
        int freeRiders = (int) Math.round(scenario.labs() * scenario.freeRiders());
        for (int number = 0; number < scenario.labs(); number++) {
            int slots = world.nextInt(1, MAX_SLOTS);
            double busyShare = world.nextUniform(0.25, 0.5);
            long seed = world.nextLong(0, Long.MAX_VALUE - 1);
            if (number >= freeRiders) {
                addContributor(new Contributor(lab("lab" + number), slots, busyShare, seed));
            } else if (scenario.rule() != FavorsScenario.Rule.ALONE) {
                addFreeRider("rider" + number, slots, seed);
            }
        }
        grid.time.runFor(measureFrom);
        long now = grid.time.now();
        busy.restart(now);
        for (Contributor each : contributors.values()) {
            each.gave.restart(now);
            each.received.restart(now);
            each.lab.taskMessages = 0;
            each.lab.slotMessages = 0;
            each.lab.announcements = 0;
        }
        long measured = scenario.length() * TASK_MILLIS - measureFrom;
        // The sampling step shares no factor with any of the product's timers.
        for (long step = 97; grid.time.now() < measureFrom + measured; grid.time.runFor(step)) {
            sample();
        }
        return figures(measured);
    }

    private void sample() {
        long waiting = 0;
        for (SimJob burst : bursts) {
            waiting += burst.unmet();
        }
        long wanted = Math.min(heldByFreeRiders, waiting);
        demanded += (double) (wanted + borrowed);
        if (waiting > 0) {
            takenByFreeRiders += (double) wanted;
            contended += (double) (wanted + borrowed);
        }
    }

    private Figures figures(long measured) {
        long now = grid.time.now();
        Collection<Contributor> all = contributors.values();
        double perPeerAndTask = all.size() * (double) measured / TASK_MILLIS;
        return new Figures(
                contended == 0 ? Double.NaN : 100 * takenByFreeRiders / contended,
                demanded == 0 ? Double.NaN : 100 * takenByFreeRiders / demanded,
                all.size() < 3
                        ? Double.NaN
                        : new PearsonsCorrelation()
                                .correlation(
                                        all.stream()
                                                .mapToDouble(each -> each.gave.total(now))
                                                .toArray(),
                                        all.stream()
                                                .mapToDouble(each -> each.received.total(now))
                                                .toArray()),
                turnarounds.stream().mapToLong(Long::longValue).average().orElse(Double.NaN) / TASK_MILLIS,
                100 * busy.total(now) / totalSlots / measured,
                all.stream().mapToLong(each -> each.lab.taskMessages).sum() / perPeerAndTask,
                all.stream().mapToLong(each -> each.lab.slotMessages).sum() / perPeerAndTask,
                all.stream().mapToLong(each -> each.lab.announcements).sum() / perPeerAndTask);
    }

    private SimLab lab(String name) {
        LendingPolicy policy = scenario.rule() == FavorsScenario.Rule.ALONE
                ? new LendingPolicy(0, List.of(), Set.of())
                : LendingPolicy.OPEN;
        var books = new MemoryLedger();
        return grid.lab(name, policy, new Ledger() {
            @Override
            public LabAccount account(LabId lab) {
                return books.account(lab);
            }

            @Override
            public void reverse(LabId lab, String keyPrefix) {
                books.reverse(lab, keyPrefix);
            }

            @Override
            public void enter(Favor favor) {
                boolean missed = scenario.twist() == FavorsScenario.Twist.UNCREDITED
                        && favor.direction() == Favor.Direction.RECEIVED
                        && grid.random.nextInt(5) == 0;
                if (scenario.rule() == FavorsScenario.Rule.LEDGER && !missed) {
                    books.enter(favor);
                }
            }
        });
    }

    private void addContributor(Contributor contributor) {
        contributors.put(contributor.lab, contributor);
        contributor.lab.worker("w", contributor.slots);
        totalSlots += contributor.slots;
        rest(contributor);
    }

    private void rest(Contributor contributor) {
        double mean = BURST * TASK_MILLIS * (1 - contributor.busyShare) / contributor.busyShare;
        grid.time.after(Math.round(contributor.random.nextExponential(mean)), () -> burst(contributor));
    }

    private void burst(Contributor contributor) {
        boolean timed = scenario.bursts() == FavorsScenario.Bursts.TIMED;
        SimJob job = contributor.lab.submit(workload(
                timed ? ENDLESS : BURST * contributor.slots,
                contributor.slots,
                contributor.random.nextLong(0, 1L << 60)));
        bursts.add(job);
        job.watch((where, change) -> {
            Contributor lender = contributors.get(where);
            long now = grid.time.now();
            if (lender != null) {
                busy.add(change, now);
                if (!lender.equals(contributor)) {
                    borrowed += change;
                    lender.gave.add(change, now);
                    contributor.received.add(change, now);
                }
            }
        });
        job.whenDone(() -> {
            bursts.remove(job);
            if (grid.time.now() >= measureFrom) {
                turnarounds.add(job.turnaround());
            }
        });
        grid.time.after(BURST * TASK_MILLIS, () -> {
            if (timed) {
                job.cancel();
                bursts.remove(job);
            }
            rest(contributor);
        });
    }

    private void addFreeRider(String name, int slots, long seed) {
        SimLab lab = lab(name);
        if (scenario.twist() == FavorsScenario.Twist.EARLY_FAVOR) {
            SimWorker worker = lab.worker("w", slots);
            grid.time.after(20 * TASK_MILLIS, () -> {
                worker.kill();
                ride(lab, name, slots, seed);
            });
        } else {
            ride(lab, name, slots, seed);
        }
    }

    private void ride(SimLab lab, String name, int slots, long seed) {
        SimJob job = lab.submit(workload(ENDLESS, slots, seed)).watch((where, change) -> {
            if (contributors.containsKey(where)) {
                heldByFreeRiders += change;
                busy.add(change, grid.time.now());
            }
        });
        if (scenario.twist() == FavorsScenario.Twist.NEW_IDENTITIES) {
            grid.time.after(world.nextLong(25 * TASK_MILLIS, 75 * TASK_MILLIS), () -> {
                job.cancel();
                grid.time.after(1000, () -> {
                    grid.remove(lab);
                    ride(lab(name), name, slots, seed + 1);
                });
            });
        }
    }

    /**
     * Returns a job whose tasks take from half to one and a half task lengths. A task takes the same time wherever and
     * however often it runs.
     */
    private Workload workload(int tasks, int ownSlots, long seed) {
        return Workload.of(tasks, task -> TASK_MILLIS / 2 + new SplittableRandom(seed + task).nextLong(TASK_MILLIS))
                .replicas(1)
                .atOnce((int) Math.min(ENDLESS, Math.ceil(scenario.demand() * ownSlots)));
    }
}

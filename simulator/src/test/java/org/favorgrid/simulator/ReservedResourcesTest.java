package org.favorgrid.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.apache.commons.math3.random.RandomGenerator;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.simulator.grid.MachineModel;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimWorker;
import org.favorgrid.simulator.grid.Workload;
import org.junit.jupiter.api.Test;

/** Tasks of different sizes on one worker, and resources that are counted over a lab. */
class ReservedResourcesTest {
    private static final long SECOND = 1000;
    private static final long HOUR = 3600 * SECOND;
    private static final long GB = 1L << 30;
    private static final Map<String, Integer> LICENCE = Map.of("matlab", 1);

    private SimGrid grid = new SimGrid(3);
    private SimLab alpha = grid.lab("alpha");

    private SimWorker worker(String name, int slots, long gigabytes) {
        return alpha.worker(name, new WorkerCapacity(slots, gigabytes * GB, 0, GB), MachineModel.steady(1));
    }

    private void licences(int capacity, int workers) {
        alpha.rules(new LabRules(
                List.of(), Map.of(), Map.of(), Map.of("matlab", new LabRules.Resource(capacity, "")), workers));
    }

    @Test
    void smallTasksFillWhatLargeOnesLeave() {
        worker("w", 8, 32);
        SimJob large = alpha.submit(SimJobs.unraced(9, HOUR).needing(SimJobs.shaped(1, 12 * GB, Map.of())));
        grid.time.runFor(SECOND);
        SimJob small = alpha.submit(SimJobs.unraced(9, HOUR));
        grid.time.runFor(SECOND);

        assertThat(List.of(large.running(), small.running())).containsExactly(2, 6);
    }

    @Test
    void aStreamOfSmallTasksDoesNotStarveAWideOneNorTheOtherWayRound() {
        worker("w", 4, 8);
        SimJob small = alpha.submit(
                SimJobs.unraced(100_000, task -> 700 + task * 37L % 600).by("ana"));
        grid.time.runFor(10 * SECOND);
        SimJob wide = alpha.submit(SimJobs.unraced(1000, 2 * SECOND)
                .needing(SimJobs.shaped(4, 0, Map.of()))
                .by("bia"));
        int before = small.succeeded;

        grid.time.runFor(300 * SECOND);

        // Of 1,200 core-seconds, each has about half, less what making room costs.
        assertThat(wide.succeeded * 8).isBetween(400, 750);
        assertThat(small.succeeded - before).isBetween(400, 750);
        assertThat(small.attempts - small.succeeded).isLessThanOrEqualTo(4);
    }

    @Test
    void anOwnersWideTaskClearsBorrowersWithinASecondAndEarnsByItsCores() {
        worker("w", 4, 8);
        SimLab beta = grid.lab("beta");
        SimJob wideGuest = beta.submit(SimJobs.unraced(1, 100 * SECOND).needing(SimJobs.shaped(3, 0, Map.of())));
        grid.time.runUntil(wideGuest::isOver, HOUR);
        grid.time.runFor(SECOND);
        assertThat(beta.ledger.account(alpha.id()).received()).isBetween(299.0, 301.0);
        assertThat(alpha.ledger.account(beta.id()).given()).isEqualTo(300.0);
        SimJob guest = beta.submit(SimJobs.unraced(4, HOUR));
        grid.time.runFor(10 * SECOND);

        SimJob owner = alpha.submit(SimJobs.unraced(1, HOUR).needing(SimJobs.shaped(3, 0, Map.of())));

        assertThat(grid.time.runUntil(() -> owner.running() == 1, SECOND)).isTrue();
        grid.time.runFor(SECOND);
        assertThat(guest.running()).isEqualTo(1);
    }

    @Test
    void usersTakeTurnsWithALicenceAndAreToldWhatTheyWaitFor() {
        worker("w", 8, 8);
        licences(2, 1);
        SimJob first = alpha.submit(Workload.of(1000, 3 * SECOND)
                .needing(SimJobs.shaped(1, 0, LICENCE))
                .by("ana"));
        SimJob misspelt = alpha.submit(Workload.of(1, SECOND).needing(SimJobs.shaped(1, 0, Map.of("matlb", 1))));
        grid.time.runFor(10 * SECOND);
        assertThat(first.waitingReason()).isEqualTo("it waits for `matlab`: the lab has 2, and too few are free");
        assertThat(misspelt.waitingReason())
                .isEqualTo("the lab has no counted resource `matlb`; did you mean `matlab`?");

        SimJob second = alpha.submit(Workload.of(1000, 3 * SECOND)
                .needing(SimJobs.shaped(1, 0, LICENCE))
                .by("bia"));
        grid.time.runFor(61 * SECOND);
        assertThat(second.succeeded).isBetween(17, 20);

        licences(1, 1);
        grid.time.runFor(7 * SECOND);
        assertThat(first.running() + second.running()).isEqualTo(1);
    }

    @Property(tries = 30, seed = "11")
    void nothingIsEverOverbookedWhateverCrashesAndEveryJobEnds(@ForAll @LongRange(max = 1_000_000) long seed) {
        grid = new SimGrid(seed);
        alpha = grid.lab("alpha");
        SimLab beta = grid.lab("beta");
        RandomGenerator random = grid.random;
        List<SimWorker> workers = List.of(worker("a", 8, 16), worker("b", 4, 16), worker("c", 2, 4));
        licences(3, 3);
        Map<SimJob, ResourceRequest> jobs = new LinkedHashMap<>();
        for (int n = 0; n < 6; n++) {
            boolean guest = n == 5;
            TaskNeeds needs = SimJobs.shaped(
                    1 << random.nextInt(4),
                    random.nextInt(3) * 6L * GB,
                    guest || random.nextBoolean() ? Map.of() : Map.of("matlab", 1 + random.nextInt(2)));
            long millis = 50L + random.nextInt(20_000);
            jobs.put(
                    (guest ? beta : alpha)
                            .submit(Workload.of(12, millis).needing(needs).by("user" + n % 3)),
                    needs.shape());
        }
        for (int fault = 0; fault < 6; fault++) {
            SimWorker worker = workers.get(random.nextInt(3));
            SimJob job = List.copyOf(jobs.keySet()).get(random.nextInt(6));
            List<Runnable> faults = List.of(
                    () -> restart(alpha::kill, alpha::start),
                    () -> restart(worker::kill, worker::start),
                    () -> restart(job::kill, job::start),
                    () -> worker.loseNetwork(40 * SECOND));
            grid.time.after(fault * 20L * SECOND + random.nextInt(10_000), faults.get(random.nextInt(4)));
        }

        boolean ended = grid.time.runUntil(
                () -> {
                    assertThat(jobs.entrySet().stream()
                                    .mapToInt(job -> job.getKey().running()
                                            * job.getValue().uses().getOrDefault("matlab", 0))
                                    .sum())
                            .isLessThanOrEqualTo(3);
                    for (int at = 0; at < 3; at++) {
                        SimWorker worker = workers.get(at);
                        assertThat(jobs.entrySet().stream()
                                        .mapToInt(job -> worker.running(job.getKey())
                                                * job.getValue().cpus())
                                        .sum())
                                .isLessThanOrEqualTo(8 >> at);
                        assertThat(jobs.entrySet().stream()
                                        .mapToLong(job -> worker.running(job.getKey())
                                                * job.getValue().memory())
                                        .sum())
                                .isLessThanOrEqualTo((at == 2 ? 4 : 16) * GB);
                    }
                    return jobs.keySet().stream().allMatch(SimJob::isOver);
                },
                2 * HOUR);

        assertThat(ended)
                .as(jobs.keySet().stream().map(SimJob::waitingReason).toList().toString())
                .isTrue();
        assertThat(jobs.keySet()).allMatch(job -> job.succeeded == 12);
    }

    private void restart(Runnable kill, Runnable start) {
        kill.run();
        grid.time.after(3 * SECOND, start);
    }

    @Test
    void slotsTakenFromAnotherLabsReplicasAreNotOverbooked() {
        SimWorker raced = worker("raced", 2, 8);
        worker("full", 1, 8);
        SimLab beta = grid.lab("beta");
        beta.worker("w", 3);
        grid.time.runFor(SECOND);
        SimJob guest = beta.submit(Workload.of(3, HOUR));
        grid.time.runFor(10 * SECOND);
        assertThat(raced.running(guest)).isEqualTo(2);
        SimJob owner = alpha.submit(SimJobs.unraced(2, HOUR)
                .needing(SimJobs.shaped(1, 6 * GB, Map.of()))
                .keptAtHome());
        grid.time.runFor(5 * SECOND);
        assertThat(List.of(owner.running(), raced.running(owner))).containsExactly(2, 1);
    }

    @Test
    void tasksThatUseOneLicenceDoNotStarveOneThatUsesAll() {
        worker("w", 8, 8);
        licences(3, 1);
        SimJob small = alpha.submit(SimJobs.unraced(10_000, task -> 2000 + task * 371L % 2000)
                .needing(SimJobs.shaped(1, 0, LICENCE))
                .by("ana"));
        grid.time.runFor(10 * SECOND);
        SimJob large = alpha.submit(SimJobs.unraced(1000, 3 * SECOND)
                .needing(SimJobs.shaped(1, 0, Map.of("matlab", 3)))
                .by("bia"));
        int before = small.succeeded;
        grid.time.runFor(200 * SECOND);
        assertThat(large.succeeded).isGreaterThan(15);
        assertThat(small.succeeded - before).isGreaterThan(45);
    }
}

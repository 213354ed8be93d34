package org.favorgrid.simulator.torus;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.favorgrid.simulator.cluster.IdleTimeRecovery;
import org.favorgrid.simulator.cluster.QueueDiscipline;
import org.favorgrid.simulator.cluster.trace.BatchJob;
import org.favorgrid.simulator.torus.BruteForce.Found;
import org.favorgrid.simulator.torus.TorusExperiment.Mix;
import org.favorgrid.simulator.torus.TorusExperiment.Shapes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TorusAllocatorTest {
    private static BatchJob job(int size, boolean torus) {
        return new BatchJob(0, 1, 1, size, torus);
    }

    @ParameterizedTest
    @CsvSource({"6,1,1", "5,3,1", "4,4,1", "3,2,2", "4,2,2", "2,2,4", "1,3,4"})
    void itPlacesWhatBruteForceCanAndSharesNoMidplaneOrLink(int x, int y, int z) {
        List<Integer> sides = List.of(x, y, z);
        for (TorusWiring wiring : TorusWiring.values()) {
            var geometry = new TorusGeometry(sides, wiring);
            var brute = new BruteForce(sides, wiring);
            for (boolean torus : List.of(false, true)) {
                assertThat(geometry.partitions(torus).stream().map(each -> new Found(each.size(), each.bits())))
                        .containsExactlyInAnyOrderElementsOf(brute.free(torus, new BitSet()));
            }
            for (BoxPlacement placement : BoxPlacement.values()) {
                churn(TorusRegion.whole(new TorusAllocator(geometry, placement, false)), brute, placement);
            }
        }
    }

    private static void churn(TorusRegion machine, BruteForce brute, BoxPlacement placement) {
        var random = new Random(8);
        TorusRegion free = machine;
        List<TorusRegion> held = new ArrayList<>();
        for (int step = 0; step < 300; step++) {
            if (!held.isEmpty() && random.nextInt(3) == 0) {
                free = free.plus(held.remove(random.nextInt(held.size())));
            }
            var taken = new BitSet();
            held.forEach(each -> taken.or(each.bits()));
            BatchJob job = job(1 + random.nextInt(1 + random.nextInt(machine.size())), random.nextBoolean());
            List<BitSet> possible = brute.free(job.torus(), taken).stream()
                    .filter(each -> each.size() == job.size())
                    .map(Found::bits)
                    .toList();
            TorusRegion given = free.place(job);
            if (given == null) {
                assertThat(possible).isEmpty();
                continue;
            }
            assertThat(possible).contains(given.bits());
            if (placement == BoxPlacement.LARGEST_BOX) {
                int left = largestLeft(brute, taken, given.bits());
                assertThat(possible).allMatch(other -> largestLeft(brute, taken, other) <= left);
            }
            held.add(given);
            free = free.minus(given);
        }
    }

    private static int largestLeft(BruteForce brute, BitSet taken, BitSet more) {
        var both = (BitSet) taken.clone();
        both.or(more);
        return brute.free(false, both).stream().mapToInt(Found::size).max().orElse(0);
    }

    @Test
    void aTorusOnAPlainRingLeavesItsLineOnlySingleMidplanes() {
        for (TorusWiring wiring : TorusWiring.values()) {
            TorusRegion line = TorusRegion.whole(
                    new TorusAllocator(new TorusGeometry(List.of(8, 1, 1), wiring), BoxPlacement.FIRST_FIT, false));
            TorusRegion rest = line.minus(requireNonNull(line.place(job(2, true))));
            assertThat(rest.place(job(1, true))).isNotNull();
            assertThat(rest.place(job(2, false)) != null).isEqualTo(wiring == TorusWiring.MULTI_TOROIDAL);
            assertThat(rest.place(job(6, true)) != null).isEqualTo(wiring == TorusWiring.MULTI_TOROIDAL);
        }
    }

    @Test
    void secondLinksAndBackfillingRaiseUtilizationAndABagTakesMostOfTheRest() {
        List<BatchJob> jobs = TorusExperiment.madeUp(150, 128, 1);
        var plain = new TorusExperiment(
                new TorusGeometry(List.of(8, 4, 4), TorusWiring.PLAIN), BoxPlacement.FIRST_FIT, Shapes.FAT);
        var multi = new TorusExperiment(
                new TorusGeometry(List.of(8, 4, 4), TorusWiring.MULTI_TOROIDAL), BoxPlacement.FIRST_FIT, Shapes.FAT);
        IdleTimeRecovery tori = plain.run(jobs, Mix.TORUS, QueueDiscipline.EASY, 1, 600, 1);
        IdleTimeRecovery meshes = plain.run(jobs, Mix.MESH, QueueDiscipline.EASY, 1, 600, 1);
        assertThat(multi.run(jobs, Mix.TORUS, QueueDiscipline.EASY, 1, 600, 1).local())
                .isGreaterThan(1.5 * tori.local());
        assertThat(multi.run(jobs, Mix.MESH, QueueDiscipline.EASY, 1, 600, 1).local())
                .isEqualTo(meshes.local());
        assertThat(plain.run(jobs, Mix.MESH, QueueDiscipline.FCFS, 1, 600, 1).local())
                .isLessThan(meshes.local())
                .isLessThan(plain.run(jobs, Mix.MESH, QueueDiscipline.CONSERVATIVE, 1, 600, 1)
                        .local());
        assertThat(tori.recovered()).isBetween(0.9 * tori.stranded(), tori.stranded());
        assertThat(tori.local() + tori.bag()).isBetween(0.9, 1.0);
    }
}

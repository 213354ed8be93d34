package org.favorgrid.replication;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;

class WorkQueueTest {
    @Property(seed = "8", tries = 300)
    void everyTaskIsChosenOnceNeverWhereItIsBarredAndNoWorkerThatIsWantedGoesWithout(@ForAll long seed) {
        var random = new Random(seed);
        List<WorkerId> workerIds = IntStream.range(0, 6)
                .mapToObj(n -> new WorkerId(new LabId(("" + n % 3).repeat(32)), "w" + n))
                .toList();
        var affinity = new StorageAffinity();
        var queue = new WorkQueue(affinity);
        Map<Integer, AvoidList> waiting = new HashMap<>();
        Map<Integer, List<Blob>> inputs = new HashMap<>();
        for (int task = 1; task <= 60; task++) {
            WorkerId other = workerIds.get(random.nextInt(6));
            waiting.put(
                    task,
                    random.nextInt(3) > 0
                            ? AvoidList.NONE
                            : AvoidList.NONE.and(Set.of(workerIds.get(random.nextInt(6))), Set.of(other.lab())));
            inputs.put(
                    task,
                    random.ints(random.nextInt(3), 1, 9)
                            .distinct()
                            .mapToObj(n -> new Blob("%064x".formatted(n), n * 1_000_000L))
                            .toList());
            queue.add(task, waiting.get(task), inputs.get(task));
        }

        while (!waiting.isEmpty()) {
            WorkerId site = workerIds.get(random.nextInt(6));
            Optional<TaskChoice> choice = queue.choose(site);
            assertThat(choice.isEmpty())
                    .isEqualTo(queue.unwanted().bars(site))
                    .isEqualTo(waiting.values().stream().allMatch(barred -> barred.bars(site)));
            choice.ifPresent(chosen -> {
                assertThat(waiting.remove(chosen.task()).bars(site)).isFalse();
                queue.remove(chosen.task());
                affinity.heldBy(site, inputs.get(chosen.task()));
            });
        }

        assertThat(queue.size()).isZero();
    }
}

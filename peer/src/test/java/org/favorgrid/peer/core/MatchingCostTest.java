package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.peer.core.CoreFixture.LAB;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.favorgrid.protocol.ExclusionReason;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.Value;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MatchingCostTest {
    private static final int JOBS = 200;

    private static final List<String> REQUIREMENTS = List.of(
            "memory >= 3",
            "2 < memory",
            "memory == 2.0",
            "memory =?= 2",
            "memory =!= 2",
            "memory != true",
            "memory <= \"b\"",
            "memory == \"B\"",
            "memory =?= \"B\"",
            "memory > 1 && speed < 3",
            "memory + speed > 4",
            "isUndefined(speed) || memory == 1",
            "name != \"w2\" && speed >= 2",
            "name > \"W3\"",
            "MY.memory > 1",
            "speed");

    private static final List<Value> VALUES = List.of(
            new Value.Int(1),
            new Value.Int(2),
            new Value.Int(3),
            new Value.Real(2),
            new Value.Real(2.5),
            Value.of(true),
            new Value.Text("a"),
            new Value.Text("b"),
            new Value.Text("B"),
            new Value.Text("c"));

    @ParameterizedTest
    @ValueSource(
            strings = {"memory + %d > 100", "speed > %d", "name != \"w%d\"", "regexp(\"w.*\", name) && speed > %d"})
    void jobsWithRequirementsOfTheirOwnDoNotEvaluateThemOnEachWorker(String requirement) {
        int workers = 1000;
        var lab = new CoreFixture();
        List<LinkEndpoint> links = IntStream.range(0, workers)
                .mapToObj(n -> lab.worker("w" + n, attributes(n, 0)))
                .toList();
        for (int n = 0; n < JOBS; n++) {
            submit(lab, n, requirement.formatted(n), 1);
        }

        assertThat(lab.sent(Message.Granted.class)).hasSize(JOBS);
        long atFirst = lab.core.evaluations();
        assertThat(atFirst).isLessThan(10L * JOBS + workers);

        lab.now += 60_000;
        IntStream.range(0, workers)
                .forEach(n -> lab.say(links.get(n), new Message.Condition(WorkerAvailability.OPEN, attributes(n, n))));
        assertThat(lab.sent(Message.class)).isEmpty();
        assertThat(lab.core.evaluations()).as("no job reads the load").isEqualTo(atFirst);

        IntStream.range(workers, 2 * workers).forEach(n -> lab.worker("w" + n, attributes(n, 0)));
        assertThat(lab.sent(Message.Supply.class)).hasSize(JOBS);
        assertThat(lab.core.evaluations() - atFirst).isLessThan((long) JOBS + workers + 1);
    }

    @Property(tries = 60, seed = "1")
    void eachJobIsOfferedExactlyTheWorkersThatItsRequirementIsTrueOfAsWorkersChange(@ForAll long seed) {
        var random = new Random(seed);
        var lab = new CoreFixture();
        Map<String, LinkEndpoint> links = new HashMap<>();
        Map<String, Attributes> workers = new HashMap<>();
        Map<JobId, String> jobs = new HashMap<>();
        Map<JobId, Message.Supply> told = new HashMap<>();
        int names = random.nextBoolean() ? 6 : 200;
        for (int round = 0; round < 12; round++) {
            for (int change = 0; change < names / 2; change++) {
                String name = "w" + random.nextInt(names);
                List<WorkerAttribute> stated = Stream.of("memory", "speed")
                        .filter(each -> random.nextInt(5) > 0)
                        .map(each -> WorkerAttribute.of(
                                each, VALUES.get(random.nextInt(random.nextBoolean() ? 2 : VALUES.size()))))
                        .toList();
                LinkEndpoint link = links.get(name);
                workers.put(name, Attributes.ofWorker(stated, name, "alpha", "default"));
                if (link == null) {
                    links.put(name, lab.worker(name, stated));
                } else if (random.nextInt(3) > 0) {
                    lab.say(link, new Message.Condition(WorkerAvailability.OPEN, stated));
                } else {
                    lab.core.closed(link, 0);
                    links.remove(name);
                    workers.remove(name);
                }
            }
            String requirement = REQUIREMENTS.get(random.nextInt(REQUIREMENTS.size()));
            jobs.put(submit(lab, round, requirement, 0), requirement);
            lab.sent(Message.Supply.class).forEach(supply -> told.put(supply.job(), supply));

            jobs.forEach((job, text) -> {
                Message.Supply supply = requireNonNull(told.get(job));
                long matching = workers.values().stream()
                        .filter(each -> Expression.parse(text).evaluate(each, 0).isTrue())
                        .count();
                assertThat(supply.slots()).as(text).isEqualTo(matching);
                assertThat(supply.excluded().stream()
                                .mapToInt(ExclusionReason::workers)
                                .sum())
                        .isEqualTo(workers.size() - matching);
            });
        }
    }

    private static List<WorkerAttribute> attributes(int worker, int load) {
        return List.of(
                WorkerAttribute.of("memory", new Value.Int(50L * (1 + worker % 4))),
                WorkerAttribute.of("speed", new Value.Real(worker + 0.5)),
                WorkerAttribute.of("load", new Value.Int(load)));
    }

    private static JobId submit(CoreFixture lab, int number, String requirement, int slots) {
        var job = new JobId(LAB, "ana", "%012x".formatted(number) + "0".repeat(20));
        lab.say(
                lab.open(Role.USER, "ana"),
                new Message.Introduction(
                        job, TaskNeeds.NONE.and(new TaskNeeds.Requirement(requirement, "")), List.of()),
                Message.Demand.of(job, slots, true));
        return job;
    }
}

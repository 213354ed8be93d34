package org.favorgrid.simulator.faults;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.replication.SchedulingOptions;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimWorker;
import org.favorgrid.simulator.grid.Workload;

/** A small grid and its jobs, all drawn from the grid's seed. Every job could end if nothing went wrong. */
final class RandomGrid {
    private static final List<String> LABS = List.of("alpha", "beta", "gamma");
    private static final List<String> USERS = List.of("ana", "bo", "cy");

    /** The longest tasks of a job: many to a slot's queue, within the time-outs, or beyond them. */
    private static final List<Integer> TASK_MILLIS = List.of(150, 6_000, 6_000, 90_000);

    private static final TaskNeeds WIDE = needs(2, Map.of());

    /** It is true at any time, but has the peer look at the wall clock. */
    private static final TaskNeeds TIMED = TaskNeeds.NONE.and(new TaskNeeds.Requirement("time() == time()", ""));

    final List<SimLab> labs = new ArrayList<>();
    final List<SimWorker> workers = new ArrayList<>();
    final List<SimJob> jobs = new ArrayList<>();

    /** The longest tasks of most of its jobs. */
    final int taskMillis;

    private final SeededRandom dice;
    private final int units;
    private final Consumer<String> story;

    /** Most of its tasks need the counted resource. */
    private final boolean counting;

    /** The last lab makes its results up, so it has no users, and all jobs that may go there are verified. */
    private final boolean hasLiar;

    /** Each lab has so many units of the counted resource. */
    RandomGrid(SimGrid grid, SeededRandom dice, int units, Consumer<String> story) {
        this.dice = dice;
        this.units = units;
        this.story = story;
        taskMillis = dice.oneOf(TASK_MILLIS);
        int size = dice.oneOf(List.of(1, 2, 2, 3, 3));
        hasLiar = size > 1 && dice.oneIn(5);
        counting = dice.oneIn(4);
        for (int number = 0; number < size; number++) {
            addLab(grid.lab(LABS.get(number)), hasLiar && number == size - 1);
        }
        for (String user : USERS.subList(0, dice.oneOf(List.of(1, 1, 2, 2, 3)))) {
            addJob(dice.oneOf(labs.subList(0, hasLiar ? size - 1 : size)), user);
        }
    }

    private void addLab(SimLab lab, boolean lies) {
        labs.add(lab);
        int size = dice.from(1, 3);
        lab.rules(new LabRules(
                List.of(), Map.of(), Map.of(), Map.of(ResourceCheck.RESOURCE, new LabRules.Resource(units, "")), size));
        var told = new StringJoiner(
                ", ",
                "lab " + lab + (lies ? ", which makes its results up," : "") + " has " + Texts.count(units, "licence")
                        + " and ",
                "");
        for (int number = 1; number <= size; number++) {
            int slots = dice.from(number == 1 ? WIDE.shape().cpus() : 1, 3);
            double speed = dice.oneOf(List.of(0.5, 1.0, 1.0, 2.0));
            String name = lab + "-" + number;
            workers.add(lab.worker(name, slots, new CheckableMachine(speed, lies)));
            told.add(name + " (" + Texts.count(slots, "slot") + " of speed " + speed + ")");
        }
        story.accept(told.toString());
    }

    private void addJob(SimLab lab, String user) {
        int longest = dice.oneIn(4) ? dice.oneOf(TASK_MILLIS) : taskMillis;
        int[] work = IntStream.range(0, dice.from(1, longest < 1000 ? 24 : 10))
                .map(task -> dice.from(longest / 10, longest))
                .toArray();
        int replicas = dice.oneOf(List.of(1, 2, 4));
        Workload workload = Workload.of(work.length, task -> work[task - 1])
                .by(user)
                .readInPagesOf(dice.from(1, 4))
                .replicas(replicas);
        var told = new StringJoiner(", ", user + " in " + lab + " runs ", "");
        told.add(Texts.count(work.length, "task") + " of up to " + longest + " ms")
                .add(replicas + " at most of each at once");
        if (dice.oneIn(4)) {
            int most = dice.from(1, 4);
            workload.atOnce(most);
            told.add("-j " + most);
        }
        if (dice.oneIn(4)) {
            workload.failing(task -> task % 5 == 0);
            told.add("every fifth failing");
        }
        if (dice.oneIn(4)) {
            workload.savingEvery(longest / 3);
            told.add("with checkpoints");
            if (hasLiar) {
                workload.keptAtHome();
                told.add("at home only");
            }
        } else if (hasLiar || dice.oneIn(4)) {
            double share = dice.oneOf(List.of(0.1, 0.5, 1.0));
            workload.with(SchedulingOptions.DEFAULT.withReplicas(replicas).verifying(share));
            told.add("verifying " + Math.round(share * 100) + "%");
        }
        List<TaskNeeds> parts = Stream.generate(this::someNeeds)
                .limit(dice.oneOf(List.of(1, 1, 2, 3)))
                .distinct()
                .toList();
        told.add("needing " + parts.stream().map(RandomGrid::describe).collect(Collectors.joining(" or ")));
        story.accept(told.toString());
        jobs.add(lab.submit(workload.needing(parts.toArray(TaskNeeds[]::new))));
    }

    private TaskNeeds someNeeds() {
        return dice.oneIn(6) != counting
                ? needs(1, Map.of(ResourceCheck.RESOURCE, dice.from(1, units)))
                : dice.oneOf(List.of(TaskNeeds.NONE, TaskNeeds.NONE, TaskNeeds.NONE, WIDE, TIMED));
    }

    private static TaskNeeds needs(int cpus, Map<String, Integer> uses) {
        return new TaskNeeds(new ResourceRequest(cpus, 0, 0, uses), 0, 0, List.of(), "");
    }

    private static String describe(TaskNeeds needs) {
        Integer licences = needs.shape().uses().get(ResourceCheck.RESOURCE);
        return licences != null
                ? Texts.count(licences, "licence")
                : needs.equals(TIMED)
                        ? "the time of day"
                        : Texts.count(needs.shape().cpus(), "core");
    }
}

package org.favorgrid.simulator.faults;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

/** Builds a small grid with jobs and streams, all drawn from the seed. Every job could end if nothing went wrong. */
final class RandomGrid {
    private static final List<String> LABS = List.of("alpha", "beta", "gamma");
    private static final List<String> USERS = List.of("ana", "bo", "cy");

    /**
     * The choices for the length of a job's longest task. Tasks are short enough for many to queue at a slot, or
     * shorter than the time-outs, or longer than them.
     */
    private static final List<Integer> TASK_MILLIS = List.of(150, 6_000, 6_000, 90_000);

    private static final TaskNeeds WIDE = needs(2, Map.of());

    /** This requirement is always true, but it makes the peer read the wall clock. */
    private static final TaskNeeds TIMED = TaskNeeds.NONE.and(new TaskNeeds.Requirement("time() == time()", ""));

    final List<SimLab> labs = new ArrayList<>();
    final List<SimWorker> workers = new ArrayList<>();
    final List<SimJob> jobs = new ArrayList<>();

    /** The longest duration of a task in most of this grid's jobs. */
    final int taskMillis;

    private final SeededRandom draw;
    private final int units;
    private final Consumer<String> story;

    /** Whether most of this grid's tasks need the counted resource. */
    private final boolean counting;

    /**
     * Whether the last lab makes its results up. If so, it has no users, and all jobs that may go there are verified.
     */
    private final boolean hasLiar;

    /** Builds a grid in which each lab has the given number of units of the counted resource. */
    RandomGrid(SimGrid grid, SeededRandom draw, int units, Consumer<String> story) {
        this.draw = draw;
        this.units = units;
        this.story = story;
        taskMillis = draw.oneOf(TASK_MILLIS);
        int size = draw.oneOf(List.of(1, 2, 2, 3, 3));
        hasLiar = size > 1 && draw.oneIn(5);
        counting = draw.oneIn(4);
        for (int number = 0; number < size; number++) {
            addLab(grid.lab(LABS.get(number)), hasLiar && number == size - 1);
        }
        for (String user : USERS.subList(0, draw.oneOf(List.of(1, 1, 2, 2, 3)))) {
            addJob(draw.oneOf(labs.subList(0, hasLiar ? size - 1 : size)), user);
        }
    }

    private void addLab(SimLab lab, boolean lies) {
        labs.add(lab);
        int size = draw.from(1, 3);
        lab.rules(new LabRules(
                List.of(), Map.of(), Map.of(), Map.of(ResourceCheck.RESOURCE, new LabRules.Resource(units, "")), size));
        var told = new StringJoiner(
                ", ",
                "lab " + lab + (lies ? ", which makes its results up," : "") + " has " + Texts.count(units, "licence")
                        + " and ",
                "");
        for (int number = 1; number <= size; number++) {
            int slots = draw.from(number == 1 ? WIDE.shape().cpus() : 1, 3);
            double speed = draw.oneOf(List.of(0.5, 1.0, 1.0, 2.0));
            String name = lab + "-" + number;
            workers.add(lab.worker(name, slots, new CheckableMachine(speed, lies)));
            told.add(name + " (" + Texts.count(slots, "slot") + " of speed " + speed + ")");
        }
        story.accept(told.toString());
    }

    private void addJob(SimLab lab, String user) {
        int longest = draw.oneIn(4) ? draw.oneOf(TASK_MILLIS) : taskMillis;
        int tasks = draw.from(1, longest < 1000 ? 24 : 10);
        Optional<Workload.StreamShape> stream =
                draw.oneIn(4) ? Optional.of(someStream(tasks, longest)) : Optional.empty();
        int[] work = IntStream.range(
                        0, stream.map(shape -> shape.items() * shape.stages()).orElse(tasks))
                .map(task -> draw.from(longest / 10, longest))
                .toArray();
        int replicas = draw.oneOf(List.of(1, 2, 4));
        Workload workload = stream.map(shape -> Workload.streaming(shape, task -> work[task - 1]))
                .orElseGet(() -> Workload.of(work.length, task -> work[task - 1]))
                .by(user)
                .readInPagesOf(draw.from(1, 4))
                .replicas(replicas);
        var told = new StringJoiner(", ", user + " in " + lab + " runs ", "");
        told.add(Texts.count(work.length, "task") + " of up to " + longest + " ms");
        stream.ifPresent(shape -> told.add(describe(shape)));
        told.add(replicas + " at most of each at once");
        if (draw.oneIn(4)) {
            int most = draw.from(1, 4);
            workload.atOnce(most);
            told.add("-j " + most);
        }
        if (draw.oneIn(4)) {
            workload.failing(task -> task % 5 == 0);
            told.add("every fifth failing");
        }
        boolean savesCheckpoints = draw.oneIn(4);
        if (savesCheckpoints) {
            workload.savingEvery(longest / 3);
            told.add("with checkpoints");
        }
        // Neither a job with checkpoints nor a stream can be verified.
        if (savesCheckpoints || stream.isPresent()) {
            if (hasLiar) {
                workload.keptAtHome();
                told.add("at home only");
            }
        } else if (hasLiar || draw.oneIn(4)) {
            double share = draw.oneOf(List.of(0.1, 0.5, 1.0));
            workload.with(SchedulingOptions.DEFAULT.withReplicas(replicas).verifying(share));
            told.add("verifying " + Math.round(share * 100) + "%");
        }
        List<TaskNeeds> parts = Stream.generate(this::someNeeds)
                .limit(Math.min(
                        draw.oneOf(List.of(1, 1, 2, 3)),
                        stream.map(Workload.StreamShape::stages).orElse(Integer.MAX_VALUE)))
                .distinct()
                .toList();
        told.add("needing " + parts.stream().map(RandomGrid::describe).collect(Collectors.joining(" or ")));
        story.accept(told.toString());
        jobs.add(lab.submit(workload.needing(parts.toArray(TaskNeeds[]::new))));
    }

    /**
     * Returns a stream with about the given number of tasks. Its items may come all at once, and its deadline may be
     * too short to meet.
     */
    private Workload.StreamShape someStream(int tasks, int longest) {
        int stages = draw.from(1, 3);
        return new Workload.StreamShape(
                (tasks + stages - 1) / stages,
                stages,
                draw.oneOf(List.of(0, longest / 4, longest)),
                draw.oneOf(List.of(0, longest, 4 * stages * longest)),
                draw.oneOf(List.of(1, 2, 100)));
    }

    private static String describe(Workload.StreamShape shape) {
        return "as a stream of " + Texts.count(shape.items(), "item") + " " + shape.gapMillis() + " ms apart through "
                + Texts.count(shape.stages(), "stage") + " of " + shape.maxRunning() + " at once"
                + (shape.deadlineMillis() == 0 ? "" : " within " + shape.deadlineMillis() + " ms");
    }

    private TaskNeeds someNeeds() {
        return draw.oneIn(6) != counting
                ? needs(1, Map.of(ResourceCheck.RESOURCE, draw.from(1, units)))
                : draw.oneOf(List.of(TaskNeeds.NONE, TaskNeeds.NONE, TaskNeeds.NONE, WIDE, TIMED));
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

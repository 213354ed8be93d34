package org.favorgrid.jobspec.sweep;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.shell.ShellSyntaxException;
import org.favorgrid.protocol.Limits;
import org.jspecify.annotations.Nullable;

/**
 * A parameter sweep, which repeats each task of another description for every combination of the axes' values. The last
 * axis changes fastest.
 */
public final class Sweep implements JobDescription {
    /** Opens the axes, once the first command is known. */
    public interface Axes {
        List<SweepAxis> open(TaskSpec first, Consumer<String> notes) throws IOException;
    }

    static final String TOO_MANY = "the sweep has more than the limit of 100,000,000 tasks. Split it";
    private static final int MAX_NOTES = 10;

    private static final int MAX_COMMANDS_READ_TWICE = 1000;

    private final JobDescription commands;
    private final Queue<TaskSpec> commandsAhead = new ArrayDeque<>();
    private final long seed;
    private final List<SweepAxis> axes;
    private final SweepParameters parameters;
    private final SeedGenerator seeds;
    private final Set<String> notes = new LinkedHashSet<>();
    private final BitSet used = new BitSet();
    private final List<Iterator<List<String>>> cursors = new ArrayList<>();
    private final List<List<String>> rows = new ArrayList<>();
    private Optional<TaskSpec> command;
    private @Nullable TaskTemplate template;
    private int entry;
    private int task;

    /** The commands' transfers are all inferred. Another seed gives every task another {seed}. */
    public Sweep(JobDescription commands, Axes opener, long seed) throws IOException {
        this.commands = commands;
        this.seed = seed;
        command = commands.next();
        axes = command.isPresent() ? opener.open(command.get(), this::note) : List.of();
        parameters = new SweepParameters(axes);
        seeds = new SeedGenerator(seed);
        if (axes.stream().mapToDouble(SweepAxis::size).reduce(Math.max(1, (double) commands.size()), (a, b) -> a * b)
                > Limits.TASKS) {
            throw problem(0, TOO_MANY);
        }
    }

    @Override
    public long size() {
        return axes.stream().mapToLong(SweepAxis::size).reduce(commands.size(), (a, b) -> a * b);
    }

    @Override
    public String label() {
        return commands.label();
    }

    @Override
    public Optional<TaskSpec> next() throws IOException {
        if (template != null && !advance()) {
            template = null;
            command = nextCommand();
        }
        if (command.isEmpty()) {
            return Optional.empty();
        }
        if (command.get().isBarrier()) {
            Optional<TaskSpec> barrier = command;
            command = nextCommand();
            return barrier;
        }
        try {
            if (template == null) {
                template = new TaskTemplate(command.get(), parameters, this::note);
                used.or(template.used());
                entry++;
                rewind(0);
            }
            return Optional.of(fill(template));
        } catch (IllegalArgumentException | ShellSyntaxException e) {
            throw problem(command.get().line(), String.valueOf(e.getMessage()));
        }
    }

    /** The commands may come through a pipe, so they are held in memory for both readers. */
    @Override
    public Optional<JobDescription> secondReader() throws IOException {
        while (commandsAhead.size() < MAX_COMMANDS_READ_TWICE) {
            Optional<TaskSpec> next = commands.next();
            if (next.isEmpty()) {
                List<TaskSpec> all =
                        Stream.concat(command.stream(), commandsAhead.stream()).toList();
                return Optional.of(new Sweep(JobDescription.of(label(), all), (first, ignored) -> axes, seed));
            }
            commandsAhead.add(next.get());
        }
        return Optional.empty();
    }

    @Override
    public List<String> notes() {
        // Beside these two, a parameter that nothing uses is the way to repeat a run.
        boolean repeats = used.get(parameters.seed()) || used.get(parameters.task());
        for (int index = 0; !repeats && index < parameters.given(); index++) {
            if (!used.get(index) && (!parameters.isColumn(index) || used.isEmpty())) {
                note("{" + parameters.name(index) + "} is never used, so the same command runs for each of its values");
                break;
            }
        }
        return Stream.concat(commands.notes().stream(), notes.stream()).toList();
    }

    @Override
    public void close() throws IOException {
        commands.close();
    }

    private Optional<TaskSpec> nextCommand() throws IOException {
        return commandsAhead.isEmpty() ? commands.next() : Optional.of(commandsAhead.remove());
    }

    private TaskSpec fill(TaskTemplate current) {
        task++;
        List<String> values = new ArrayList<>(parameters.given() + 2);
        rows.forEach(values::addAll);
        Map<String, String> shown = new LinkedHashMap<>();
        for (int index = 0; index < values.size(); index++) {
            shown.put(parameters.name(index), values.get(index));
        }
        values.add(Integer.toString(task));
        if (current.used().get(parameters.seed())) {
            values.add(Integer.toString(seeds.next(entry, shown, task)));
            shown.put("seed", values.get(parameters.seed()));
        }
        return current.fill(values, shown);
    }

    private boolean advance() {
        for (int axis = axes.size() - 1; axis >= 0; axis--) {
            if (cursors.get(axis).hasNext()) {
                rows.set(axis, cursors.get(axis).next());
                rewind(axis + 1);
                return true;
            }
        }
        return false;
    }

    private void rewind(int from) {
        cursors.subList(from, cursors.size()).clear();
        rows.subList(from, rows.size()).clear();
        for (SweepAxis axis : axes.subList(from, axes.size())) {
            Iterator<List<String>> cursor = axis.rows();
            cursors.add(cursor);
            rows.add(cursor.next());
        }
    }

    private void note(String note) {
        if (notes.size() < MAX_NOTES) {
            notes.add(note);
        }
    }
}

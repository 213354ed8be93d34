package org.favorgrid.jobspec.sweep;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.favorgrid.base.Glob;
import org.favorgrid.base.Require;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.shell.QuotingContexts;
import org.favorgrid.jobspec.windows.WindowsTemplate;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.TaskShell;

/**
 * Fills a sweep's values into the placeholders of a task's command and paths. A bad template is an
 * IllegalArgumentException.
 */
final class TaskTemplate {
    private static final int MAX_PLACEHOLDERS = 1000;

    private record Hole(Placeholder placeholder, int parameter, UnaryOperator<String> writer) {}

    private record Text(String source, List<Hole> holes) {
        String fill(List<String> values) {
            var text = new StringBuilder();
            int done = 0;
            for (Hole hole : holes) {
                text.append(source, done, hole.placeholder.start());
                try {
                    text.append(hole.writer.apply(hole.placeholder.part(values.get(hole.parameter))));
                } catch (IllegalArgumentException e) {
                    throw new IllegalArgumentException(hole.placeholder + " " + e.getMessage(), e);
                }
                done = hole.placeholder.end();
                checkLength(text.length());
            }
            return text.append(source, done, source.length()).toString();
        }
    }

    private final TaskSpec task;
    private final SweepParameters parameters;
    private final BitSet used = new BitSet();
    private final List<PlaceholderTypos.UnknownName> unknownNames = new ArrayList<>();
    private final Function<List<String>, String> command;
    private final List<Text> inputs;
    private final List<Text> outputs;
    private final List<Text> checkpoint;
    private final List<Text> appends;

    TaskTemplate(TaskSpec task, SweepParameters parameters, Consumer<String> notes) {
        this.task = task;
        this.parameters = parameters;
        var files = (TaskTransfers.Inferred) task.transfers();
        checkLength(task.command().length());
        boolean isBash = task.profile().isBash();
        command = task.profile().shell().runsOnWindows()
                ? forWindows(task.command())
                : (isBash ? command(task.command()) : plain(task.command(), UnaryOperator.identity()))::fill;
        inputs = files.inputs().stream().map(this::path).toList();
        outputs = files.outputs().stream().map(this::path).toList();
        checkpoint = files.checkpoint().stream().map(this::path).toList();
        appends = files.appends().stream().map(this::path).toList();
        new PlaceholderTypos(task.command(), isBash, parameters, used, notes).check(unknownNames);
    }

    BitSet used() {
        return used;
    }

    TaskSpec fill(List<String> values, Map<String, String> shown) {
        String filled = command.apply(values);
        checkLength(filled.length() > Limits.COMMAND_BYTES / 3 ? filled.getBytes(UTF_8).length : 0);
        return new TaskSpec(
                task.line(),
                filled,
                shown,
                new TaskTransfers.Inferred(
                        fill(inputs, values), fill(outputs, values), fill(checkpoint, values), fill(appends, values)),
                task.profile());
    }

    String firstOutput(List<String> values) {
        return outputs.get(0).fill(values);
    }

    private static List<String> fill(List<Text> paths, List<String> values) {
        return paths.isEmpty()
                ? List.of()
                : paths.stream().map(path -> path.fill(values)).toList();
    }

    /** Braces that name no parameter may be a block of PowerShell's, so only near misses count as mistakes. */
    private Function<List<String>, String> forWindows(String source) {
        List<Hole> holes = new ArrayList<>();
        for (Placeholder placeholder : placeholders(source)) {
            if (source.startsWith("@", placeholder.start() - 1)
                    && task.profile().shell() == TaskShell.POWERSHELL) {
                continue;
            }
            if (isKnown(placeholder)) {
                holes.add(hole(placeholder, UnaryOperator.identity()));
            } else {
                unknownNames.add(new PlaceholderTypos.UnknownName(
                        placeholder, source, task.profile().shell() == TaskShell.CMD, false));
            }
        }
        WindowsTemplate template = WindowsTemplate.of(
                task.profile().shell(),
                source,
                holes.stream()
                        .map(hole -> new WindowsTemplate.Gap(hole.placeholder.start(), hole.placeholder.end()))
                        .toList());
        return values -> template.fill(holes.stream()
                .map(hole -> hole.placeholder.part(values.get(hole.parameter)))
                .toList());
    }

    private static List<Placeholder> placeholders(String source) {
        List<Placeholder> found = Placeholder.in(source);
        Require.that(
                found.size() <= MAX_PLACEHOLDERS,
                "the command has more than the limit of 1,000 pairs of braces. Move it into a script");
        return found;
    }

    private Text command(String source) {
        List<Placeholder> found = placeholders(source);
        var replaced = new BitSet();
        found.stream().filter(this::isKnown).forEach(known -> replaced.set(known.start(), known.end()));
        var gaps = new QuotingContexts(source, replaced);
        List<Hole> holes = new ArrayList<>();
        for (Placeholder placeholder : found) {
            gaps.at(placeholder.start(), placeholder.end()).ifPresent(gap -> {
                if (isKnown(placeholder)) {
                    holes.add(hole(placeholder, gap::write));
                } else {
                    unknownNames.add(new PlaceholderTypos.UnknownName(
                            placeholder, source, gap.isBare(), gap.isInSingleQuotes()));
                }
            });
        }
        return new Text(source, holes);
    }

    private Text path(String source) {
        return plain(source, Glob::escape);
    }

    private Text plain(String source, UnaryOperator<String> writer) {
        List<Hole> holes = new ArrayList<>();
        for (Placeholder placeholder : Placeholder.in(source)) {
            if (isKnown(placeholder)) {
                holes.add(hole(placeholder, writer));
            } else {
                unknownNames.add(new PlaceholderTypos.UnknownName(placeholder, source, true, false));
            }
        }
        return new Text(source, holes);
    }

    private boolean isKnown(Placeholder placeholder) {
        return placeholder.hasKnownModifier() && parameters.indexOf(placeholder.name()) >= 0;
    }

    private Hole hole(Placeholder placeholder, UnaryOperator<String> writer) {
        int parameter = parameters.indexOf(placeholder.name());
        used.set(parameter);
        return new Hole(placeholder, parameter, writer);
    }

    private static void checkLength(int length) {
        Require.that(
                length <= Limits.COMMAND_BYTES,
                "the command is longer than the limit of 100 KiB. Move it into a script, or its data into a file");
    }
}

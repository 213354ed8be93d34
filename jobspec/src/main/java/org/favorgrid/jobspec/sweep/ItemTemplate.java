package org.favorgrid.jobspec.sweep;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.favorgrid.base.Glob;
import org.favorgrid.base.Require;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;

/**
 * Fills {item} and {task} into the command and paths of a stream's stage. A bad template is an
 * IllegalArgumentException.
 */
public final class ItemTemplate {
    private static final SweepParameters ITEM = new SweepParameters(List.of(new SweepAxis() {
        @Override
        public List<String> names() {
            return List.of("item");
        }

        @Override
        public long size() {
            return 1;
        }

        @Override
        public Iterator<List<String>> rows() {
            return List.of(List.of("item")).iterator();
        }
    }));

    private final TaskTemplate template;
    private final boolean hasOutput;

    /** The output may be nothing. */
    public ItemTemplate(TaskSpec task, String output, Consumer<String> notes) {
        var files = (TaskTransfers.Inferred) task.transfers();
        hasOutput = !output.isEmpty();
        List<String> outputs = hasOutput
                ? Stream.concat(Stream.of(output), files.outputs().stream()).toList()
                : files.outputs();
        template = new TaskTemplate(
                new TaskSpec(task.line(), task.command(), Map.of(), files.withOutputs(outputs), task.profile()),
                ITEM,
                notes);
        Require.that(
                !template.used().get(ITEM.seed()), "a stream has no {seed}. Use {task}, which is the item's number");
        Require.that(
                !hasOutput || !Glob.isPattern(template.firstOutput(values("item", 1))),
                "the output is a pattern. Name the one file or folder that the next stage takes");
    }

    /** The stage's output is among the task's only if it names others, so that otherwise all its files come back. */
    public TaskSpec task(String item, long number) {
        Map<String, String> parameters = Map.of("item", item);
        TaskSpec task = template.fill(values(item, number), parameters);
        var files = (TaskTransfers.Inferred) task.transfers();
        return hasOutput && files.outputs().size() == 1
                ? new TaskSpec(task.line(), task.command(), parameters, files.withOutputs(List.of()), task.profile())
                : task;
    }

    /** The stage's output for an item, or nothing if it has none. */
    public String output(String item, long number) {
        return hasOutput ? Glob.unescape(template.firstOutput(values(item, number))) : "";
    }

    private static List<String> values(String item, long number) {
        return List.of(item, Long.toString(number));
    }
}

package org.favorgrid.broker.stream;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.ItemRecord;
import org.favorgrid.broker.plan.ItemFiles;
import org.favorgrid.broker.plan.StreamPlanner;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.pipeline.Pipeline;
import org.favorgrid.jobspec.pipeline.WatchPattern;
import org.favorgrid.jobspec.shell.ShellSyntaxException;
import org.favorgrid.jobspec.sweep.ItemTemplate;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;

/** Gives the task and the output path of each stage for an item. Each stage is first tried on a sample item, to find mistakes early. */
final class StageTemplates {
    /** No real path contains this, so a file that the sample item's task takes is one that every item's task takes. */
    private static final String SAMPLE = "favor-item";

    private final Pipeline pipeline;
    private final String folder;
    private final List<ItemTemplate> templates = new ArrayList<>();
    private boolean endsByAppending;

    StageTemplates(Pipeline pipeline, JobRequest request, StreamPlanner planner, Consumer<String> notes) {
        this.pipeline = pipeline;
        folder = request.folder() + "/";
        // If the watched folder is a link, the sample is put elsewhere. It would cause a warning there that real items
        // do not.
        String sample = samplePathIn(pipeline.watch()
                .map(WatchPattern::root)
                .filter(root -> !Files.isSymbolicLink(FileNames.resolve(request.folder(), root)))
                .orElse(""));
        for (Pipeline.Stage stage : pipeline.stages()) {
            try {
                int position = templates.size();
                templates.add(new ItemTemplate(stage.task(), stage.output(), notes));
                String output = output(position, sample, 0);
                endsByAppending = planner.addStage(
                        sampleTask(position, sample),
                        new ItemFiles(takesAFile(position) ? sample : "", "", "", output),
                        notes);
                sample = output.isEmpty() ? sample : samplePathIn(JobPaths.parent(output));
            } catch (IllegalArgumentException | ShellSyntaxException e) {
                throw problem(stage, String.valueOf(e.getMessage()));
            } catch (IOException e) {
                throw problem(
                        stage,
                        "cannot read an input: " + FileTrees.describe(e) + ". Make it readable, or move it away");
            }
        }
    }

    int size() {
        return templates.size();
    }

    String name(int stage) {
        return pipeline.stages().get(stage).name();
    }

    /** Returns the index of the stage with this name, or -1. */
    int named(String name) {
        return IntStream.range(0, size())
                .filter(stage -> name(stage).equals(name))
                .findFirst()
                .orElse(-1);
    }

    /** Whether the stage's item is a file. A line of input is mere text until a stage has made a file of it. */
    boolean takesAFile(int stage) {
        return pipeline.watch().isPresent()
                || pipeline.stages().stream()
                        .limit(stage)
                        .anyMatch(earlier -> !earlier.output().isEmpty());
    }

    TaskSpec task(int stage, String value, long item) {
        return templates.get(stage).task(value, item);
    }

    /** Returns the stage's output for an item, as a path in the job folder, or an empty string if it has none. */
    String output(int stage, String value, long item) {
        String written = templates.get(stage).output(value, item);
        if (pipeline.stages().get(stage).output().isEmpty()) {
            return "";
        }
        String path = Path.of(written.startsWith(folder) ? written.substring(folder.length()) : written)
                .normalize()
                .toString();
        Require.that(
                JobPaths.isPlain(path),
                "the output '"
                        + Texts.brief(
                                value.contains(SAMPLE)
                                        ? pipeline.stages().get(stage).output()
                                        : written,
                                200)
                        + "' is not a path inside the pipeline's folder. Only files below it can come back");
        return path;
    }

    /** Returns the paths that an item has, or will make from its stage on. A last output that all items append to is left out. */
    Set<String> claims(ItemRecord item) {
        Set<String> paths = new HashSet<>(List.of(item.origin(), item.value()));
        String value = item.value();
        try {
            for (int stage = named(item.stage()); stage < size() - (endsByAppending ? 1 : 0); stage++) {
                String output = output(stage, value, item.id());
                value = output.isEmpty() ? value : output;
                paths.add(value);
            }
        } catch (IllegalArgumentException e) {
            // It will be set aside at that stage, and goes no further.
        }
        return paths;
    }

    private static String samplePathIn(String parent) {
        return JobPaths.child(parent, SAMPLE + "/" + SAMPLE + ".0");
    }

    /** Returns the sample item's task, without the inputs that only a real item has. */
    private TaskSpec sampleTask(int stage, String sample) {
        TaskSpec task = task(stage, sample, 0);
        List<String> written =
                ((TaskTransfers.Inferred) pipeline.stages().get(stage).task().transfers()).inputs();
        var files = (TaskTransfers.Inferred) task.transfers();
        return new TaskSpec(
                task.line(),
                task.command(),
                Map.of(),
                files.withInputs(
                        files.inputs().stream().filter(written::contains).toList()),
                task.profile());
    }

    /** Makes the error for the stage that is on this line. */
    FavorException problemAt(int line, String causeAndRemedy) {
        return problem(
                pipeline.stages().stream()
                        .filter(stage -> stage.task().line() == line)
                        .findFirst()
                        .orElse(pipeline.stages().get(0)),
                causeAndRemedy);
    }

    private FavorException problem(Pipeline.Stage stage, String causeAndRemedy) {
        return new FavorException("%s:%d: stage %s: %s"
                .formatted(pipeline.label(), stage.task().line(), stage.name(), Texts.sentence(causeAndRemedy)));
    }
}

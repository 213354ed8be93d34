package org.favorgrid.jobspec.options;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Quantities;
import org.favorgrid.base.Texts;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.pipeline.Pipeline;
import org.favorgrid.jobspec.pipeline.WatchPattern;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.store.TomlTable;

/** Reads a pipeline file: what to watch, a deadline, and stages. The options of a job stand at its top, and those of a task in a stage too. */
public final class PipelineToml {
    private static final int MAX_MEBIBYTES = 16;
    private static final long USUAL_SETTLE_MILLIS = 1000;
    private static final String WATCH = "watch";
    private static final String SETTLE = "settle";
    private static final String DEADLINE = "deadline";
    private static final String STAGE = "stage";
    private static final String COMMAND = "command";
    private static final String OUTPUT = "output";

    private final Path file;
    private final Path folder;
    private final TomlTable toml;
    private final JobToml reader;
    private final JobOptions commandLine;

    public PipelineToml(Path file, JobOptions commandLine) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new FavorException(file + (Files.exists(file) ? " is not a file" : " does not exist")
                    + ". Give a pipeline in TOML; see `favor stream --help`.");
        }
        this.file = file;
        this.commandLine = commandLine;
        folder = JobSource.folderOf(file);
        toml = TomlTable.read(file, MAX_MEBIBYTES);
        if (toml.tables(STAGE).isEmpty()
                && (toml.keys().contains(COMMAND) || toml.keys().isEmpty())) {
            throw toml.problem(
                    STAGE, "is missing. Write a [[stage]] with a command for each step; a job.toml is for `favor run`");
        }
        reader =
                new JobToml(toml.allowing(JobToml.keys(RunOption::isOfStream, WATCH, SETTLE, DEADLINE, STAGE)), folder);
    }

    /** The options of the whole stream. */
    public JobOptions settings() {
        return commandLine.over(reader.settings());
    }

    /** It has no tasks of its own. */
    public JobSource source() throws IOException {
        String identity = file.toRealPath().toString();
        return new JobSource(
                folder,
                identity,
                JobSource.stem(identity),
                settings(),
                false,
                (numbers, reach) -> JobDescription.of(file.toString(), List.of()));
    }

    public Pipeline pipeline() {
        List<TomlTable> entries = toml.tables(STAGE);
        if (entries.isEmpty() || entries.size() > StreamStats.MAX_STAGES) {
            throw toml.problem(
                    STAGE,
                    entries.isEmpty()
                            ? "is missing. Write a [[stage]] with a command for each step"
                            : "is there more than the limit of 64 times. Join some commands with &&");
        }
        List<Pipeline.Stage> stages = new ArrayList<>();
        for (TomlTable entry : entries) {
            Pipeline.Stage stage = stage(entry, stages.size() + 1);
            if (stages.stream().anyMatch(other -> other.name().equals(stage.name()))) {
                throw entry.problem(RunOption.NAME.key, "is that of an earlier stage. Give each its own");
            }
            stages.add(stage);
        }
        long deadline = toml.parsed(DEADLINE, Quantities::millis).orElse(0L);
        Optional<Long> settle = toml.parsed(SETTLE, Quantities::millis);
        if (settle.isPresent() && !toml.keys().contains(WATCH)) {
            throw toml.problem(SETTLE, "is for watched files. Add watch = \"PATTERN\", or remove it");
        }
        if (deadline > 0 && settle.orElse(0L) >= deadline) {
            throw toml.problem(
                    SETTLE,
                    "leaves no time before the deadline, which counts from a file's last change. Shorten it, or lengthen the deadline");
        }
        long settleMillis =
                settle.orElse(deadline == 0 ? USUAL_SETTLE_MILLIS : Math.min(USUAL_SETTLE_MILLIS, deadline / 4));
        return new Pipeline(
                file.toString(),
                toml.parsed(WATCH, pattern -> new WatchPattern(folder, pattern, settleMillis)),
                deadline,
                stages);
    }

    private Pipeline.Stage stage(TomlTable entry, int position) {
        Predicate<RunOption> allowed =
                option -> option.isOfTask() || option == RunOption.NAME || option == RunOption.JOBS;
        List<String> keys = JobToml.keys(allowed, COMMAND, OUTPUT);
        for (String key : JobToml.keys(RunOption::isOfStream, WATCH, SETTLE, DEADLINE)) {
            if (!keys.contains(key) && !entry.node(key).isMissingNode()) {
                throw entry.problem(key, "is for the whole stream. Move it above the first [[stage]]");
            }
        }
        JobOptions own = reader.settings(entry.allowing(keys));
        String name = own.one(RunOption.NAME).map(OptionValue::text).orElse("stage-" + position);
        own.require(
                RunOption.NAME,
                !name.isBlank() && Texts.brief(name, 100).equals(name),
                "a name is one line of at most 100 characters");
        JobOptions settings = commandLine.over(own.over(reader.settings()));
        String command =
                JobToml.command(entry, settings).orElseThrow(() -> entry.problem(STAGE, "has no command. Give it one"));
        Optional<String> output = entry.text(OUTPUT);
        if (output.filter(String::isBlank).isPresent()) {
            throw entry.problem(OUTPUT, "is empty. Name the file that the next stage takes, or remove it");
        }
        return new Pipeline.Stage(
                name,
                TaskOptions.task(entry.line(COMMAND), command, settings),
                output.orElse(""),
                own.one(RunOption.JOBS)
                        .map(given -> given.whole(1, Integer.MAX_VALUE))
                        .orElse(Integer.MAX_VALUE));
    }
}

package org.favorgrid.cli.describe;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.favorgrid.broker.describe.Description;
import org.favorgrid.broker.stream.Pipeline;
import org.favorgrid.broker.stream.source.Watch;
import org.favorgrid.protocol.FavorException;
import org.favorgrid.protocol.Quantities;
import org.favorgrid.protocol.StreamFigures;
import org.favorgrid.protocol.Texts;
import org.favorgrid.store.Toml;

/** A pipeline: what to watch, a deadline, and stages. The options of a job stand at its top, and those of a task in a stage too. */
public final class PipelineToml {
    private static final int MOST_MEBIBYTES = 16;
    private static final long USUAL_SETTLE_MILLIS = 1000;
    private static final String WATCH = "watch";
    private static final String SETTLE = "settle";
    private static final String DEADLINE = "deadline";
    private static final String STAGE = "stage";
    private static final String COMMAND = "command";
    private static final String OUTPUT = "output";

    private final Path file;
    private final Path folder;
    private final Toml toml;
    private final JobToml reader;
    private final Settings commandLine;

    public PipelineToml(Path file, Settings commandLine) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new FavorException(file + (Files.exists(file) ? " is not a file" : " does not exist")
                    + ". Give a pipeline in TOML; see `favor stream --help`.");
        }
        this.file = file;
        this.commandLine = commandLine;
        folder = JobSource.folderOf(file);
        toml = Toml.read(file, MOST_MEBIBYTES);
        if (toml.tables(STAGE).isEmpty()
                && (toml.keys().contains(COMMAND) || toml.keys().isEmpty())) {
            throw toml.problem(
                    STAGE, "is missing. Write a [[stage]] with a command for each step; a job.toml is for `favor run`");
        }
        reader =
                new JobToml(toml.allowing(JobToml.keys(RunOption::isOfStream, WATCH, SETTLE, DEADLINE, STAGE)), folder);
    }

    /** Those of the whole stream. */
    public Settings settings() {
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
                (numbers, reach) -> Description.of(file.toString(), List.of()));
    }

    public Pipeline pipeline() {
        List<Toml> entries = toml.tables(STAGE);
        if (entries.isEmpty() || entries.size() > StreamFigures.MOST_STAGES) {
            throw toml.problem(
                    STAGE,
                    entries.isEmpty()
                            ? "is missing. Write a [[stage]] with a command for each step"
                            : "is there more than the limit of 64 times. Join some commands with &&");
        }
        List<Pipeline.Stage> stages = new ArrayList<>();
        for (Toml entry : entries) {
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
                toml.parsed(WATCH, pattern -> new Watch(folder, pattern, settleMillis)),
                deadline,
                stages);
    }

    private Pipeline.Stage stage(Toml entry, int position) {
        Predicate<RunOption> allowed =
                option -> option.isOfTask() || option == RunOption.NAME || option == RunOption.JOBS;
        List<String> keys = JobToml.keys(allowed, COMMAND, OUTPUT);
        for (String key : JobToml.keys(RunOption::isOfStream, WATCH, SETTLE, DEADLINE)) {
            if (!keys.contains(key) && !entry.node(key).isMissingNode()) {
                throw entry.problem(key, "is for the whole stream. Move it above the first [[stage]]");
            }
        }
        Settings own = reader.settings(entry.allowing(keys));
        String name = own.one(RunOption.NAME).map(Given::text).orElse("stage-" + position);
        own.require(
                RunOption.NAME,
                !name.isBlank() && Texts.brief(name, 100).equals(name),
                "a name is one line of at most 100 characters");
        Settings settings = commandLine.over(own.over(reader.settings()));
        String command =
                JobToml.command(entry, settings).orElseThrow(() -> entry.problem(STAGE, "has no command. Give it one"));
        Optional<String> output = entry.text(OUTPUT);
        if (output.filter(String::isBlank).isPresent()) {
            throw entry.problem(OUTPUT, "is empty. Name the file that the next stage takes, or remove it");
        }
        return new Pipeline.Stage(
                name,
                Profiles.task(entry.line(COMMAND), command, settings),
                output.orElse(""),
                own.one(RunOption.JOBS)
                        .map(given -> given.whole(1, Integer.MAX_VALUE))
                        .orElse(Integer.MAX_VALUE));
    }
}

package org.favorgrid.jobspec.options;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.base.Quantities;
import org.favorgrid.base.Require;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.shell.ShellReader;
import org.favorgrid.jobspec.shell.ShellSyntaxException;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.store.ImageLocation;

/** Applies the options that say where and how a task runs. */
public final class TaskOptions {
    /** The default is the same as HTCondor's. */
    private static final int USUAL_CHECKPOINT_CODE = 85;

    private TaskOptions() {}

    /** A task that sees the job folder. */
    public static TaskSpec task(int line, String command, JobOptions settings) {
        var files = new TaskTransfers.Inferred(
                settings.texts(RunOption.INPUTS),
                settings.texts(RunOption.OUTPUTS),
                settings.texts(RunOption.CHECKPOINT),
                settings.texts(RunOption.APPEND));
        settings.require(
                RunOption.CHECKPOINT,
                !settings.isOn(RunOption.IN_PLACE),
                "in place, what a task saves simply stays in the folder. Drop --checkpoint or --in-place");
        settings.require(
                RunOption.CHECKPOINT_CODE,
                !files.checkpoint().isEmpty(),
                "there is no checkpoint. Name the file in which a task saves, with --checkpoint");
        settings.require(
                RunOption.ENGINE,
                files.checkpoint().isEmpty(),
                "a task saves a checkpoint by ending, and an engine does not end. Drop --engine or --checkpoint");
        settings.require(
                RunOption.IMAGE,
                !settings.isOn(RunOption.IN_PLACE),
                "in place, tasks run with this machine's own programs. Drop --image or --in-place");
        TaskProfile plain = TaskProfile.PLAIN.with(TaskNeeds.NONE.with(ShellOption.of(settings)));
        return new TaskSpec(line, command, Map.of(), files, over(plain, settings));
    }

    static TaskProfile over(TaskProfile own, JobOptions settings) {
        ShellOption.refuseWhatCannotApply(own.shell(), settings);
        return new TaskProfile(
                needs(own.needs(), settings),
                read(settings, RunOption.TIMEOUT, Quantities::millis, own.timeoutMillis()),
                settings.one(RunOption.RETRIES)
                        .map(given -> given.whole(0, TaskProfile.MAX_RETRIES))
                        .or(own::retries),
                own.hopeless(),
                settings.one(RunOption.CHECKPOINT_CODE)
                        .map(given -> given.whole(1, 255))
                        .orElse(
                                settings.all(RunOption.CHECKPOINT).isEmpty()
                                        ? own.checkpointCode()
                                        : USUAL_CHECKPOINT_CODE),
                own.conditions(),
                read(settings, RunOption.ENGINE, TaskOptions::engine, own.engine()),
                settings.one(RunOption.IMAGE)
                        .map(given -> given.read(
                                text -> ImageLocation.parse(text, given.base()).reference()))
                        .orElse(own.image()));
    }

    private static String engine(String command) {
        Require.that(
                !command.isBlank(), "it is empty. Write the command that starts the engine, such as 'Rscript fit.R'");
        try {
            ShellReader.read("", command, name -> Optional.empty());
        } catch (ShellSyntaxException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        return command.strip();
    }

    private static TaskNeeds needs(TaskNeeds own, JobOptions settings) {
        var needs = new TaskNeeds(
                shape(own.shape(), settings),
                read(settings, RunOption.DISK, Quantities::bytes, own.disk()),
                read(settings, RunOption.DURATION, Quantities::millis, own.durationMillis()),
                own.requirements(),
                read(settings, RunOption.RANK, text -> Expression.parse(text).toString(), own.rank()),
                own.shell());
        for (OptionValue required : settings.all(RunOption.REQUIRE)) {
            TaskNeeds before = needs;
            needs = required.read(text -> before.and(new TaskNeeds.Requirement(text, "")));
        }
        return needs;
    }

    private static ResourceRequest shape(ResourceRequest own, JobOptions settings) {
        var shape = new ResourceRequest(
                read(settings, RunOption.CPUS, text -> OptionValue.whole(text, 1, Limits.SLOTS_PER_WORKER), own.cpus()),
                read(settings, RunOption.MEMORY, Quantities::memory, own.memory()),
                read(
                        settings,
                        RunOption.GPUS,
                        text -> OptionValue.whole(text, 0, ResourceRequest.MAX_GPUS),
                        own.gpus()),
                own.uses());
        for (OptionValue used : settings.all(RunOption.USES)) {
            ResourceRequest before = shape;
            shape = used.read(text -> {
                Map<String, Integer> uses = new HashMap<>(before.uses());
                uses.put(
                        used.name().toLowerCase(Locale.ROOT),
                        OptionValue.whole(used.value().orElse("1"), 1, Integer.MAX_VALUE));
                return new ResourceRequest(before.cpus(), before.memory(), before.gpus(), uses);
            });
        }
        return shape;
    }

    private static <T> T read(JobOptions settings, RunOption option, OptionValue.Reading<T> reading, T otherwise) {
        return settings.one(option).map(given -> given.read(reading)).orElse(otherwise);
    }
}

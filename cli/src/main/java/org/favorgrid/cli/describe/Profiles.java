package org.favorgrid.cli.describe;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.broker.describe.Profile;
import org.favorgrid.broker.describe.TaskSpec;
import org.favorgrid.broker.describe.Transfers;
import org.favorgrid.broker.shell.ShellReader;
import org.favorgrid.broker.shell.ShellSyntaxException;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Needs;
import org.favorgrid.protocol.Quantities;
import org.favorgrid.protocol.Require;
import org.favorgrid.protocol.Shape;
import org.favorgrid.protocol.expr.Expression;

/** Applies the options that say where and how a task runs. */
final class Profiles {
    /** As in HTCondor. */
    private static final int USUAL_CHECKPOINT_CODE = 85;

    private Profiles() {}

    /** A task that sees the job folder. */
    static TaskSpec task(int line, String command, Settings settings) {
        var files = new Transfers.Inferred(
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
        return new TaskSpec(line, command, Map.of(), files, over(Profile.PLAIN, settings));
    }

    static Profile over(Profile own, Settings settings) {
        return new Profile(
                needs(own.needs(), settings),
                read(settings, RunOption.TIMEOUT, Quantities::millis, own.timeoutMillis()),
                settings.one(RunOption.RETRIES)
                        .map(given -> given.whole(0, Profile.MOST_RETRIES))
                        .or(own::retries),
                own.hopeless(),
                settings.one(RunOption.CHECKPOINT_CODE)
                        .map(given -> given.whole(1, 255))
                        .orElse(
                                settings.all(RunOption.CHECKPOINT).isEmpty()
                                        ? own.checkpointCode()
                                        : USUAL_CHECKPOINT_CODE),
                own.conditions(),
                read(settings, RunOption.ENGINE, Profiles::engine, own.engine()));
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

    private static Needs needs(Needs own, Settings settings) {
        var needs = new Needs(
                shape(own.shape(), settings),
                read(settings, RunOption.DISK, Quantities::bytes, own.disk()),
                read(settings, RunOption.DURATION, Quantities::millis, own.durationMillis()),
                own.requirements(),
                read(settings, RunOption.RANK, text -> Expression.parse(text).toString(), own.rank()));
        for (Given required : settings.all(RunOption.REQUIRE)) {
            Needs before = needs;
            needs = required.read(text -> before.and(new Needs.Requirement(text, "")));
        }
        return needs;
    }

    private static Shape shape(Shape own, Settings settings) {
        var shape = new Shape(
                read(settings, RunOption.CPUS, text -> Given.whole(text, 1, Limits.SLOTS_PER_WORKER), own.cpus()),
                read(settings, RunOption.MEMORY, Quantities::memory, own.memory()),
                read(settings, RunOption.GPUS, text -> Given.whole(text, 0, Shape.MOST_GPUS), own.gpus()),
                own.uses());
        for (Given used : settings.all(RunOption.USES)) {
            Shape before = shape;
            shape = used.read(text -> {
                Map<String, Integer> uses = new HashMap<>(before.uses());
                uses.put(
                        used.name().toLowerCase(Locale.ROOT),
                        Given.whole(used.value().orElse("1"), 1, Integer.MAX_VALUE));
                return new Shape(before.cpus(), before.memory(), before.gpus(), uses);
            });
        }
        return shape;
    }

    private static <T> T read(Settings settings, RunOption option, Given.Reading<T> reading, T otherwise) {
        return settings.one(option).map(given -> given.read(reading)).orElse(otherwise);
    }
}

package org.favorgrid.jobspec.options;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.sweep.BashGlobber;
import org.favorgrid.jobspec.sweep.EachAxis;
import org.favorgrid.jobspec.sweep.Sweep;
import org.favorgrid.jobspec.sweep.SweepAxis;
import org.favorgrid.jobspec.sweep.TableAxis;
import org.favorgrid.store.UserEnvironment;

/** Applies --each, --table and --seed to commands. */
final class SweepOptions {
    private SweepOptions() {}

    static boolean isAsked(JobOptions settings) {
        return Stream.of(RunOption.EACH, RunOption.TABLE, RunOption.COLUMNS, RunOption.SEED)
                .anyMatch(option -> settings.one(option).isPresent());
    }

    static JobDescription of(JobDescription commands, JobOptions settings, Path folder) throws IOException {
        settings.require(
                RunOption.COLUMNS,
                settings.one(RunOption.TABLE).isPresent(),
                "it names the columns of a table. Add --table FILE");
        int seed = settings.one(RunOption.SEED)
                .map(given -> given.whole(0, Integer.MAX_VALUE))
                .orElse(0);
        return new Sweep(commands, (first, notes) -> axes(settings, folder, first, notes), seed);
    }

    private static List<SweepAxis> axes(JobOptions settings, Path folder, TaskSpec first, Consumer<String> notes) {
        List<SweepAxis> axes = new ArrayList<>();
        settings.one(RunOption.TABLE)
                .ifPresent(table -> axes.add(
                        table.read(name -> TableAxis.read(name, table.base(), columns(settings), first, notes))));
        var globs = new BashGlobber(folder, UserEnvironment.get());
        for (OptionValue each : settings.all(RunOption.EACH)) {
            each.require(
                    axes.stream().noneMatch(axis -> axis.names().contains(each.name())),
                    "there is a parameter `%s` already. Rename one, or list all values at once, as in %1$s=1..5,9"
                            .formatted(each.name()));
            for (RunOption shared : List.of(RunOption.SETUP, RunOption.ENV, RunOption.ENGINE)) {
                settings.all(shared)
                        .forEach(
                                given -> given.require(
                                        !given.text().replace("${", "").contains("{" + each.name() + "}"),
                                        "this is the same for all tasks, and has no placeholders. Move it to the start of the command"));
            }
            axes.add(each.read(text -> EachAxis.of(each.name(), each.value().orElse(""), each.base(), globs, notes)));
        }
        return axes;
    }

    private static List<String> columns(JobOptions settings) {
        List<String> names = settings.texts(RunOption.COLUMNS).stream()
                .flatMap(text -> Stream.of(text.split(",", -1)))
                .map(String::strip)
                .toList();
        settings.require(
                RunOption.COLUMNS,
                names.stream().allMatch(name -> name.matches("[\\p{L}_].*"))
                        && Set.copyOf(names).size() == names.size(),
                "give each column a name of its own that starts with a letter, as in --columns sample,dose");
        return names;
    }
}

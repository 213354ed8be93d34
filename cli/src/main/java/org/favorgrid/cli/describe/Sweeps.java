package org.favorgrid.cli.describe;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.favorgrid.broker.describe.Description;
import org.favorgrid.broker.describe.TaskSpec;
import org.favorgrid.broker.describe.sweep.Axis;
import org.favorgrid.broker.describe.sweep.Each;
import org.favorgrid.broker.describe.sweep.Globs;
import org.favorgrid.broker.describe.sweep.Sweep;
import org.favorgrid.broker.describe.sweep.Table;
import org.favorgrid.cli.UsersEnvironment;

/** Applies --each, --table and --seed to commands. */
final class Sweeps {
    private Sweeps() {}

    static boolean isAsked(Settings settings) {
        return Stream.of(RunOption.EACH, RunOption.TABLE, RunOption.COLUMNS, RunOption.SEED)
                .anyMatch(option -> settings.one(option).isPresent());
    }

    static Description of(Description commands, Settings settings, Path folder) throws IOException {
        settings.require(
                RunOption.COLUMNS,
                settings.one(RunOption.TABLE).isPresent(),
                "it names the columns of a table. Add --table FILE");
        int seed = settings.one(RunOption.SEED)
                .map(given -> given.whole(0, Integer.MAX_VALUE))
                .orElse(0);
        return new Sweep(commands, (first, notes) -> axes(settings, folder, first, notes), seed);
    }

    private static List<Axis> axes(Settings settings, Path folder, TaskSpec first, Consumer<String> notes) {
        List<Axis> axes = new ArrayList<>();
        settings.one(RunOption.TABLE)
                .ifPresent(table ->
                        axes.add(table.read(name -> Table.read(name, table.base(), columns(settings), first, notes))));
        var globs = new Globs(folder, UsersEnvironment.get());
        for (Given each : settings.all(RunOption.EACH)) {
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
            axes.add(each.read(text -> Each.of(each.name(), each.value().orElse(""), each.base(), globs, notes)));
        }
        return axes;
    }

    private static List<String> columns(Settings settings) {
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

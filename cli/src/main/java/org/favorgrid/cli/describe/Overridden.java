package org.favorgrid.cli.describe;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.broker.describe.Description;
import org.favorgrid.broker.describe.Profile;
import org.favorgrid.broker.describe.TaskSpec;
import org.favorgrid.protocol.FavorException;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Lru;

/** A submit file or a JDF, with the command line's options over each task's own. */
final class Overridden implements Description {
    private final Description file;
    private final Settings settings;
    private final Map<Profile, Profile> overridden = new Lru<>(Limits.PARTS);

    Overridden(Description file, Settings settings) {
        this.file = file;
        this.settings = settings;
    }

    /** These formats name their own files, and make their own tasks. */
    static void refuseWhatCannotApply(Settings settings, String kind) {
        for (RunOption option : List.of(
                RunOption.INPUTS,
                RunOption.OUTPUTS,
                RunOption.APPEND,
                RunOption.CHECKPOINT,
                RunOption.CHECKPOINT_CODE)) {
            settings.require(option, false, kind + " says itself which files travel. Say it there");
        }
        settings.require(
                RunOption.IN_PLACE,
                !settings.isOn(RunOption.IN_PLACE),
                kind + " gives each task a folder of its own. Drop --in-place, or write a task list");
        settings.require(
                RunOption.ENGINE,
                false,
                kind + " starts a program for each task. Give an engine its lines in a command, a list or a job.toml");
        for (RunOption option : List.of(RunOption.EACH, RunOption.TABLE, RunOption.COLUMNS, RunOption.SEED)) {
            settings.require(
                    option,
                    false,
                    kind + " lists its own tasks, and has no placeholders. Sweep over a command, a list or a job.toml");
        }
    }

    @Override
    public String label() {
        return file.label();
    }

    @Override
    public Optional<TaskSpec> next() throws IOException {
        return file.next()
                .map(task ->
                        task.with(overridden.computeIfAbsent(task.profile(), own -> Profiles.over(own, settings))));
    }

    @Override
    public long size() {
        return file.size();
    }

    @Override
    public List<String> notes() {
        return file.notes();
    }

    @Override
    public FavorException problem(int line, String causeAndRemedy) {
        return file.problem(line, causeAndRemedy);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}

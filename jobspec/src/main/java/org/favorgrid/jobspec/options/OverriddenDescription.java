package org.favorgrid.jobspec.options;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.LruMap;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.protocol.Limits;

/** Wraps a submit file or a JDF so that the command line's options override each task's settings. */
final class OverriddenDescription implements JobDescription {
    private final JobDescription file;
    private final JobOptions settings;
    private final Map<TaskProfile, TaskProfile> overridden = new LruMap<>(Limits.PARTS);

    OverriddenDescription(JobDescription file, JobOptions settings) {
        this.file = file;
        this.settings = settings;
    }

    /** These formats name their own files, and make their own tasks. */
    static void refuseWhatCannotApply(JobOptions settings, String kind) {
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
                        task.with(overridden.computeIfAbsent(task.profile(), own -> TaskOptions.over(own, settings))));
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

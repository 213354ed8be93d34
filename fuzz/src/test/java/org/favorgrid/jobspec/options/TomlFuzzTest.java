package org.favorgrid.jobspec.options;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.favorgrid.base.FavorException;
import org.favorgrid.fuzz.Inputs;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.JobReach;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.pipeline.Pipeline;
import org.favorgrid.jobspec.shell.ShellSyntaxException;
import org.favorgrid.jobspec.sweep.EachAxis;
import org.favorgrid.jobspec.sweep.ItemTemplate;
import org.favorgrid.store.TextFiles;

class TomlFuzzTest {
    private static final JobOptions NO_OPTIONS = new JobOptions(Map.of());

    /** With its sweeps, and the table, list or file of values that it names. */
    @FuzzTest
    void job(byte[] input) throws IOException {
        Inputs.asFile(input, "job.toml", file -> {
            var toml = new JobToml(file, file.getParent());
            if (!needsBashOrStandardInput(toml)) {
                Inputs.readTasks(JobSource.toml(file, "job", "job", NO_OPTIONS)
                        .tasks()
                        .open(position -> 1, JobReach.THIS_MACHINE));
            }
        });
    }

    /** A command with placeholders, a form feed and a table. */
    @FuzzTest
    void sweep(byte[] input) throws IOException {
        Inputs.asFile(input, "tasks.txt", file -> {
            TaskSpec task = TaskOptions.task(1, TextFiles.read(file, 1), NO_OPTIONS);
            var table = new OptionValue("more", file.getParent(), FavorException::new);
            Inputs.readTasks(SweepOptions.of(
                    JobDescription.of("tasks.txt", List.of(task)),
                    new JobOptions(Map.of(RunOption.TABLE, List.of(table))),
                    file.getParent()));
        });
    }

    @FuzzTest
    void pipeline(byte[] input) throws IOException {
        Inputs.asFile(input, "stream.toml", file -> {
            Pipeline pipeline = new PipelineToml(file, NO_OPTIONS).pipeline();
            pipeline.watch().ifPresent(watch -> watch.matches(watch.root() + "/a.txt"));
            for (Pipeline.Stage stage : pipeline.stages()) {
                try {
                    Inputs.unlessRefused(
                            () -> new ItemTemplate(stage.task(), stage.output(), note -> {}).task("data/it's.txt", 1));
                } catch (ShellSyntaxException refusal) {
                    assertThat(refusal.getMessage()).isNotBlank();
                }
            }
        });
    }

    private static boolean needsBashOrStandardInput(JobToml toml) {
        JobOptions settings = toml.settings();
        return settings.text(RunOption.TABLE).equals("-")
                || toml.list().filter(list -> list.text().equals("-")).isPresent()
                || settings.all(RunOption.EACH).stream()
                        .map(each -> EachAxis.origin(each.value().orElse("")))
                        .anyMatch(origin -> !origin.isEmpty() && !origin.equals("@more"));
    }
}

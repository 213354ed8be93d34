package org.favorgrid.jobspec.parallel;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.options.JobOptions;
import org.favorgrid.jobspec.options.TaskOptions;
import org.favorgrid.jobspec.shell.ShellReader;

/** Makes a task of each of GNU parallel's commands, with a script that gives it the shell that GNU parallel would. */
final class ParallelTasks implements JobDescription {
    private static final String THREADS = "OMP_NUM_THREADS";

    private final ParallelJob job;
    private final ParallelJob.Context context;
    private final ExportedFunctions functions;
    private final TaskSpec common;
    private final String prelude;
    private int task;

    ParallelTasks(ParallelJob job, JobOptions options, ParallelJob.Context context, ExportedFunctions functions) {
        this.job = job;
        this.context = context;
        this.functions = functions;
        common = TaskOptions.task(0, "", options);
        // A worker sets the number of threads, which in place is for the user to do.
        String threads = context.variables().get(THREADS);
        prelude = context.onGrid()
                ? ""
                : "BASH_ARGV0=$BASH; "
                        + (threads == null ? "unset " + THREADS : THREADS + "=" + ShellQuoting.quote(threads)) + "; ";
    }

    @Override
    public String label() {
        return "command line";
    }

    @Override
    public long size() {
        return job.size();
    }

    @Override
    public Optional<TaskSpec> next() {
        if (task == job.size()) {
            return Optional.empty();
        }
        String command = job.command(++task, TaskSpec.SLOT);
        var transfers = (TaskTransfers.Inferred) common.transfers();
        Optional<Path> block = job.block(task);
        if (block.isPresent() && context.onGrid()) {
            List<String> inputs = new ArrayList<>(transfers.inputs());
            inputs.add(block.get().toString());
            transfers = transfers.withInputs(inputs);
        }
        return Optional.of(new TaskSpec(
                0,
                command.replace(TaskSpec.SLOT, "{%}"),
                Map.of(),
                transfers,
                common.profile(),
                script(command, block)));
    }

    /** The command starts on the first line, so that bash's messages give the user's own line numbers. */
    private String script(String command, Optional<Path> block) {
        String script = prelude
                + "export PARALLEL_SEQ=" + job.sequence(task) + " PARALLEL_JOBSLOT=" + TaskSpec.SLOT + "; "
                + (context.onGrid() ? functions.definitionsFor(command) : "")
                // A pipe and not the file itself, which programs such as wc would treat differently.
                + block.map(file -> "cat " + ShellQuoting.quote(file.toString()) + " | eval -- "
                                + ShellQuoting.quote(command))
                        .orElse(command);
        return ShellReader.unchecked(ShellQuoting.asUtf8(script));
    }
}

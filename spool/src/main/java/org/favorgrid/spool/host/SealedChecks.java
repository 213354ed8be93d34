package org.favorgrid.spool.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.CheckLauncher;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.sandbox.Sandbox;
import org.jspecify.annotations.Nullable;

/** Runs the checks of submitted JDFs in a worker's sandbox, where they may read their job's files and nothing else of this machine's. */
final class SealedChecks {
    /**
     * A user's variables must not reach the programs that set the sandbox up, and must not show among its arguments. So they come in
     * under other names. The limits are on processes, on memory and on a file's size, the last two in KiB.
     */
    private static final String PRELUDE = "ulimit -u 1024; ulimit -d 4194304; ulimit -f 1048576;"
            + " for __name in \"${!__favor_@}\"; do export -- \"${!__name}\"; unset \"$__name\"; done; exec \"$BASH\" -c -- \"$1\"";

    private @Nullable Sandbox sandbox;

    /** Returns the same tasks, but refuses the first that has a check if none can be sealed on this machine. */
    JobDescription guarding(SpooledJob job, JobDescription tasks) {
        return new JobDescription() {
            @Override
            public String label() {
                return tasks.label();
            }

            @Override
            public long size() {
                return tasks.size();
            }

            @Override
            public Optional<JobDescription> secondReader() throws IOException {
                return tasks.secondReader();
            }

            @Override
            public Optional<TaskSpec> next() throws IOException {
                Optional<TaskSpec> task = tasks.next();
                if (task.isPresent()
                        && task.get().transfers() instanceof TaskTransfers.Listed listed
                        && !listed.check().isEmpty()) {
                    sandbox(job);
                }
                return task;
            }
        };
    }

    CheckLauncher launcher(SpooledJob job, JobRequest request) {
        return (script, variables) -> {
            Sandbox sealed = sandbox(job);
            Path scratch = Files.createTempDirectory("favor-check-");
            ProcessBuilder command = sealed.reading(
                            request.storage().root(),
                            request.folder().toString(),
                            scratch,
                            List.of("bash", "-c", PRELUDE, "check", script))
                    .redirectError(ProcessBuilder.Redirect.DISCARD);
            variables.forEach((name, value) -> command.environment().put("__favor_" + name, name + "=" + value));
            return new CheckLauncher.Launch(command, () -> FileTrees.deleteQuietly(scratch));
        };
    }

    private synchronized Sandbox sandbox(SpooledJob job) throws IOException {
        if (sandbox == null) {
            Optional<String> unusable = Sandbox.whyNotSealed();
            if (unusable.isPresent()) {
                throw new FavorException(
                        ("the job has a `check`, which the lab may run only in bubblewrap, and that does not work on its peer's"
                                        + " machine (%s). Remove the check, use `favor run`, or ask the operator to install bubblewrap.")
                                .formatted(Texts.brief(unusable.get(), 200)));
            }
            // Either could lie within a folder of the system, which checks may read.
            Path home = FavorHome.locate().root();
            Sandbox made = Sandbox.sealed(job.root().resolve("../.."), List.of(), false);
            sandbox = Files.exists(home) ? made.hiding(home) : made;
        }
        return sandbox;
    }
}

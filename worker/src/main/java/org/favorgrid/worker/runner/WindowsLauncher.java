package org.favorgrid.worker.runner;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.base.windows.JobObject;
import org.favorgrid.base.windows.JobProcess;
import org.favorgrid.base.windows.Win32;
import org.favorgrid.base.windows.WindowsEnvironment;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.WindowsCommand;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.process.WindowsProcessTree;
import org.favorgrid.worker.sandbox.SandboxLaunch;
import org.favorgrid.worker.sandbox.TaskLimits;
import org.favorgrid.worker.workspace.Workspace;
import org.slf4j.LoggerFactory;

/** Runs each task's {@link WindowsCommand} in the slot's Job Object. No process lives on from one task to the next. */
public final class WindowsLauncher implements Launcher {
    /** The Job Object also counts the shell and its console. A task within its limits must not fail for those. */
    private static final long SHELL_BYTES = 16 << 20;

    private static final int SHELL_PROCESSES = 2;

    /** What a task left running has this long to finish, as on Linux. */
    private static final long LEFTOVER_MILLIS = 2000;

    private static final long KILL_MILLIS = 10_000;
    private static final long POLL_MILLIS = 5;

    private final JobObject job;
    private final Path work;
    private final Map<String, String> environment;
    private final String worker;
    private volatile boolean killed;

    /** The variables, as {@code NAME=value}, go over those of the launch. */
    public WindowsLauncher(SandboxLaunch launch, TaskLimits limits, List<String> variables, String worker)
            throws IOException {
        this.worker = worker;
        work = launch.workOutside();
        environment = WindowsEnvironment.copyOf(launch.builder().environment());
        variables.forEach(pair -> WindowsEnvironment.put(environment, pair));
        job = JobObject.create(
                limits.memoryBytes() == 0 ? 0 : limits.memoryBytes() + SHELL_BYTES,
                limits.processes() == 0 ? 0 : limits.processes() + SHELL_PROCESSES,
                limits.cpus());
    }

    @Override
    public Optional<TaskExit> run(TaskRunner.Task task) throws IOException {
        Attempt attempt = task.attempt();
        WindowsCommand command = attempt.windows()
                .orElseThrow(() -> new Workspace.DeclinedException("it runs Windows, and so no bash"))
                .on(work.toString(), Win32.systemFolder().toString(), worker);
        Map<String, String> variables = WindowsEnvironment.copyOf(environment);
        command.environment().forEach(pair -> WindowsEnvironment.put(variables, pair));
        variables.put("FAVOR_TASK", String.valueOf(attempt.id().task()));
        variables.put("FAVOR_ATTEMPT", String.valueOf(attempt.number()));

        Optional<String> fault = FileSteps.take(command.before(), work, variables);
        TaskExit exit = fault.isPresent() ? failed(fault.get()) : runProcess(command, variables, task);
        if (exit.status() == 0 && !killed) {
            exit = FileSteps.take(command.after(), work, variables)
                    .map(WindowsLauncher::failed)
                    .orElse(exit);
        }
        return killed ? Optional.empty() : Optional.of(exit);
    }

    private TaskExit runProcess(WindowsCommand command, Map<String, String> variables, TaskRunner.Task task)
            throws IOException {
        JobProcess process;
        try {
            process = start(new JobProcess.Request(
                    command.commandLine(),
                    work.resolve(command.workingFolder()),
                    variables,
                    file(command.streams().input()),
                    file(command.streams().output()),
                    file(command.streams().error())));
        } catch (IOException e) {
            return failed(FileTrees.describe(e));
        }
        var printed = CompletableFuture.allOf(
                copy(process.getInputStream(), task.stdout()), copy(process.getErrorStream(), task.stderr()));
        try {
            int status = command.status(process.waitFor());
            TaskExit.Leftover left = endLeftovers();
            printed.get(KILL_MILLIS, TimeUnit.MILLISECONDS);
            return new TaskExit(
                    status,
                    left,
                    left == TaskExit.Leftover.WRITING && status == 0
                            ? "a background process was still writing a file when the line ended; start it with `start /wait`"
                            : "",
                    left == TaskExit.Leftover.NONE ? "" : "background processes outlived the line and were stopped");
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
        } catch (TimeoutException e) {
            throw new IOException("a process outside the task holds its output open", e);
        } catch (InterruptedException e) {
            throw new InterruptedIOException("stopped");
        }
    }

    /** The lock keeps a process from starting after a kill. */
    private synchronized JobProcess start(JobProcess.Request request) throws IOException {
        if (killed) {
            throw new IOException("killed");
        }
        return JobProcess.start(job, request);
    }

    private TaskExit.Leftover endLeftovers() throws IOException {
        if (awaitEmpty(LEFTOVER_MILLIS)) {
            return TaskExit.Leftover.NONE;
        }
        job.suspend();
        boolean writing = !tree().filesOpenForWriting().isEmpty();
        job.kill();
        if (!awaitEmpty(KILL_MILLIS)) {
            throw new IOException("its processes do not end");
        }
        return writing ? TaskExit.Leftover.WRITING : TaskExit.Leftover.STOPPED;
    }

    /** The time does not count while the task is suspended. */
    private boolean awaitEmpty(long millis) throws IOException {
        for (long since = EventLoop.now(); !job.members().isEmpty(); ) {
            if (job.isSuspended() && !killed) {
                since = EventLoop.now();
            } else if (EventLoop.now() - since > millis) {
                return false;
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
        }
        return true;
    }

    private CompletableFuture<Boolean> copy(InputStream from, OutputStream to) {
        var done = new CompletableFuture<Boolean>();
        DaemonThreads.start("task-output", () -> {
            try (from) {
                from.transferTo(to);
                done.complete(true);
            } catch (IOException e) {
                done.completeExceptionally(e);
                kill();
            }
        });
        return done;
    }

    private Optional<Path> file(String name) {
        return Optional.of(name)
                .filter(given -> !given.isEmpty())
                .map(given -> given.equals(WindowsCommand.Streams.NOWHERE) ? JobProcess.NOWHERE : work.resolve(given));
    }

    private static TaskExit failed(String why) {
        return new TaskExit(1, TaskExit.Leftover.NONE, why, "");
    }

    @Override
    public WindowsProcessTree tree() {
        return new WindowsProcessTree(job, work);
    }

    @Override
    public boolean isAlive() {
        return !killed;
    }

    @Override
    public synchronized void kill() {
        killed = true;
        job.kill();
    }

    @Override
    public void close() {
        kill();
        try (job) {
            awaitEmpty(KILL_MILLIS);
        } catch (IOException e) {
            LoggerFactory.getLogger(WindowsLauncher.class)
                    .warn("cannot wait for a task's processes: {}", FileTrees.describe(e));
        }
    }
}

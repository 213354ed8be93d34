package org.favorgrid.worker.runner;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.TaskSettings;
import org.favorgrid.worker.sandbox.SandboxLaunch;

/**
 * One way to run a slot's tasks inside its sandbox. {@link ShellRunner} forks a shell for each task, and {@link EngineRunner}
 * hands each to one warm program. A runner serves one launcher, and lasts as long as that does.
 */
public interface TaskRunner {
    /** The task that is being run, as its runner sees it. */
    interface Task {
        Attempt attempt();

        OutputStream stdout();

        OutputStream stderr();

        /** Returns how much has been written to both streams. */
        long printedBytes();

        /** Returns how long it has run, not counting suspensions and waits for files. */
        long millis();

        /** Tells it that the runner's {@link StartUp} is over. Its own time limit counts from here. */
        void startUpEnded();
    }

    /**
     * Work that a runner must do before a task can begin, which does not count towards the task's time limit.
     *
     * @param limitMillis how long it may take, unless the task's own limit is longer
     * @param failure why the task fails if that passes. The time is added to this text.
     */
    record StartUp(long limitMillis, String failure) {}

    /** Returns the runner that a job's settings call for. */
    static TaskRunner of(TaskSettings settings) {
        return settings.engine().isEmpty() ? new ShellRunner() : new EngineRunner(settings.engine());
    }

    /** Changes the command that starts the sandbox, if the runner needs that. Returns what must come before the whole command. */
    default List<String> adapt(SandboxLaunch launch) throws IOException {
        return List.of();
    }

    /** Says whether processes live on from task to task. If so, they keep their scratch files and open files too. */
    boolean keepsProcesses();

    /** Returns the start-up that the next call of {@link #run} will begin with, if any. */
    Optional<StartUp> nextStartUp();

    /** Throws if its tasks cannot resume from a checkpoint. */
    void checkCanResume();

    /**
     * Runs one task to its end. The result is empty if the launcher was killed or died. A runner that is not fit for another task
     * closes the launcher.
     */
    Optional<TaskExit> run(BashLauncher launcher, Task task) throws IOException;
}

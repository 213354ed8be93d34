package org.favorgrid.worker.runner;

import java.io.File;
import java.io.IOException;
import java.util.Optional;
import org.favorgrid.worker.process.ProcessTree;

/** Starts one slot's tasks for one job, and holds their processes together: {@link BashLauncher} or {@link WindowsLauncher}. */
public interface Launcher {
    /** Runs one task to its end. The result is empty if the launcher was killed or died. */
    Optional<TaskExit> run(TaskRunner.Task task) throws IOException;

    ProcessTree tree();

    /** Returns the path by which the worker reaches a path of the sandbox's namespace, if there is one. */
    default Optional<File> seenFromOutside(String path) {
        return Optional.empty();
    }

    boolean isAlive();

    /** Ends every process of the slot. Any thread may call it. */
    void kill();

    /** Returns once no process of the slot is left. */
    void close();
}

package org.favorgrid.worker.sandbox;

import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.worker.workspace.TreeLayout;

/**
 * The command that starts a sandbox, and where things are once it runs.
 *
 * @param bash the path of bash inside the sandbox
 * @param limits bash code that sets limits before any task runs
 * @param workOutside where the worker reaches the tasks' mount or copy of the job folder
 * @param control the path of the slot's control folder inside the sandbox
 * @param inNamespace whether the program that it runs is process 1 of a namespace
 * @param gpuNames the value of {@link #GPU_VARIABLE}, or empty if the user's own value stays
 * @param mountedInTmp the names in the tasks' /tmp that lead to a mount
 */
public record SandboxLaunch(
        ProcessBuilder builder,
        String bash,
        String limits,
        TreeLayout layout,
        Path workOutside,
        String control,
        boolean inNamespace,
        boolean sealed,
        Optional<String> gpuNames,
        Set<String> mountedInTmp) {
    public static final String GPU_VARIABLE = "CUDA_VISIBLE_DEVICES";

    /** Returns the job folder's path as tasks see it. */
    public String work() {
        return layout.seenAt();
    }
}

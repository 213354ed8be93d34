package org.favorgrid.worker.sandbox;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.worker.workspace.TreeLayout;

/**
 * The command that starts a sandbox, and where things are once it runs.
 *
 * @param bash the command that starts bash inside the sandbox
 * @param prelude bash code that comes before the launcher's own, to set limits
 * @param variables those that the job's software gives tasks, as {@code NAME=value}
 * @param workOutside where the worker reaches the tasks' mount or copy of the job folder
 * @param control the path of the slot's control folder inside the sandbox
 * @param inNamespace whether the program that it runs is process 1 of a namespace
 * @param whyCopied why the job folder must be copied, or an empty text if it can be mounted
 * @param mountedInTmp the names in the tasks' /tmp that lead to a mount
 * @param privateNetwork whether the command must be run in a {@link PrivateNetwork}
 * @param serves whether an attempt that names these paths can run in it now
 */
public record SandboxLaunch(
        ProcessBuilder builder,
        List<String> bash,
        String prelude,
        List<String> variables,
        TreeLayout layout,
        Path workOutside,
        String control,
        boolean inNamespace,
        boolean sealed,
        String whyCopied,
        GpuAccess gpus,
        Set<String> mountedInTmp,
        boolean privateNetwork,
        Predicate<OutsidePaths> serves) {
    /** Returns the job folder's path as tasks see it. */
    public String work() {
        return layout.seenAt();
    }
}

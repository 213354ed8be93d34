package org.favorgrid.worker.sandbox;

import java.util.List;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.worker.gpu.Gpu;
import org.favorgrid.worker.software.InstalledSoftware;
import org.favorgrid.worker.workspace.SlotFolders;

/**
 * What a slot asks of the sandbox for one job.
 *
 * @param gpus those that the tasks may use
 * @param ownLab whether the job comes from the worker's own lab
 * @param outside what its first attempt names beyond the job folder
 */
public record SandboxRequest(
        SlotFolders folders,
        FolderAccess folder,
        List<Gpu> gpus,
        boolean ownLab,
        TaskLimits limits,
        InstalledSoftware software,
        OutsidePaths outside) {}

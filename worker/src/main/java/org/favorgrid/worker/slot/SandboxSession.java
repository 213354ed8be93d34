package org.favorgrid.worker.slot;

import java.io.File;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.protocol.TaskSettings;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.process.ProcessTree;
import org.favorgrid.worker.runner.BashLauncher;
import org.favorgrid.worker.runner.Launcher;
import org.favorgrid.worker.runner.TaskExit;
import org.favorgrid.worker.runner.TaskRunner;
import org.favorgrid.worker.runner.WindowsLauncher;
import org.favorgrid.worker.sandbox.PrivateNetwork;
import org.favorgrid.worker.sandbox.SandboxLaunch;
import org.favorgrid.worker.sandbox.SandboxRequest;
import org.favorgrid.worker.software.InstalledSoftware;
import org.favorgrid.worker.workspace.SlotFolders;
import org.favorgrid.worker.workspace.Workspace;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running sandbox, with its launcher, runner and folders. It lasts for as long as a slot's attempts need the same
 * one.
 */
record SandboxSession(
        SandboxConfig config,
        InstalledSoftware software,
        SlotFolders folders,
        SandboxLaunch launch,
        Workspace workspace,
        Launcher launcher,
        TaskRunner runner,
        Optional<PrivateNetwork> network,
        KernelLimits limits) {
    private static final Logger LOG = LoggerFactory.getLogger(SandboxSession.class);

    /** The session closes the software, unless it cannot be opened. */
    static SandboxSession open(
            SlotContext context, SandboxConfig config, InstalledSoftware software, OutsidePaths outside)
            throws IOException {
        TaskSettings setting = config.setting();
        if (setting.folder().mode() == FolderAccess.Mode.IN_PLACE
                && !context.inputs().isLocal()) {
            throw new Workspace.DeclinedException("it is not the user's own machine, so nothing runs in place there");
        }
        SlotFolders folders = SlotFolders.create(context.scratch());
        Deque<Runnable> undo = new ArrayDeque<>();
        try {
            boolean ownLab = config.job().lab().equals(context.self().lab());
            var request = new SandboxRequest(
                    folders,
                    setting.folder(),
                    config.gpus().stream().map(context.gpus()::get).toList(),
                    ownLab,
                    config.limits(context.caps()),
                    software,
                    outside);
            SandboxLaunch launch = context.sandbox().launch(request);
            TaskRunner runner = context.runner().orElseGet(() -> TaskRunner.of(setting));
            Workspace workspace = context.sandbox().workspace(folders, launch, runner.keepsProcesses());
            if (ThisSystem.IS_WINDOWS) {
                var launcher = new WindowsLauncher(
                        launch,
                        request.limits(),
                        config.variables(context, launch),
                        context.self().name());
                var limits = new KernelLimits(request.limits(), config.memoryBytes() > 0, Optional.of(launcher.tree()));
                return new SandboxSession(
                        config, software, folders, launch, workspace, launcher, runner, Optional.empty(), limits);
            }
            Optional<PrivateNetwork> network =
                    launch.privateNetwork() ? Optional.of(PrivateNetwork.start()) : Optional.empty();
            network.ifPresent(started -> undo.push(started::close));
            List<String> prefix = new ArrayList<>(runner.adapt(launch));
            network.map(PrivateNetwork::commandPrefix).ifPresent(prefix::addAll);
            BashLauncher launcher = BashLauncher.start(
                    prefix,
                    launch,
                    workspace,
                    runner,
                    setting.folder().path(),
                    setting.umask(),
                    config.variables(context, launch));
            undo.push(workspace::close);
            undo.push(launcher::close);
            KernelLimits limits = KernelLimits.apply(context, config, launcher.pid());
            return new SandboxSession(config, software, folders, launch, workspace, launcher, runner, network, limits);
        } catch (IOException | RuntimeException e) {
            undo.forEach(Runnable::run);
            FileTrees.delete(folders.root());
            throw e;
        }
    }

    /** Says whether an attempt that names these paths would run here as it would in a new sandbox. */
    boolean serves(OutsidePaths outside) throws IOException {
        return launch.serves().test(outside)
                && (network.isEmpty() || network.get().isCurrent());
    }

    ProcessTree.Usage usage() {
        return launcher.tree().usage(sharedFileBytes());
    }

    /** Returns the verdict on a task that has just ended, if it met a limit that the kernel holds. */
    Optional<ExitClassifier.Verdict> limitMet(Optional<TaskExit> exit) {
        boolean failed = exit.isPresent() && exit.get().status() != 0;
        return limits.enforced().or(() -> failed ? limits.filled(sharedFileBytes()) : Optional.empty());
    }

    /** Turns a file's path as a task sees it into its path in the job folder, if it lies there. */
    Optional<String> inJob(String file) {
        String prefix = launch.work() + "/";
        return file.startsWith(prefix) ? Optional.of(file.substring(prefix.length())) : Optional.empty();
    }

    /** Makes the launcher wait for all of a task's processes, however long they outlive its line. */
    void waitForAllProcesses(boolean wanted) {
        // A folder, since making one follows no link that a task has put there.
        File marker = folders.control().resolve("patient").toFile();
        if (!(wanted ? marker.mkdir() : marker.delete())) {
            LOG.debug("{} was as wanted already, or a task is in its own way", marker);
        }
    }

    /** Gives the next task an empty /tmp and /dev/shm, unless processes live on that may still need their files. */
    void clearScratch() throws IOException {
        if (runner.keepsProcesses()) {
            return;
        }
        folders.clearTmp(launch.mountedInTmp());
        File[] left = sharedMemory().map(File::listFiles).orElse(new File[0]);
        for (File file : left) {
            FileTrees.delete(file.toPath());
        }
    }

    void close() {
        launcher.close();
        limits.close();
        network.ifPresent(PrivateNetwork::close);
        workspace.close();
        software.close();
        try {
            FileTrees.delete(folders.root());
        } catch (IOException e) {
            LOG.warn("cannot remove a slot's folder: {}", FileTrees.describe(e));
        }
    }

    private long sharedFileBytes() {
        return sharedMemory()
                .map(shm -> shm.getTotalSpace() - shm.getFreeSpace())
                .orElse(0L);
    }

    /** Returns /dev/shm, the one place in a sealed sandbox where files take memory. */
    private Optional<File> sharedMemory() {
        return launch.sealed() ? launcher.seenFromOutside("/dev/shm") : Optional.empty();
    }
}

package org.favorgrid.worker.slot;

import java.io.File;
import java.io.IOException;
import java.util.Optional;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.TaskSettings;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.process.ProcessTree;
import org.favorgrid.worker.runner.BashLauncher;
import org.favorgrid.worker.runner.TaskRunner;
import org.favorgrid.worker.sandbox.SandboxLaunch;
import org.favorgrid.worker.sandbox.SandboxRequest;
import org.favorgrid.worker.workspace.SlotFolders;
import org.favorgrid.worker.workspace.Workspace;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A sandbox with its launcher and folders, which lasts for as long as a slot's attempts come on the same terms. */
record SandboxSession(
        SandboxConfig terms,
        SlotFolders folders,
        SandboxLaunch launch,
        Workspace workspace,
        BashLauncher launcher,
        TaskRunner runner) {
    private static final Logger LOG = LoggerFactory.getLogger(SandboxSession.class);

    static SandboxSession open(SlotContext host, SandboxConfig terms) throws IOException {
        TaskSettings setting = terms.setting();
        if (setting.folder().mode() == FolderAccess.Mode.IN_PLACE
                && !host.inputs().isLocal()) {
            throw new Workspace.DeclinedException("it is not the user's own machine, so nothing runs in place there");
        }
        SlotFolders folders = SlotFolders.create(host.scratch());
        try {
            boolean ownLab = terms.job().lab().equals(host.self().lab());
            var request = new SandboxRequest(folders, setting.folder(), terms.gpus(), ownLab, host.caps().processes());
            SandboxLaunch launch = host.sandbox().launch(request);
            TaskRunner runner = TaskRunner.of(setting);
            Workspace workspace = host.sandbox().workspace(folders, launch, runner.keepsProcesses());
            BashLauncher launcher = BashLauncher.start(
                    launch,
                    workspace,
                    setting.folder().path(),
                    setting.umask(),
                    terms.variables(host, launch.gpuNames()));
            return new SandboxSession(terms, folders, launch, workspace, launcher, runner);
        } catch (IOException e) {
            FileTrees.delete(folders.root());
            throw e;
        }
    }

    ProcessTree.Usage usage() {
        return launcher.tree()
                .usage(sharedMemory()
                        .map(shm -> shm.getTotalSpace() - shm.getFreeSpace())
                        .orElse(0L));
    }

    /** Its path in the job folder, for a file as a task names it. */
    Optional<String> inJob(String file) {
        String prefix = launch.work() + "/";
        return file.startsWith(prefix) ? Optional.of(file.substring(prefix.length())) : Optional.empty();
    }

    /** Makes the launcher wait for all of a task's processes, however long they outlive its line. */
    void bePatient(boolean patient) {
        // A folder, since making one follows no link that a task has put there.
        File sign = folders.control().resolve("patient").toFile();
        if (!(patient ? sign.mkdir() : sign.delete())) {
            LOG.debug("{} was as wanted already, or a task is in its own way", sign);
        }
    }

    /** Gives the next task an empty /tmp and /dev/shm. An engine keeps its own. */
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
        workspace.close();
        try {
            FileTrees.delete(folders.root());
        } catch (IOException e) {
            LOG.warn("cannot remove a slot's folder: {}", FileTrees.describe(e));
        }
    }

    /** The one place in a sealed sandbox where files take memory. */
    private Optional<File> sharedMemory() {
        return launch.sealed() ? launcher.seenFromOutside("/dev/shm") : Optional.empty();
    }
}

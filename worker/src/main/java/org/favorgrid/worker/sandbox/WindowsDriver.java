package org.favorgrid.worker.sandbox;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.favorgrid.base.windows.WindowsEnvironment;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.worker.workspace.SlotFolders;
import org.favorgrid.worker.workspace.TreeLayout;
import org.favorgrid.worker.workspace.Workspace;

/** Runs tasks on Windows, with all the rights of the worker's account, in a copy of the job folder. Its launches have no command. */
final class WindowsDriver implements SandboxDriver {
    /** The user's own path may hold names that Windows cannot, and would use up the 260 characters that many programs allow. */
    private static final String JOB_FOLDER = "/job";

    private static final String WHY_COPIED = "it runs Windows";

    @Override
    public Abilities abilities() {
        return new Abilities(false, false, false, WHY_COPIED);
    }

    @Override
    public SandboxLaunch launch(SandboxRequest request) throws IOException {
        if (request.software().files().isPresent() || !request.outside().isEmpty()) {
            throw new Workspace.DeclinedException(
                    "it runs Windows, and so cannot show software or data at their own paths");
        }
        SlotFolders folders = request.folders();
        Path work = folders.inTree(JOB_FOLDER);
        var builder = new ProcessBuilder();
        Map<String, String> environment = WindowsEnvironment.ofAccount();
        List.of("TEMP", "TMP", "TMPDIR")
                .forEach(name -> environment.put(name, folders.tmp().toString()));
        builder.environment().clear();
        builder.environment().putAll(environment);
        return new SandboxLaunch(
                builder,
                List.of(),
                "",
                List.of(),
                new TreeLayout(
                        new FolderAccess(
                                JOB_FOLDER, JOB_FOLDER, request.folder().mode()),
                        work.toString(),
                        List.of(),
                        any -> false),
                work,
                folders.control().toString(),
                false,
                false,
                WHY_COPIED,
                GpuAccess.onWindows(request.gpus()),
                Set.of(),
                false,
                OutsidePaths::isEmpty);
    }

    @Override
    public ProcessBuilder probe(List<String> program) {
        throw new UnsupportedOperationException("only engines are probed as tasks would see them");
    }

    @Override
    public SandboxDriver hiding(Path secret) {
        return this;
    }
}

package org.favorgrid.worker.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.worker.software.InstalledSoftware;
import org.favorgrid.worker.workspace.InPlaceWorkspace;
import org.favorgrid.worker.workspace.SlotFolders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SandboxTest {
    @TempDir
    Path scratch;

    @Test
    void tasksInPlaceGetTheRealFolderAndTheUsersEnvironment() throws IOException {
        Sandbox sandbox = Sandbox.inPlace(environment -> environment.put("COLOUR", "green"));
        SandboxRequest request = request(FolderAccess.Mode.IN_PLACE);
        SandboxLaunch launch = sandbox.launch(request);

        assertThat(launch.work()).isEqualTo("/data/job");
        assertThat(launch.inNamespace()).isFalse();
        assertThat(launch.builder().command()).containsExactly("setsid");
        assertThat(launch.builder().environment()).containsEntry("COLOUR", "green");
        assertThat(launch.gpus()).isEqualTo(GpuAccess.UNCHANGED);
        assertThat(sandbox.workspace(request.folders(), launch, false)).isInstanceOf(InPlaceWorkspace.class);
    }

    @Test
    void aYieldingWorkerLowersThePriorityOfItsTasksAndProbes() throws IOException {
        Sandbox sandbox = Sandbox.sealed(scratch, List.of(), false).yielding();
        SandboxLaunch launch = sandbox.launch(request(FolderAccess.Mode.WHOLE));

        assertThat(String.join(" ", launch.builder().command()))
                .containsSubsequence("oom_score_adj", "nice -n 19 ionice", "bwrap", "--remount-ro / ", "autogroup");
        assertThat(launch.builder().environment()).containsOnlyKeys("PATH", "HOME", "TMPDIR", "LANG");
        assertThat(sandbox.probe(List.of("true")).command()).startsWith("nice").endsWith("true");
    }

    private SandboxRequest request(FolderAccess.Mode mode) throws IOException {
        var folder = new FolderAccess("/data/job", "/home/ana", mode);
        return new SandboxRequest(
                SlotFolders.create(scratch),
                folder,
                List.of(),
                true,
                TaskLimits.NONE,
                InstalledSoftware.NONE,
                OutsidePaths.NONE);
    }
}

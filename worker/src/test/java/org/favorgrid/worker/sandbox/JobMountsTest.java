package org.favorgrid.worker.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.protocol.Software;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.software.InstalledSoftware;
import org.favorgrid.worker.workspace.SlotFolders;
import org.favorgrid.worker.workspace.Workspace;
import org.favorgrid.worker.workspace.copy.CopyWorkspace;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs a command in real sandboxes that have a job's software or image. */
class JobMountsTest {
    private static final FolderAccess FOLDER = new FolderAccess("/work/job", "/home/ana", FolderAccess.Mode.WHOLE);

    @TempDir
    Path scratch;

    private OutsidePaths outside = OutsidePaths.NONE;

    @Test
    void softwareIsReadOnlyAtItsOwnPathEvenWhereTheSystemHasNoRoomForIt() throws Exception {
        List<String> places = List.of(
                "/opt/env",
                "/usr/bin/favor-tool",
                "/usr/lib/favor-env",
                "/home/ana/.profile",
                "/work/job/.venv",
                "/tmp/a/env");
        Path files = scratch.resolve("files");
        for (String place : places) {
            write(files, place + (place.contains("env") ? "/file" : ""), place + "\n");
        }
        Files.createSymbolicLink(files.resolve("home/ana/env"), Path.of("/opt/env"));
        var software = software(
                Optional.empty(),
                files,
                Stream.concat(places.stream(), Stream.of("/home/ana/env")).toList());

        String said = run(
                SystemMounts.NO_SHARES,
                software,
                "cat /opt/env/file /usr/bin/favor-tool /usr/lib/favor-env/file ~/.profile /work/job/.venv/file /tmp/a/env/file;"
                        + " echo x | sort | tr x y; cat ~/env/file; touch /opt/env/new 2>&1");

        assertThat(said)
                .startsWith(String.join("\n", places) + "\ny\n/opt/env\n")
                .contains("Read-only file system");
    }

    @Test
    void anImageWithoutBashOrLibrariesStillRunsTheLauncher() throws Exception {
        Path image = scratch.resolve("image");
        write(image, "/opt/data", "from the image\n");
        write(image, "/etc/ld.so.preload", "/opt/data\n");

        assertThat(run(
                        SystemMounts.NO_SHARES,
                        software(Optional.of(image), image, List.of()),
                        "read -r line </opt/data; echo $line; echo /usr/*"))
                .isEqualTo("from the image\n/usr/*\n");
    }

    @Test
    void anImagesLinksLeadNoMountOntoTheMachine() throws Exception {
        Path victim = Files.createDirectory(scratch.resolve("victim"));
        Path image = Files.createDirectory(scratch.resolve("image"));
        for (String name : List.of("etc", "favor", "work", "home", "opt", "proc", "tmp")) {
            Files.createSymbolicLink(image.resolve(name), Path.of("/oldroot" + victim));
        }
        Path files = scratch.resolve("files");
        write(files, "/opt/env/file", "here\n");

        assertThat(run(
                        SystemMounts.NO_SHARES,
                        software(Optional.of(image), files, List.of("/opt/env")),
                        "read -r line </opt/env/file; echo $line"))
                .isEqualTo("here\n");
        assertThat(victim).isEmptyDirectory();
    }

    @Test
    void softwareCannotBeMountedThroughItsOwnLinkOrOverTheSandboxsFolders() throws Exception {
        Path files = scratch.resolve("files");
        write(files, "/proc/1/x", "");
        Files.createSymbolicLink(files.resolve("opt"), Path.of("/etc"));

        assertThatThrownBy(() ->
                        run(SystemMounts.NO_SHARES, software(Optional.empty(), files, List.of("/opt/passwd")), "true"))
                .hasMessageContaining("lacks /opt/passwd");
        assertThatThrownBy(() ->
                        run(SystemMounts.NO_SHARES, software(Optional.empty(), files, List.of("/proc/1")), "true"))
                .isInstanceOf(Workspace.DeclinedException.class);
    }

    @Test
    void aSecretStaysHiddenWhenTheShareAroundItIsRebuilt() throws Exception {
        Path share = scratch.resolve("share");
        write(share, "/state/keys/key", "secret\n");
        for (int i = 0; i <= MountTable.MAX_BOUND_ENTRIES; i++) {
            write(share, "/" + i, "shared\n");
        }
        Path files = scratch.resolve("files");
        List<String> places = List.of(share + "/env", share + "/state/keys/env");
        for (String place : places) {
            write(files, place + "/file", "mine\n");
        }

        String said = run(
                SystemMounts.of(share.resolve("state"), List.of(share)),
                software(Optional.empty(), files, places),
                "cat " + share + "/{7,env/file}; grep -rs secret " + share + " /favor/originals; find /favor/originals "
                        + share + "/ -name key");

        assertThat(said).isEqualTo("shared\nmine\n");
    }

    @Test
    void aLinkOnTheWayToSoftwareLeavesRoomForOutputs() throws Exception {
        Path files = scratch.resolve("files");
        write(files, "/disk/me/env/file", "here\n");
        Files.createSymbolicLink(files.resolve("scratch"), Path.of("/disk"));
        outside = new OutsidePaths(List.of(), List.of(JobPaths.outside("/scratch/me/out")));

        String said = run(
                SystemMounts.NO_SHARES,
                software(Optional.empty(), files, List.of("/disk/me/env", "/scratch")),
                "cat /{disk,scratch}/me/env/file > /scratch/me/out; cat /scratch/me/out");

        assertThat(said).isEqualTo("here\nhere\n");
    }

    @Test
    void theOriginalOfOneRebuiltFolderIsNotMountedWithinThatOfAnother() throws Exception {
        Path outer = scratch.resolve("outer");
        Path inner = scratch.resolve("inner");
        for (int i = 0; i <= MountTable.MAX_BOUND_ENTRIES; i++) {
            write(outer, "/" + i, "");
            write(inner, "/" + i, "");
        }
        Files.createSymbolicLink(outer.resolve("link"), scratch);
        var table = new MountTable(List.of());
        table.put("/a", new MountTable.Mount(MountTable.Kind.READ_ONLY, outer));
        table.put("/a/link/b", new MountTable.Mount(MountTable.Kind.READ_ONLY, inner));
        table.put("/a/link/b/c", MountTable.Mount.EMPTY);

        table.makeRoom(Files.createDirectory(scratch.resolve("rebuilt")), "/originals");

        List<String> arguments = table.arguments();
        assertThat(Path.of(arguments.get(arguments.indexOf(inner.toString()) + 1))
                        .startsWith(arguments.get(arguments.indexOf(outer.toString()) + 1)))
                .isFalse();
    }

    @Test
    void aLinkInTheWorkspaceMayNotBeInTheWayOfAnotherMount() {
        var table = new MountTable(List.of());
        table.put("/one", new MountTable.Mount(MountTable.Kind.WORKSPACE, scratch));
        table.put("/two", new MountTable.Mount(MountTable.Kind.WORKSPACE, scratch));
        table.put("/one/a", new MountTable.Mount(MountTable.Kind.LINK, Path.of("b")));
        table.put("/two/a/c", MountTable.Mount.EMPTY);

        assertThatThrownBy(table::mountPoints).isInstanceOf(Workspace.DeclinedException.class);
    }

    @AfterEach
    void deleteWithoutFollowingLinks() throws IOException {
        FileTrees.delete(scratch);
    }

    private static InstalledSoftware software(Optional<Path> image, Path files, List<String> mounts) {
        return new InstalledSoftware(
                new Software(List.of(), List.of(), mounts, List.of(), List.of()), image, Optional.of(files), () -> {});
    }

    private static void write(Path root, String path, String text) throws IOException {
        Path file = root.resolve(path.substring(1));
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }

    private String run(SystemMounts system, InstalledSoftware software, String script) throws IOException {
        var driver = new BubblewrapDriver(
                system, new SandboxDriver.Abilities(true, true, false, "the test asks for a copy"), true);
        SlotFolders folders = SlotFolders.create(scratch);
        SandboxLaunch launch = driver.launch(
                new SandboxRequest(folders, FOLDER, List.of(), false, TaskLimits.NONE, software, outside));
        new CopyWorkspace(
                folders,
                launch.layout(),
                new CopyWorkspace.Options(launch.workOutside(), false, false, false, launch.whyCopied()));
        launch.builder().command().addAll(launch.bash());
        launch.builder().command().addAll(List.of("-c", script));
        return new String(
                launch.builder()
                        .redirectErrorStream(true)
                        .start()
                        .getInputStream()
                        .readAllBytes(),
                UTF_8);
    }
}

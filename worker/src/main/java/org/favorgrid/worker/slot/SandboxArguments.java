package org.favorgrid.worker.slot;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.workspace.SlotFolders;

/** The part of a sealed sandbox that is one slot's and one job's own. */
final class SandboxArguments {

    private static final String BASH = SystemMounts.PRIVATE + "/bash";
    private static final String CONTROL = SystemMounts.PRIVATE + "/control";

    private SandboxArguments() {}

    static Sandbox.Launch around(
            ProcessBuilder builder,
            TreeMounts mounts,
            SlotFolders folders,
            SandboxConfig terms,
            GpuDevices gpus,
            boolean network,
            ResourceCaps caps)
            throws IOException {
        List<String> command = builder.command();
        command.addAll(List.of("--unshare-user", "--uid", "1000", "--gid", "1000"));
        command.addAll(network ? SystemMounts.network() : List.of());
        command.addAll(names(folders, mounts.home(), network));
        // The kernel lets no task trace, or open the pipes of, a process whose program it may not read.
        Path bash = Files.copy(Path.of("/bin/bash"), folders.root().resolve("bash"));
        FileTrees.setMode(bash, 0100);
        command.addAll(List.of("--ro-bind", bash.toString(), BASH));
        command.addAll(gpus.mounts(terms.gpus()));
        command.addAll(List.of("--tmpfs", "/dev/shm", "--remount-ro", "/dev"));
        command.addAll(List.of("--bind", folders.control().toString(), CONTROL));
        command.addAll(mounts.arguments());
        command.addAll(List.of("--remount-ro", "/"));
        // The kernel's limit stops a fork bomb at once. It lies above the cap, so that a look finds the task past that.
        String limits = caps.processes() == 0 ? "" : "ulimit -u " + (2L * caps.processes() + 2) + " 2>/dev/null; ";
        return new Sandbox.Launch(
                builder,
                BASH,
                limits,
                mounts.layout(),
                CONTROL,
                true,
                true,
                Optional.of(gpus.namesWhenSealed(terms.gpus())),
                mounts.mountedInTmp());
    }

    /** The accounts and hosts that a task knows. */
    private static List<String> names(SlotFolders folders, String home, boolean network) throws IOException {
        Path known = Path.of("/etc/hosts");
        Path hosts = Files.writeString(folders.root().resolve("hosts"), "127.0.0.1 localhost favor\n::1 localhost\n");
        if (network && Files.isReadable(known)) {
            Files.write(hosts, Files.readAllBytes(known), StandardOpenOption.APPEND);
        }
        Path accounts = Files.writeString(
                folders.root().resolve("passwd"),
                "favor:x:1000:1000::" + home.replaceAll("[:\n]", "_") + ":/bin/bash\n");
        Path groups = Files.writeString(folders.root().resolve("group"), "favor:x:1000:\n");
        return Stream.of(accounts, groups, hosts)
                .flatMap(file -> Stream.of("--ro-bind", file.toString(), "/etc/" + file.getFileName()))
                .toList();
    }
}

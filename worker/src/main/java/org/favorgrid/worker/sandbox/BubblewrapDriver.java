package org.favorgrid.worker.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.workspace.SlotFolders;

/**
 * Seals tasks in bubblewrap. They have no network, an empty home folder, and read-only system folders and shares.
 *
 * @param prefix the start of every command, which is the same for all slots and jobs
 */
record BubblewrapDriver(List<String> prefix, SystemMounts system, SandboxDriver.Abilities abilities)
        implements SandboxDriver {
    private static final String BASH = SystemMounts.PRIVATE + "/bash";
    private static final String CONTROL = SystemMounts.PRIVATE + "/control";

    /** Tries bubblewrap on this machine, and throws with advice if it does not work. */
    static BubblewrapDriver detect(SystemMounts system, boolean networkForOwnLab) throws IOException {
        List<String> prefix = sealingCommand();
        Bubblewrap.whyNot(prefix).ifPresent(why -> {
            throw new FavorException("tasks run in bubblewrap, which does not work here: " + why
                    + "\nInstall it (apt install bubblewrap) and allow user namespaces, or pass --no-sandbox to run"
                    + " this lab's own tasks unconfined.");
        });
        return new BubblewrapDriver(
                prefix,
                system,
                new Abilities(
                        true, true, networkForOwnLab, MountProbe.whyNot(prefix).orElse("")));
    }

    static Optional<String> whyUnusable() throws IOException {
        return Bubblewrap.whyNot(sealingCommand());
    }

    @Override
    public SandboxLaunch launch(SandboxRequest request) throws IOException {
        SlotFolders folders = request.folders();
        // A task can rearrange the folders above a copy, so the worker reaches the copy by a path of its own.
        Path work = abilities.whyCopied().isEmpty()
                ? folders.inTree(request.folder().path())
                : folders.copy();
        var mounts = new SlotMountPlanner(system, folders, request.folder(), work);
        var builder = new ProcessBuilder(new ArrayList<>(prefix));
        GpuDevices gpus = GpuDevices.forRequest(request, builder.environment());
        MinimalEnvironment.apply(builder.environment(), system::shows, mounts.home(), mounts.tmp());
        boolean network = request.ownLab() && abilities.networkForOwnLab();

        List<String> command = builder.command();
        command.addAll(List.of("--unshare-user", "--uid", "1000", "--gid", "1000"));
        command.addAll(network ? SystemMounts.network() : List.of());
        command.addAll(accountsAndHosts(folders, mounts.home(), network));
        // The kernel lets no task trace, or open the pipes of, a process whose program it may not read.
        Path bash = Files.copy(Path.of("/bin/bash"), folders.root().resolve("bash"));
        FileTrees.setMode(bash, 0100);
        command.addAll(List.of("--ro-bind", bash.toString(), BASH));
        command.addAll(gpus.mounts(request.gpus()));
        command.addAll(List.of("--tmpfs", "/dev/shm", "--remount-ro", "/dev"));
        command.addAll(List.of("--bind", folders.control().toString(), CONTROL));
        command.addAll(mounts.arguments());
        command.addAll(List.of("--remount-ro", "/"));
        // The kernel's limit stops a fork bomb at once. It is above the cap, so the worker still sees the cap passed.
        int cap = request.maxProcesses();
        String limits = cap == 0 ? "" : "ulimit -u " + (2L * cap + 2) + " 2>/dev/null; ";
        return new SandboxLaunch(
                builder,
                BASH,
                limits,
                mounts.layout(),
                work,
                CONTROL,
                true,
                true,
                Optional.of(gpus.namesWhenSealed(request.gpus())),
                mounts.mountedInTmp());
    }

    @Override
    public ProcessBuilder probe(List<String> program) {
        var builder = new ProcessBuilder(new ArrayList<>(prefix));
        MinimalEnvironment.apply(builder.environment(), system::shows, "/tmp", "/tmp");
        builder.command().addAll(List.of("--tmpfs", "/tmp", "--chdir", "/tmp"));
        builder.command().addAll(system.sharesAndCovers());
        builder.command().addAll(program);
        return builder;
    }

    @Override
    public SandboxDriver hiding(Path secret) throws IOException {
        return new BubblewrapDriver(prefix, system.hiding(secret), abilities);
    }

    private static List<String> sealingCommand() throws IOException {
        List<String> command = Bubblewrap.command(
                "--unshare-all", "--cap-drop", "ALL", "--hostname", "favor", "--proc", "/proc", "--dev", "/dev");
        command.addAll(SystemMounts.system());
        return List.copyOf(command);
    }

    /** Writes the tasks' own /etc/passwd, /etc/group and /etc/hosts, and returns the options that mount them. */
    private static List<String> accountsAndHosts(SlotFolders folders, String home, boolean network) throws IOException {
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

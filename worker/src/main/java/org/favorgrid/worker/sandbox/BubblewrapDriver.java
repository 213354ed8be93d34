package org.favorgrid.worker.sandbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.Software;
import org.favorgrid.worker.sandbox.MountTable.Kind;
import org.favorgrid.worker.sandbox.MountTable.Mount;
import org.favorgrid.worker.workspace.SlotFolders;
import org.favorgrid.worker.workspace.TreeLayout;

/**
 * Seals tasks in bubblewrap. They have no network, an empty home folder, and read-only system folders and shares.
 *
 * @param privateNetwork whether tasks that may use the network get a {@link PrivateNetwork}, and not the machine's own
 */
record BubblewrapDriver(SystemMounts system, SandboxDriver.Abilities abilities, boolean privateNetwork)
        implements SandboxDriver {
    private static final String ORIGINALS = SystemMounts.PRIVATE + "/originals";
    private static final String CONTROL = SystemMounts.PRIVATE + "/control";

    /** What /dev/shm may hold for a probe or a check. */
    private static final long JOBLESS_SHARED_BYTES = 64 << 20;

    /** Tries bubblewrap on this machine, and throws with advice if it does not work. */
    static BubblewrapDriver detect(SystemMounts system, boolean networkForOwnLab, boolean privateNetwork)
            throws IOException {
        whyUnusable().ifPresent(why -> {
            throw new FavorException("tasks run in bubblewrap, which does not work here: " + why
                    + "\n" + SandboxAdvice.ofThisMachine().forSandbox(why)
                    + "\nOr pass --no-sandbox to run this lab's own tasks unconfined.");
        });
        if (networkForOwnLab && privateNetwork) {
            PrivateNetwork.whyUnusable().ifPresent(why -> {
                throw new FavorException(why + "\n" + PrivateNetwork.REMEDY);
            });
        }
        return new BubblewrapDriver(
                system,
                new Abilities(
                        true,
                        true,
                        networkForOwnLab,
                        MountProbe.whyNot(trial().command()).orElse("")),
                privateNetwork);
    }

    static Optional<String> whyUnusable() throws IOException {
        String processor = System.getProperty("os.arch");
        return SystemCallFilter.knows(processor)
                ? Bubblewrap.whyNot(trial())
                : Optional.of("FavorGrid can filter system calls only on x86-64 and aarch64, and this is " + processor);
    }

    /** Builds a command that starts as a task's does, so that it fails if theirs would. */
    private static ProcessBuilder trial() throws IOException {
        var builder = new ProcessBuilder(SealedCommand.of(SystemMounts.NO_SHARES.arguments(), List.of(), 0));
        MinimalEnvironment.apply(builder.environment(), SystemMounts::isSystem, "/", "/");
        return builder;
    }

    @Override
    public SandboxLaunch launch(SandboxRequest request) throws IOException {
        SlotFolders folders = request.folders();
        boolean isCopy = !abilities.whyCopied().isEmpty();
        boolean network = request.ownLab() && abilities.networkForOwnLab();
        // A task can rearrange the folders above a copy, so the worker reaches the copy by a path of its own.
        Path work = isCopy ? folders.copy() : folders.inTree(request.folder().path());
        BooleanSupplier isCurrent = request.software().image().isPresent()
                ? () -> true
                : system.settings().unchanged(network);
        MountTable table = system.table(request.software().image(), network);
        var mounts = new SlotMountPlanner(table, request, isCopy);
        mounts.addSealedFolders(system, work);
        mounts.addSoftware();
        mounts.addOutside(false);

        // The sandbox's own come last, so that none of the job's is in their place.

        addAccountsAndHosts(table, folders, mounts.home(), network);
        if (network) {
            addResolver(table, folders);
        }
        table.replace(CONTROL, new Mount(Kind.SCRATCH, folders.control()));
        Optional<Path> libraries = SoftwareVariables.linkMissingLibraries(request.software(), folders);
        libraries.ifPresent(folder -> table.replace(Software.LIBRARIES, new Mount(Kind.READ_ONLY, folder)));
        GpuAccess gpus = GpuAccess.sealed(request.gpus(), table);
        List<String> bash = mounts.changesSystem()
                ? LauncherShell.onOwnLibraries(table, folders)
                : LauncherShell.onSystemLibraries(table, folders);
        TreeLayout layout = mounts.finish(ORIGINALS, place -> system.shows(place) && Files.exists(Path.of(place)));

        var builder = new ProcessBuilder();
        Map<String, String> environment = builder.environment();
        MinimalEnvironment.apply(environment, system::shows, mounts.home(), mounts.tmp());
        List<String> variables = new ArrayList<>();
        if (mounts.changesSystem()) {
            variables.add("LANG=" + environment.remove("LANG"));
        }
        variables.addAll(SoftwareVariables.of(
                request.software().description(),
                requireNonNull(environment.get("PATH")),
                libraries.map(any -> Software.LIBRARIES)));
        List<String> options = new ArrayList<>(table.arguments());
        options.addAll(network ? List.of("--share-net") : List.of());
        builder.command(SealedCommand.of(
                options,
                GpuAccess.deviceMounts(request.gpus()),
                request.limits().memoryBytes()));
        // The kernel's limit stops a fork bomb at once. It is above the cap, so the worker still sees the cap passed.
        int cap = request.limits().processes();
        String prelude = (cap == 0 ? "" : "ulimit -u " + (2L * cap + 2) + " 2>/dev/null; ")
                + (request.software().image().isPresent() ? "__favor_bash=(" + String.join(" ", bash) + "); " : "");
        return new SandboxLaunch(
                builder,
                bash,
                prelude,
                variables,
                layout,
                work,
                CONTROL,
                true,
                true,
                abilities.whyCopied(),
                gpus,
                mounts.mountedInTmp(),
                network && privateNetwork,
                mounts.serves().and(any -> isCurrent.getAsBoolean()));
    }

    @Override
    public ProcessBuilder probe(List<String> program) throws IOException {
        List<String> options = new ArrayList<>(List.of("--tmpfs", "/tmp", "--chdir", "/tmp"));
        options.addAll(system.arguments());
        var builder = new ProcessBuilder(SealedCommand.of(options, List.of(), JOBLESS_SHARED_BYTES));
        MinimalEnvironment.apply(builder.environment(), system::shows, "/tmp", "/tmp");
        builder.command().addAll(program);
        return builder;
    }

    @Override
    public ProcessBuilder reading(Path folder, String seenAt, Path scratch, List<String> program) throws IOException {
        String top = "/" + StringUtils.substringBefore(seenAt.substring(1), '/');
        // Within the sandbox's own folders the way to it could lead through a link.
        String place = top.equals("/") || SystemMounts.isSystem(top) || SystemMounts.isReserved(top)
                ? SystemMounts.PRIVATE + "/job"
                : seenAt;
        String tmp = SystemMounts.PRIVATE + "/tmp";
        List<String> options = new ArrayList<>(system.arguments());
        options.addAll(
                List.of("--bind", scratch.toString(), tmp, "--ro-bind", folder.toString(), place, "--chdir", place));
        List<String> command = SealedCommand.of(options, List.of(), JOBLESS_SHARED_BYTES);
        command.addAll(program);
        var builder = new ProcessBuilder(command);
        MinimalEnvironment.apply(builder.environment(), system::shows, tmp, tmp);
        return builder;
    }

    @Override
    public Optional<Path> shareHolding(Path path) {
        return system.shares().stream()
                .filter(share -> path.startsWith(share.path()) || path.startsWith(share.real()))
                .filter(share -> system.hidden().stream().noneMatch(path::startsWith))
                .map(SystemMounts.Share::real)
                .findFirst();
    }

    @Override
    public SandboxDriver hiding(Path secret) throws IOException {
        return new BubblewrapDriver(system.hiding(secret), abilities, privateNetwork);
    }

    private void addResolver(MountTable table, SlotFolders folders) throws IOException {
        Path machines = system.settings().etc().resolve("resolv.conf");
        if (Files.isReadable(machines)) {
            String text = Files.readString(machines, ISO_8859_1);
            Path own = Files.writeString(
                    folders.root().resolve("resolv.conf"),
                    privateNetwork ? PrivateNetwork.resolverSettings(text) : text,
                    ISO_8859_1);
            table.replace("/etc/resolv.conf", new Mount(Kind.READ_ONLY, own));
        }
    }

    /** Gives tasks their own /etc/passwd, /etc/group and /etc/hosts. */
    private static void addAccountsAndHosts(MountTable table, SlotFolders folders, String home, boolean network)
            throws IOException {
        Path known = Path.of("/etc/hosts");
        Path hosts = Files.writeString(folders.root().resolve("hosts"), "127.0.0.1 localhost favor\n::1 localhost\n");
        if (network && Files.isReadable(known)) {
            Files.write(hosts, Files.readAllBytes(known), StandardOpenOption.APPEND);
        }
        Path accounts = Files.writeString(
                folders.root().resolve("passwd"),
                "favor:x:1000:1000::" + home.replaceAll("[:\n]", "_") + ":/bin/bash\n");
        Path groups = Files.writeString(folders.root().resolve("group"), "favor:x:1000:\n");
        Stream.of(accounts, groups, hosts)
                .forEach(file -> table.replace("/etc/" + file.getFileName(), new Mount(Kind.READ_ONLY, file)));
    }
}

package org.favorgrid.worker.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.worker.sandbox.MountTable.Kind;
import org.favorgrid.worker.sandbox.MountTable.Mount;
import org.favorgrid.worker.workspace.SlotFolders;
import org.favorgrid.worker.workspace.TreeLayout;
import org.favorgrid.worker.workspace.Workspace;

/**
 * Runs tasks with all the rights of the user. Where bubblewrap works, it is used only to keep a task's processes together and to
 * show the job folder at its usual path. Elsewhere tasks just get a session of their own.
 *
 * @param prefix the start of every command that has no job
 * @param usersEnvironment turns this process's environment into the user's own. If it is empty, tasks get a fresh one.
 */
record NoSandboxDriver(
        List<String> prefix,
        Optional<Consumer<Map<String, String>>> usersEnvironment,
        SandboxDriver.Abilities abilities)
        implements SandboxDriver {
    /** Finds out whether this machine allows mounts and namespaces, and uses what it allows. */
    static NoSandboxDriver detect(Optional<Consumer<Map<String, String>>> usersEnvironment) {
        List<String> prefix = List.copyOf(Bubblewrap.command("--dev-bind", "/", "/", "--proc", "/proc"));
        Optional<String> noMount = MountProbe.whyNot(
                Stream.concat(prefix.stream(), MountProbe.asUser().stream()).toList());
        Optional<String> noNamespace =
                noMount.flatMap(why -> Bubblewrap.whyNot(new ProcessBuilder(new ArrayList<>(prefix))));
        String whyCopied =
                noNamespace.or(() -> noMount).map(why -> Texts.brief(why, 200)).orElse("");
        return new NoSandboxDriver(
                noNamespace.isEmpty() ? prefix : List.of(),
                usersEnvironment,
                new Abilities(false, noNamespace.isEmpty(), false, whyCopied));
    }

    static NoSandboxDriver withoutNamespaces(Consumer<Map<String, String>> usersEnvironment) {
        return new NoSandboxDriver(List.of(), Optional.of(usersEnvironment), new Abilities(false, false, false, ""));
    }

    @Override
    public SandboxLaunch launch(SandboxRequest request) throws IOException {
        SlotFolders folders = request.folders();
        FolderAccess folder = request.folder();
        var builder =
                new ProcessBuilder(abilities.namespaces() ? Bubblewrap.command() : new ArrayList<>(List.of("setsid")));
        Map<String, String> environment = builder.environment();
        usersEnvironment.ifPresent(restore -> restore.accept(environment));
        if (usersEnvironment.isEmpty()) {
            freshen(
                    environment,
                    folders.inTree(folder.home()).toString(),
                    folders.tmp().toString());
        }
        Path work = folders.inTree(folder.path());
        String seenAt = folder.mode() == FolderAccess.Mode.IN_PLACE ? folder.path() : work.toString();
        boolean isCopy = !abilities.whyCopied().isEmpty();
        boolean isUsersOwn = usersEnvironment.isPresent();
        // On the user's own machine, a task that cannot be shown the workspace there uses the real paths.
        boolean mountsOutside = abilities.namespaces() && !(isUsersOwn && isCopy);
        boolean bringsFiles = request.software().files().isPresent()
                || (!request.outside().isEmpty() && (mountsOutside || !isUsersOwn));
        if (bringsFiles && !abilities.namespaces()) {
            throw new Workspace.DeclinedException(
                    "it has no user namespaces, and so cannot show software or data at their own paths; --software none sends no software");
        }
        var table = new MountTable(List.of());
        table.put("/", new Mount(Kind.MACHINE, Path.of("/")));
        table.put("/proc", new Mount(Kind.PROCESSES, Path.of("/proc")));
        var mounts = new SlotMountPlanner(table, request, isCopy);
        if (abilities.namespaces() && canCover(folder, folders, environment)) {
            table.put(table.resolve(folder.path(), true), new Mount(Kind.WORKSPACE, work));
            // On a worker, the path to the folder must pass through the private home, and not the machine's own.
            seenAt = isUsersOwn ? folder.path() : seenAt;
        }
        mounts.setUnconfinedFolders(
                seenAt,
                isUsersOwn ? folder.home() : folders.inTree(folder.home()).toString());
        if (bringsFiles) {
            table.put(folders.root().toString(), new Mount(Kind.MACHINE, folders.root()));
            table.put(folders.tree().toString(), new Mount(Kind.WORKSPACE, folders.tree()));
            mounts.addSoftware();
            mounts.addOutside(isUsersOwn);
            if (table.kindAt(Path.of("/")
                            .resolve(environment.getOrDefault("TMPDIR", "/tmp"))
                            .toString())
                    == Kind.WORKSPACE) {
                environment.put("TMPDIR", folders.tmp().toString());
            }
        }
        TreeLayout layout = mounts.finish(
                Files.createDirectory(folders.root().resolve("originals")).toString(),
                place -> Files.exists(Path.of(place)));
        if (abilities.namespaces()) {
            builder.command().addAll(isCopy ? List.of() : MountProbe.asUser());
            builder.command().addAll(table.arguments());
        }
        return new SandboxLaunch(
                builder,
                List.of("bash"),
                "",
                SoftwareVariables.of(
                        request.software().description(),
                        environment.getOrDefault("PATH", ""),
                        SoftwareVariables.linkMissingLibraries(request.software(), folders)
                                .map(Path::toString)),
                layout,
                work,
                folders.control().toString(),
                abilities.namespaces(),
                false,
                abilities.whyCopied(),
                isUsersOwn && request.gpus().isEmpty()
                        ? GpuAccess.UNCHANGED
                        : GpuAccess.unconfined(request.gpus(), folders.root().resolve("gpu")),
                Set.of(),
                false,
                mountsOutside || !isUsersOwn ? mounts.serves() : any -> true);
    }

    @Override
    public ProcessBuilder probe(List<String> program) {
        var builder = new ProcessBuilder(new ArrayList<>(prefix));
        if (usersEnvironment.isPresent()) {
            usersEnvironment.get().accept(builder.environment());
        } else {
            String scratch = System.getProperty("java.io.tmpdir");
            freshen(builder.environment(), scratch, scratch);
        }
        builder.command().addAll(program);
        return builder;
    }

    @Override
    public SandboxDriver hiding(Path secret) {
        return this;
    }

    private static void freshen(Map<String, String> environment, String home, String tmp) {
        MinimalEnvironment.apply(environment, folder -> folder.startsWith("/"), home, tmp);
    }

    /**
     * Says whether the tasks' folder may be mounted over the real one. It must not hide the system. If it shows only a part of
     * the real one, it must not hide the user's home or tools either.
     */
    private static boolean canCover(FolderAccess folder, SlotFolders folders, Map<String, String> environment) {
        Stream<String> needed = Stream.of(
                "/usr/bin", "/usr/lib", "/etc", "/proc", "/dev", folders.root().toString());
        if (folder.mode() != FolderAccess.Mode.WHOLE) {
            needed = Stream.concat(
                    Stream.concat(needed, Stream.of("/tmp")),
                    environment.entrySet().stream()
                            .filter(variable -> !Set.of("PWD", "OLDPWD", "_").contains(variable.getKey()))
                            .flatMap(variable ->
                                    Arrays.stream(variable.getValue().split(":", -1))));
        }
        return folder.mode() != FolderAccess.Mode.LISTED
                && Files.isDirectory(Path.of(folder.path()))
                && needed.noneMatch(path -> TreeLayout.isWithin(path, folder.path()));
    }
}

package org.favorgrid.worker.slot;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.worker.workspace.InPlaceWorkspace;
import org.favorgrid.worker.workspace.SlotFolders;
import org.favorgrid.worker.workspace.TreeLayout;
import org.favorgrid.worker.workspace.Workspace;
import org.favorgrid.worker.workspace.copy.CopyWorkspace;
import org.favorgrid.worker.workspace.mount.MountedWorkspace;
import org.jspecify.annotations.Nullable;

/** How tasks are confined: the command that a slot's launcher runs under. */
public final class Sandbox {
    private enum Kind {
        /** Bubblewrap with no network, no home and read-only system folders. */
        SEALED,
        /** Bubblewrap only to hold the process tree. */
        HELD,
        /** A session of its own, where bubblewrap does not work. */
        BARE
    }

    /**
     * What the launcher runs under, and where it finds its folders from in there.
     *
     * @param limits bash that the launcher runs first
     * @param gpuNames for CUDA_VISIBLE_DEVICES, unless the user's own is left alone
     * @param mountedInTmp names in the task's /tmp that lead to a mount
     */
    record Launch(
            ProcessBuilder builder,
            String bash,
            String limits,
            TreeLayout layout,
            String control,
            boolean inNamespace,
            boolean sealed,
            Optional<String> gpuNames,
            Set<String> mountedInTmp) {
        /** The job folder, as tasks name it. */
        String work() {
            return layout.seenAt();
        }
    }

    public static final String NOT_INSTALLED = "bwrap is not installed";

    private static final List<String> HOLD =
            List.of("bwrap", "--unshare-pid", "--as-pid-1", "--die-with-parent", "--new-session");

    private static final List<String> OWN_SESSION = List.of("setpriv", "--pdeathsig", "TERM", "setsid");

    /** Should the machine run out of memory between two looks, the kernel kills a task and not a program of the owner's. */
    private static final List<String> EXPENDABLE =
            List.of("/bin/sh", "-c", "echo 1000 2>/dev/null >/proc/self/oom_score_adj; exec \"$@\"", "sh");

    /**
     * Linux may share the processors between sessions first, and then a nice value counts only within the launcher's own. The
     * session's value can be set ten times a second on a machine, so slots that start together take turns.
     */
    private static final List<String> NICE_SESSION = List.of(
            "/bin/sh",
            "-c",
            "n=0; while [ -w /proc/self/autogroup ] && [ $((n += 1)) -le 50 ] && ! echo 19 >/proc/self/autogroup; do sleep 0.1; done 2>/dev/null; exec \"$@\"",
            "sh");

    private final Kind kind;
    private final List<String> prefix;

    /** The user's own environment in the embedded run; otherwise null, and tasks get a fresh one. */
    private final @Nullable Consumer<Map<String, String>> inherited;

    private final SystemMounts view;
    private final boolean networkForOwnLab;
    private final boolean yielding;

    /** Why the job folder must be copied here, or nothing if it can be mounted. */
    private final String whyCopied;

    private Sandbox(
            Kind kind,
            List<String> prefix,
            @Nullable Consumer<Map<String, String>> inherited,
            SystemMounts view,
            boolean networkForOwnLab,
            boolean yielding,
            String whyCopied) {
        this.whyCopied = whyCopied;
        this.kind = kind;
        this.prefix = List.copyOf(prefix);
        this.inherited = inherited;
        this.view = view;
        this.yielding = yielding;
        this.networkForOwnLab = networkForOwnLab;
    }

    /**
     * For a worker.
     *
     * @param secrets a folder to hide even if it lies within a system folder or a share
     * @param shares what tasks may read, each at its own path
     */
    public static Sandbox sealed(Path secrets, List<Path> shares, boolean networkForOwnLab) throws IOException {
        SystemMounts view = SystemMounts.of(secrets, shares);
        List<String> prefix = sealing();
        whyNot(prefix).ifPresent(why -> {
            throw new FavorException("tasks run in bubblewrap, which does not work here: " + why
                    + "\nInstall it (apt install bubblewrap) and allow user namespaces, or pass --no-sandbox to run"
                    + " this lab's own tasks unconfined.");
        });
        return new Sandbox(
                Kind.SEALED,
                prefix,
                null,
                view,
                networkForOwnLab,
                false,
                MountProbe.whyNot(prefix).orElse(""));
    }

    /** Why {@link #sealed} would fail on this machine. */
    public static Optional<String> whyNotSealed() throws IOException {
        return whyNot(sealing());
    }

    private static List<String> sealing() throws IOException {
        List<String> prefix = new ArrayList<>(HOLD);
        prefix.addAll(List.of(
                "--unshare-all", "--cap-drop", "ALL", "--hostname", "favor", "--proc", "/proc", "--dev", "/dev"));
        prefix.addAll(SystemMounts.system());
        return prefix;
    }

    /** For a worker whose owner does without confinement. */
    public static Sandbox open() {
        return unsealed(null);
    }

    /** For the embedded run. The argument undoes whatever this process changed in the user's environment. */
    public static Sandbox usersOwn(Consumer<Map<String, String>> restore) {
        return unsealed(restore);
    }

    /** For {@code --in-place}, whose tasks run in no namespace. */
    public static Sandbox inPlace(Consumer<Map<String, String>> restore) {
        return new Sandbox(Kind.BARE, OWN_SESSION, restore, SystemMounts.NONE, false, false, "");
    }

    private static Sandbox unsealed(@Nullable Consumer<Map<String, String>> inherited) {
        List<String> held = new ArrayList<>(HOLD);
        held.addAll(List.of("--dev-bind", "/", "/", "--proc", "/proc"));
        Optional<String> noMount = MountProbe.whyNot(
                Stream.concat(held.stream(), MountProbe.asUser().stream()).toList());
        Optional<String> noNamespace = noMount.flatMap(why -> whyNot(held));
        return new Sandbox(
                noNamespace.isEmpty() ? Kind.HELD : Kind.BARE,
                noNamespace.isEmpty() ? held : OWN_SESSION,
                inherited,
                SystemMounts.NONE,
                false,
                false,
                noNamespace.or(() -> noMount).map(why -> Texts.brief(why, 200)).orElse(""));
    }

    /** Why each slot works on a copy of the job folder, if it does. */
    public Optional<String> whyCopied() {
        return Optional.of(whyCopied).filter(why -> !why.isEmpty());
    }

    /** Whether it can show tasks a folder at another path than its true one. */
    public boolean hasNamespaces() {
        return kind != Kind.BARE;
    }

    /** The same, at the lowest CPU and disk priority. */
    public Sandbox yielding() {
        return new Sandbox(
                kind,
                Stream.concat(Stream.of("nice", "-n", "19", "ionice", "-t", "-c", "3"), prefix.stream())
                        .toList(),
                inherited,
                view,
                networkForOwnLab,
                true,
                whyCopied);
    }

    /** The same, with one more file or folder that no share may show. */
    public Sandbox hiding(Path secret) throws IOException {
        return new Sandbox(kind, prefix, inherited, view.hiding(secret), networkForOwnLab, yielding, whyCopied);
    }

    /** Runs a command where it sees the system as tasks do. It dies with the thread that starts it. */
    public ProcessBuilder probe(List<String> command) {
        var builder = new ProcessBuilder(new ArrayList<>(prefix));
        if (kind == Kind.SEALED) {
            freshen(builder.environment(), "/tmp", "/tmp");
            builder.command().addAll(List.of("--tmpfs", "/tmp", "--chdir", "/tmp"));
            builder.command().addAll(view.sharesAndCovers());
        } else if (inherited == null) {
            String scratch = System.getProperty("java.io.tmpdir");
            freshen(builder.environment(), scratch, scratch);
        } else {
            inherited.accept(builder.environment());
        }
        builder.command().addAll(command);
        return builder;
    }

    public boolean isSealed() {
        return kind == Kind.SEALED;
    }

    /** Whether the seal lets tasks of the worker's own lab through to the network. */
    public boolean hasNetwork() {
        return networkForOwnLab;
    }

    Launch launch(SlotFolders folders, SandboxConfig terms, boolean ownLab, ResourceCaps caps) throws IOException {
        Launch launch = confine(folders, terms, ownLab, caps);
        launch.builder().command().addAll(yielding ? NICE_SESSION : List.of());
        return launch;
    }

    Workspace workspace(SlotFolders folders, TreeLayout layout, boolean hasEngine) throws IOException {
        FolderAccess folder = layout.folder();
        if (folder.mode() == FolderAccess.Mode.IN_PLACE) {
            return new InPlaceWorkspace(Path.of(folder.path()));
        }
        if (whyCopied.isEmpty()) {
            return new MountedWorkspace(folders, layout, MountProbe.IS_ROOT, hasEngine);
        }
        boolean elsewhereAtHome = inherited != null
                && folder.mode() == FolderAccess.Mode.WHOLE
                && !layout.seenAt().equals(folder.path());
        return new CopyWorkspace(
                folders,
                layout,
                new CopyWorkspace.Options(work(folders, folder), hasEngine, elsewhereAtHome, whyCopied));
    }

    /** A sealed task can rearrange the folders above a copy, so the worker reaches that by a way of its own. */
    private Path work(SlotFolders folders, FolderAccess folder) {
        return kind == Kind.SEALED && !whyCopied.isEmpty() ? folders.copy() : folders.inTree(folder.path());
    }

    private Launch confine(SlotFolders folders, SandboxConfig terms, boolean ownLab, ResourceCaps caps)
            throws IOException {
        var builder = new ProcessBuilder(new ArrayList<>(prefix));
        Map<String, String> environment = builder.environment();
        if (inherited != null) {
            inherited.accept(environment);
        } else {
            builder.command().addAll(0, EXPENDABLE);
        }
        GpuDevices gpus = terms.gpus().isEmpty()
                ? GpuDevices.NONE
                : GpuDevices.of(Path.of("/dev"), environment.getOrDefault(GpuDevices.VARIABLE, ""));
        FolderAccess folder = terms.setting().folder();
        if (kind == Kind.SEALED) {
            var mounts = new TreeMounts(view, folders, folder, work(folders, folder));
            freshen(environment, mounts.home(), mounts.tmp());
            return SandboxArguments.around(builder, mounts, folders, terms, gpus, ownLab && networkForOwnLab, caps);
        }
        if (inherited == null) {
            freshen(
                    environment,
                    folders.inTree(folder.home()).toString(),
                    folders.tmp().toString());
        }
        String work = folder.mode() == FolderAccess.Mode.IN_PLACE
                ? folder.path()
                : work(folders, folder).toString();
        if (kind == Kind.HELD) {
            builder.command().addAll(whyCopied.isEmpty() ? MountProbe.asUser() : List.of());
            if (canCover(folder, folders, environment)) {
                builder.command().addAll(List.of("--bind", work, folder.path()));
                // On a worker, the way to the folder must pass through the private home, and not the machine's own.
                work = inherited == null ? work : folder.path();
            }
        }
        return new Launch(
                builder,
                "bash",
                "",
                new TreeLayout(folder, work, List.of(), place -> Files.exists(Path.of(place))),
                folders.control().toString(),
                kind == Kind.HELD,
                false,
                inherited != null && terms.gpus().isEmpty() ? Optional.empty() : Optional.of(gpus.names(terms.gpus())),
                Set.of());
    }

    /** Whether the tasks' folder can lie over the real one. It must not hide the system, nor, if it shows only a part, the user's home or tools. */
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

    private void freshen(Map<String, String> environment, String home, String tmp) {
        String path = Arrays.stream(environment.getOrDefault("PATH", "").split(":", -1))
                .filter(folder -> kind == Kind.SEALED ? view.shows(folder) : folder.startsWith("/"))
                .collect(Collectors.joining(":"));
        environment.clear();
        environment.putAll(Map.of(
                "PATH", path.isEmpty() ? "/usr/bin:/bin" : path, "HOME", home, "TMPDIR", tmp, "LANG", "C.UTF-8"));
    }

    private static Optional<String> whyNot(List<String> prefix) {
        List<String> command = new ArrayList<>(prefix);
        command.add("/bin/true");
        try {
            Process probe =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String said = new String(probe.getInputStream().readAllBytes(), UTF_8).strip();
            return probe.waitFor() == 0 ? Optional.empty() : Optional.of(said);
        } catch (IOException | InterruptedException e) {
            return Optional.of(NOT_INSTALLED);
        }
    }
}

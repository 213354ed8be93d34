package org.favorgrid.worker.sandbox;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.worker.cgroup.WorkerCgroup;
import org.favorgrid.worker.workspace.InPlaceWorkspace;
import org.favorgrid.worker.workspace.SlotFolders;
import org.favorgrid.worker.workspace.TreeLayout;
import org.favorgrid.worker.workspace.Workspace;
import org.favorgrid.worker.workspace.copy.CopyWorkspace;
import org.favorgrid.worker.workspace.mount.MountedWorkspace;
import org.jspecify.annotations.Nullable;

/**
 * How a worker confines its tasks. The factories choose a {@link SandboxDriver}. This class adds what is the same for every
 * driver: the tasks' priority, and the choice between mounting and copying the job folder.
 */
public final class Sandbox {
    public static final String NOT_INSTALLED = Bubblewrap.NOT_INSTALLED;

    /** If the machine runs out of memory before the worker notices, the kernel kills a task and not the owner's program. */
    private static final List<String> EXPENDABLE =
            List.of("/bin/sh", "-c", "echo 1000 2>/dev/null >/proc/self/oom_score_adj; exec \"$@\"", "sh");

    private static final List<String> NICE = List.of("nice", "-n", "19", "ionice", "-t", "-c", "3");

    /**
     * Linux may share the processors between sessions first, and then a nice value counts only within the launcher's own. The
     * session's value can be set ten times a second on a machine, so slots that start together take turns.
     */
    private static final List<String> NICE_SESSION = List.of(
            "-c",
            "n=0; while [ -w /proc/self/autogroup ] && [ $((n += 1)) -le 50 ] && ! echo 19 >/proc/self/autogroup; do sleep 0.1; done 2>/dev/null; exec \"$@\"",
            "sh");

    private final SandboxDriver driver;

    /** Whether the worker is embedded in a user's own run, and so serves nobody else. */
    private final boolean embedded;

    private final boolean lowPriority;

    private final Optional<WorkerCgroup> cgroup;

    private @Nullable SandboxDriver forImages;

    private Sandbox(SandboxDriver driver, boolean embedded) {
        this(driver, embedded, false, Optional.empty());
    }

    private Sandbox(SandboxDriver driver, boolean embedded, boolean lowPriority, Optional<WorkerCgroup> cgroup) {
        this.cgroup = cgroup;
        this.driver = driver;
        this.embedded = embedded;
        this.lowPriority = lowPriority;
    }

    /**
     * Seals tasks off from the machine, which is what a worker does by default.
     *
     * @param secrets a folder to hide even if it lies within a system folder or a share
     * @param shares what tasks may read, each at its own path
     */
    public static Sandbox sealed(Path secrets, List<Path> shares, boolean networkForOwnLab) throws IOException {
        if (ThisSystem.IS_WINDOWS) {
            throw noneOnWindows();
        }
        return new Sandbox(BubblewrapDriver.detect(SystemMounts.of(secrets, shares), networkForOwnLab, true), false);
    }

    /** Returns the error that asks a Windows machine's owner to agree to tasks without a sandbox. */
    public static FavorException noneOnWindows() {
        return new FavorException(
                "Windows has no sandbox, so the lab's tasks could do all that the worker's account can. No other lab's would run here."
                        + " To agree to that, add --no-sandbox, or no_sandbox = true in worker.toml.");
    }

    /** Says why {@link #sealed} would fail on this machine, if it would. */
    public static Optional<String> whyNotSealed() throws IOException {
        return BubblewrapDriver.whyUnusable();
    }

    /** Leaves a worker's tasks unconfined, for {@code --no-sandbox}. */
    public static Sandbox unconfined() {
        return new Sandbox(
                ThisSystem.IS_WINDOWS ? new WindowsDriver() : NoSandboxDriver.detect(Optional.empty()), false);
    }

    /** Runs a user's tasks on their own machine. The argument undoes what this process changed in their environment. */
    public static Sandbox usersOwn(Consumer<Map<String, String>> restore) {
        return new Sandbox(NoSandboxDriver.detect(Optional.of(restore)), true);
    }

    /** Does the same as {@link #usersOwn} without any namespace, for {@code --in-place}. */
    public static Sandbox inPlace(Consumer<Map<String, String>> restore) {
        return new Sandbox(NoSandboxDriver.withoutNamespaces(restore), true);
    }

    /** Returns a sandbox whose tasks have the lowest CPU and disk priority. */
    public Sandbox yielding() {
        return new Sandbox(driver, embedded, true, cgroup);
    }

    /** Returns a sandbox whose tasks the kernel holds to their limits. */
    public Sandbox limitedBy(WorkerCgroup own) {
        return new Sandbox(driver, embedded, lowPriority, Optional.of(own));
    }

    public Optional<WorkerCgroup> cgroup() {
        return cgroup;
    }

    /** Returns a sandbox in which no share shows this file or folder. */
    public Sandbox hiding(Path secret) throws IOException {
        return new Sandbox(driver.hiding(secret), embedded, lowPriority, cgroup);
    }

    /** Returns the real path of the share through which tasks see a path, if they do. It does not look at the disk. */
    public Optional<Path> shareHolding(Path path) {
        return driver.shareHolding(path);
    }

    public boolean isSealed() {
        return driver.abilities().sealed();
    }

    /** Says whether sealed tasks of the worker's own lab may use the network. */
    public boolean hasNetwork() {
        return driver.abilities().networkForOwnLab();
    }

    /** Says whether tasks can be shown a folder at a path other than its real one. */
    public boolean hasNamespaces() {
        return driver.abilities().namespaces();
    }

    /** Says why each slot works on a copy of the job folder, if it does. */
    public Optional<String> whyCopied() {
        return Optional.of(driver.abilities().whyCopied()).filter(why -> !why.isEmpty());
    }

    /** Builds a command that runs where it sees the system as tasks do, for {@code ExternalProgram} to run. */
    public ProcessBuilder probe(List<String> command) throws IOException {
        ProcessBuilder builder = driver.probe(command);
        builder.command().addAll(0, lowPriority ? NICE : List.of());
        return builder;
    }

    /**
     * Builds a command that runs at the lowest priority in a folder which it may only read. It dies with the thread that starts it.
     *
     * @param seenAt the absolute path at which it sees the folder, unless the system has that
     * @param scratch its $TMPDIR and $HOME
     */
    public ProcessBuilder reading(Path folder, String seenAt, Path scratch, List<String> program) throws IOException {
        ProcessBuilder builder = driver.reading(folder, seenAt, scratch, program);
        builder.command().addAll(0, NICE);
        builder.command().addAll(0, EXPENDABLE);
        return builder;
    }

    /** Builds the command that starts one slot's sandbox for one job. */
    public SandboxLaunch launch(SandboxRequest request) throws IOException {
        SandboxLaunch launch =
                (request.software().image().isPresent() && !isSealed() ? imageDriver() : driver).launch(request);
        if (ThisSystem.IS_WINDOWS) {
            // Its Job Object sets the priority.
            return launch;
        }
        List<String> command = launch.builder().command();
        if (lowPriority) {
            command.addAll(0, NICE);
            // It runs inside, as the process that becomes the launcher, so it must be no shell of the job's.
            command.addAll(launch.bash());
            command.addAll(NICE_SESSION);
        }
        if (!embedded) {
            command.addAll(0, EXPENDABLE);
        }
        return launch;
    }

    /** Chooses how tasks get the job folder: in place if the job asks for that, or else as a mount, or else as a copy. */
    public Workspace workspace(SlotFolders folders, SandboxLaunch launch, boolean hasEngine) throws IOException {
        TreeLayout layout = launch.layout();
        FolderAccess folder = layout.folder();
        if (folder.mode() == FolderAccess.Mode.IN_PLACE) {
            return new InPlaceWorkspace(Path.of(folder.path()));
        }
        String whyCopied = launch.whyCopied();
        if (whyCopied.isEmpty()) {
            return new MountedWorkspace(folders, layout, MountProbe.IS_ROOT, hasEngine);
        }
        boolean linkParentFolders = embedded
                && !launch.sealed()
                && folder.mode() == FolderAccess.Mode.WHOLE
                && !layout.seenAt().equals(folder.path());
        return new CopyWorkspace(
                folders,
                layout,
                new CopyWorkspace.Options(
                        launch.workOutside(), hasEngine, linkParentFolders, embedded && !launch.sealed(), whyCopied));
    }

    /** An image takes the place of the machine's system, so its tasks are sealed even where others are not. They keep the machine's network. */
    private synchronized SandboxDriver imageDriver() throws IOException {
        if (forImages == null) {
            Optional<String> unusable = whyNotSealed();
            if (unusable.isPresent()) {
                throw new Workspace.DeclinedException(
                        "a container image needs bubblewrap, which does not work there: " + unusable.get());
            }
            forImages = BubblewrapDriver.detect(SystemMounts.NO_SHARES, true, false);
        }
        return forImages;
    }
}

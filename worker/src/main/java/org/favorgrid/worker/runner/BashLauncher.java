package org.favorgrid.worker.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.ThreadVariables;
import org.favorgrid.store.OrphanGuard;
import org.favorgrid.worker.process.ProcessTree;
import org.favorgrid.worker.sandbox.SandboxLaunch;
import org.favorgrid.worker.workspace.Workspace;

/**
 * The bash process that a slot keeps running in its sandbox for one job, and through which it starts tasks. In a
 * namespace it dies with the thread that starts it, so that thread must last.
 */
public final class BashLauncher implements Launcher {
    /** No semicolon may follow these words. */
    private static final Set<String> OPEN_ENDINGS = Set.of("{", "(", "do", "then", "else", "in", ";;", "&");

    private static final String SCRIPT = script();

    private final Process process;
    private final boolean inNamespace;
    private final Workspace workspace;
    private final String work;
    private final TaskRunner runner;
    private final LauncherPipeReader stdout;
    private final LauncherErrorReader stderr;

    /** Process 1 of the namespace, if there is one. */
    private volatile Optional<ProcessHandle> init = Optional.empty();

    private volatile boolean killed;
    private UnaryOperator<String> relocation = UnaryOperator.identity();

    private BashLauncher(Process process, SandboxLaunch launch, Workspace workspace, TaskRunner runner, String token) {
        this.runner = runner;
        this.workspace = workspace;
        this.process = process;
        this.inNamespace = launch.inNamespace();
        this.work = launch.work();
        this.stdout = new LauncherPipeReader(process.getInputStream(), token);
        this.stderr = new LauncherErrorReader(new LauncherPipeReader(process.getErrorStream(), token), this::kill);
    }

    /** Returns once the launcher is ready. The prefix comes before the whole command, even before the workspace's own. */
    public static BashLauncher start(
            List<String> prefix,
            SandboxLaunch launch,
            Workspace workspace,
            TaskRunner runner,
            String jobFolder,
            int umask,
            List<String> environment)
            throws IOException {
        String token = UUID.randomUUID().toString();
        ProcessBuilder builder = launch.builder();
        builder.command().addAll(launch.bash());
        builder.command()
                .addAll(List.of(
                        "-c",
                        launch.prelude() + SCRIPT,
                        "bash",
                        token,
                        launch.control(),
                        Integer.toOctalString(umask),
                        launch.work()));
        if (!launch.inNamespace()) {
            builder.environment().put("FAVOR_SLOT_MARK", UUID.randomUUID().toString());
        }
        builder.command().addAll(0, workspace.commandPrefix());
        builder.command().addAll(0, prefix);
        Process process = launch.inNamespace() ? builder.start() : OrphanGuard.startTerminable(builder);
        var launcher = new BashLauncher(process, launch, workspace, runner, token);
        try {
            workspace.attach(launcher.process);
        } catch (IOException e) {
            launcher.close();
            throw new IOException("the job folder could not be mounted: " + e.getMessage(), e);
        }
        var printed = new ByteArrayOutputStream();
        // The job's variables go in through the pipe: as bubblewrap's own, LD_PRELOAD would act outside the sandbox.
        Optional<String> pid = launcher.exchange(variableLists(environment), printed, printed);
        if (pid.isEmpty()) {
            launcher.close();
            throw new IOException(
                    "the sandbox did not start: " + printed.toString(UTF_8).strip());
        }
        launcher.init = launch.inNamespace() ? launcher.process.children().findFirst() : Optional.empty();
        if (!launch.work().equals(jobFolder) && !jobFolder.equals("/")) {
            // A name for the copy that needs no quoting, wherever in a command it lands.
            String copy =
                    Texts.quoted(launch.work()).equals(launch.work()) ? launch.work() : "/proc/" + pid.get() + "/cwd";
            Pattern mention = Texts.pathMention(jobFolder);
            launcher.relocation = script ->
                    script.contains(jobFolder) ? mention.matcher(script).replaceAll(copy) : script;
        }
        return launcher;
    }

    /**
     * Sends one request, copies what is printed meanwhile, and returns the launcher's report. The result is empty if the launcher
     * was killed or died, after which it must be closed. {@code launcher.bash} describes the requests.
     */
    Optional<String> request(String header, String text, OutputStream out, OutputStream err) throws IOException {
        return exchange(header + "\n" + text + "\0", out, err).filter(any -> !killed);
    }

    /** Rewrites a script's mentions of the job folder, if tasks see that at another path than the user does. */
    String relocate(String script) {
        return relocation.apply(script);
    }

    boolean isInNamespace() {
        return inNamespace;
    }

    Workspace workspace() {
        return workspace;
    }

    /** Returns the job folder's path as tasks see it. */
    String work() {
        return work;
    }

    /** Returns the process from which all tasks descend. */
    public long pid() {
        return init.orElse(process.toHandle()).pid();
    }

    @Override
    public Optional<TaskExit> run(TaskRunner.Task task) throws IOException {
        return runner.run(this, task);
    }

    @Override
    public ProcessTree tree() {
        return ProcessTree.below(pid(), init.isPresent());
    }

    @Override
    public Optional<File> seenFromOutside(String path) {
        return init.map(handle -> new File("/proc/" + handle.pid() + "/root" + path));
    }

    @Override
    public boolean isAlive() {
        return !killed;
    }

    /** Says whether the launcher is the only process in its namespace, which is so if it has no children. */
    boolean isAlone() throws IOException {
        if (init.isEmpty()) {
            return true;
        }
        long pid = init.get().pid();
        try (InputStream children = new FileInputStream("/proc/" + pid + "/task/" + pid + "/children")) {
            return children.read() < 0;
        } catch (FileNotFoundException kernelDoesNotSay) {
            // Then the only way to be sure is a new sandbox for each task.
            close();
            return true;
        }
    }

    @Override
    public void kill() {
        killed = true;
        ProcessHandle handle = process.toHandle();
        if (inNamespace) {
            // Killing process 1 and not bubblewrap means that, once bubblewrap has ended, all of them have.
            init.orElse(handle).destroyForcibly();
        } else {
            handle.destroy();
        }
        workspace.abort();
    }

    @Override
    public void close() {
        kill();
        try {
            process.waitFor(10, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        process.destroyForcibly();
        stderr.close();
    }

    private Optional<String> exchange(String request, OutputStream out, OutputStream err) throws IOException {
        stderr.begin(err);
        try {
            process.getOutputStream().write(request.getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException launcherDied) {
            // Its last words are still to be read.
            kill();
        }
        Optional<String> report = stdout.copyTo(out);
        stderr.finish(report.isPresent());
        return report;
    }

    /** The many variables for threads are the same for every task, so they are set once and not in each fork. */
    private static String variableLists(List<String> environment) {
        var once = new StringBuilder();
        var inEachFork = new StringBuilder();
        for (String pair : environment) {
            boolean isForThreads = ThreadVariables.NAMES.contains(pair.split("=", 2)[0]);
            (isForThreads ? once : inEachFork).append(pair).append('\0');
        }
        return once + "\0" + inEachFork + "\0";
    }

    /** Returns the script as one line, so that bash's messages about a task cite no line of the launcher. */
    private static String script() {
        try (InputStream in = requireNonNull(BashLauncher.class.getResourceAsStream("launcher.bash"))) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .map(String::strip)
                    .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                    .map(line -> line + (OPEN_ENDINGS.contains(line.substring(line.lastIndexOf(' ') + 1)) ? " " : "; "))
                    .collect(Collectors.joining());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package org.favorgrid.worker.slot;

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
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.worker.process.ProcessTree;
import org.favorgrid.worker.workspace.Workspace;

/** The bash that a slot keeps running for one job. Start it from a thread that lasts: it dies with that thread. */
final class BashLauncher {
    /** What a task left running when its line ended. */
    enum Leftover {
        NONE,
        STOPPED,
        /** A process that an engine started for the task. */
        OF_ENGINE,
        /** Something still had a file of the job open for writing, so the outputs are not whole. */
        WRITING
    }

    /**
     * How a task's shell ended.
     *
     * @param fault the first missing command, failed cd or failed pipeline stage, or nothing
     */
    record Exit(int status, Leftover leftover, String fault) {
        private static final Map<String, Leftover> LEFTOVERS =
                Map.of("none", Leftover.NONE, "stopped", Leftover.STOPPED, "writing", Leftover.WRITING);

        private static Optional<Exit> parse(String report, String nonce) {
            String[] words = report.split(" ", 4);
            if (words.length < 4 || !words[0].equals(nonce)) {
                return Optional.empty();
            }
            try {
                int status = Integer.parseInt(words[1]) & 0xff;
                return Optional.ofNullable(LEFTOVERS.get(words[2])).map(left -> new Exit(status, left, words[3]));
            } catch (NumberFormatException e) {
                return Optional.empty();
            }
        }
    }

    private static final String SCRIPT = script();

    /** A bare name and its arguments, with no character that could begin a second command. */
    private static final Pattern ONE_COMMAND =
            Pattern.compile("(?!time |coproc )(\\w[\\w.+-]*+) [\\w ./=:,+@%<>*?'\"-]++");

    private final Process process;
    private final boolean inNamespace;
    private final Workspace workspace;
    private final LauncherOutputStream stdout;
    private final LauncherErrorReader stderr;

    private final SecureRandom nonces = new SecureRandom();

    /** Process 1 of the namespace, if there is one. */
    private volatile Optional<ProcessHandle> first = Optional.empty();

    private volatile boolean killed;
    private UnaryOperator<String> relocate = UnaryOperator.identity();

    private BashLauncher(Process process, boolean inNamespace, Workspace workspace, String token) {
        this.workspace = workspace;
        this.process = process;
        this.inNamespace = inNamespace;
        this.stdout = new LauncherOutputStream(process.getInputStream(), token);
        this.stderr = new LauncherErrorReader(new LauncherOutputStream(process.getErrorStream(), token), this::kill);
    }

    static BashLauncher start(
            Sandbox.Launch launch, Workspace workspace, String jobFolder, int umask, List<String> environment)
            throws IOException {
        String token = UUID.randomUUID().toString();
        ProcessBuilder builder = launch.builder();
        builder.command()
                .addAll(List.of(
                        launch.bash(),
                        "-c",
                        launch.limits() + SCRIPT,
                        "bash",
                        token,
                        launch.control(),
                        Integer.toOctalString(umask),
                        launch.work()));
        if (!launch.inNamespace()) {
            builder.environment().put("FAVOR_SLOT_MARK", UUID.randomUUID().toString());
        }
        builder.command().addAll(0, workspace.commandPrefix());
        var launcher = new BashLauncher(builder.start(), launch.inNamespace(), workspace, token);
        try {
            workspace.attach(launcher.process);
        } catch (IOException e) {
            launcher.close();
            throw new IOException("the job folder could not be mounted: " + e.getMessage(), e);
        }
        var complaints = new ByteArrayOutputStream();
        // The job's variables go in through the pipe: as bubblewrap's own, LD_PRELOAD would act outside the sandbox.
        String variables = environment.stream().map(pair -> pair + "\0").collect(Collectors.joining()) + "\0";
        Optional<String> pid = launcher.exchange(variables, complaints, complaints);
        if (pid.isEmpty()) {
            launcher.close();
            throw new IOException(
                    "the sandbox did not start: " + complaints.toString(UTF_8).strip());
        }
        launcher.first = launch.inNamespace() ? launcher.process.children().findFirst() : Optional.empty();
        if (!launch.work().equals(jobFolder) && !jobFolder.equals("/")) {
            // A name for the copy that needs no quoting, wherever in a command it lands.
            String copy =
                    Texts.quoted(launch.work()).equals(launch.work()) ? launch.work() : "/proc/" + pid.get() + "/cwd";
            Pattern mention = Texts.pathMention(jobFolder);
            launcher.relocate = script ->
                    script.contains(jobFolder) ? mention.matcher(script).replaceAll(copy) : script;
        }
        return launcher;
    }

    /** Runs one task to its end. Empty if the launcher was killed or died, after which it must be closed. */
    Optional<Exit> run(Attempt attempt, OutputStream out, OutputStream err) throws IOException {
        String nonce = Integer.toString(nonces.nextInt() >>> 1, 36);
        String request = attempt.id().task() + " " + attempt.number() + " " + nonce + "\n"
                + inPlace(relocate.apply(attempt.script())) + "\0";
        Optional<String> said = exchange(request, out, err);
        if (said.isEmpty() || killed) {
            return Optional.empty();
        }
        Optional<Exit> exit = Exit.parse(said.get(), nonce);
        // A task can print a report too, and its files must not be touched while it runs on.
        if (exit.isEmpty() || !isAlone()) {
            close();
            return Optional.of(new Exit(-1, Leftover.STOPPED, "it interfered with the launcher"));
        }
        return exit;
    }

    /** Lets a line's only program replace the task's shell, as `bash -c` does, which saves a fork. */
    private String inPlace(String script) {
        Matcher line = ONE_COMMAND.matcher(script);
        return inNamespace && line.matches()
                ? "__favor_only " + line.group(1) + ";\"${__favor_exec[@]}\" " + script
                : script;
    }

    /** In place of any task. Returns the name of the pipe that feeds the engine, or nothing as {@link #run} does. */
    Optional<String> startEngine(String script, OutputStream printed) throws IOException {
        return tell("engine", script, printed, printed);
    }

    /** One request about the engine, which also takes in what that has printed so far. */
    Optional<String> tell(String verb, String text, OutputStream out, OutputStream err) throws IOException {
        return exchange(verb + "\n" + relocate.apply(text) + "\0", out, err).filter(any -> !killed);
    }

    ProcessTree tree() {
        return ProcessTree.below(first.orElse(process.toHandle()).pid(), first.isPresent());
    }

    /** The way to a path in its namespace. */
    Optional<File> seenFromOutside(String path) {
        return first.map(handle -> new File("/proc/" + handle.pid() + "/root" + path));
    }

    boolean isAlive() {
        return !killed;
    }

    /** Every other process of a namespace descends from its first. */
    private boolean isAlone() throws IOException {
        if (first.isEmpty()) {
            return true;
        }
        long pid = first.get().pid();
        try (InputStream children = new FileInputStream("/proc/" + pid + "/task/" + pid + "/children")) {
            return children.read() < 0;
        } catch (FileNotFoundException kernelDoesNotSay) {
            // Then the only way to be sure is a new sandbox for each task.
            close();
            return true;
        }
    }

    /** Ends every process of the slot. Any thread may call it. */
    void kill() {
        killed = true;
        ProcessHandle handle = process.toHandle();
        if (inNamespace) {
            // Killing process 1 and not bubblewrap means that, once bubblewrap has ended, all of them have.
            first.orElse(handle).destroyForcibly();
        } else {
            handle.destroy();
        }
        workspace.abort();
    }

    /** Returns once no process of the slot is left. */
    void close() {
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

    /** As one line, so that bash's messages about a task do not cite a line of the launcher. */
    private static String script() {
        try (InputStream in = requireNonNull(BashLauncher.class.getResourceAsStream("launcher.bash"))) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .map(String::strip)
                    .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                    .map(line -> line.matches("(.* )?(\\{|\\(|do|then|else|in|;;|&)") ? line + " " : line + "; ")
                    .collect(Collectors.joining());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

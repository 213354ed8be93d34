package org.favorgrid.worker.runner;

import com.sun.jna.NativeLibrary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.worker.sandbox.SandboxLaunch;

/**
 * Runs a shell on this process's own standard streams, in place of a task. It reports no exit to the worker, so what the shell has
 * written is never collected.
 */
public final class TerminalRunner implements TaskRunner {
    /**
     * Opens this process's standard input and its terminal, since Java can pass a child no further descriptors. After {@code su}, a
     * terminal can be opened only as /dev/tty.
     */
    private static final String OPEN_STREAMS = """
            { exec 20<"$1/0" || exec 20</dev/tty; exec 21>/dev/tty || exec 21>>"$1/2"; } 2>/dev/null
            shift; exec "$@"
            """;

    private static final String START_SHELL = """
            { exec <&20; } 2>/dev/null || { echo "favor: the shell cannot open its standard input. Give it a terminal, or a pipe of your own." >&2; exit 2; }
            exec %s 20<&- 21>&- 8<<<%s || exit
            __favor_bash=("${__favor_bash[@]:-$(command -pv bash)}")
            if [[ -t 0 ]]; then exec -a bash "${__favor_bash[@]}" --rcfile /dev/fd/8 -i; fi
            BASH_ENV=/dev/fd/8 exec -a bash "${__favor_bash[@]}"
            """;

    private static final long REFRESH_MILLIS = 250;
    private static final int SIGTTOU = 22;
    private static final long SIG_IGN = 1;

    private final String startUp;
    private final IntConsumer onExit;
    private boolean sharesTerminal;

    /**
     * @param startUp the bash that the shell runs before it reads its input
     * @param onExit gets the shell's exit status, and must stop the job, which would otherwise start another shell
     */
    public TerminalRunner(String startUp, IntConsumer onExit) {
        this.startUp = "exec 8<&-; unset BASH_ENV\n" + startUp;
        this.onExit = onExit;
    }

    @Override
    public List<String> adapt(SandboxLaunch launch) throws IOException {
        // Ctrl-C and Ctrl-Z reach the shell's own jobs only if it stays in the terminal's session.
        sharesTerminal = isTerminal(0) && launch.builder().command().remove("--new-session");
        return List.of(
                "bash",
                "-p",
                "-c",
                OPEN_STREAMS,
                "bash",
                "/proc/" + ProcessHandle.current().pid() + "/fd");
    }

    @Override
    public boolean keepsProcesses() {
        return false;
    }

    @Override
    public Optional<StartUp> nextStartUp() {
        return Optional.empty();
    }

    @Override
    public void checkCanResume() {
        // Its job has no earlier run.
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // shutting the timer down ends it
    public Optional<TaskExit> run(BashLauncher launcher, Task task) throws IOException {
        // A script is often mended in an editor outside, while the shell stays open.
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("shell"));
        timer.scheduleWithFixedDelay(
                launcher.workspace()::showChanges, REFRESH_MILLIS, REFRESH_MILLIS, TimeUnit.MILLISECONDS);
        try {
            launcher.request(
                            "1 1 shell",
                            START_SHELL.formatted(
                                    (isTerminal(1) ? ">&21 " : "") + (isTerminal(2) ? "2>&21" : ""),
                                    Texts.quoted(launcher.relocate(startUp))),
                            System.out,
                            System.err)
                    .flatMap(report -> ShellRunner.parse(report, "shell"))
                    .ifPresent(exit -> onExit.accept(exit.status()));
            return Optional.empty();
        } finally {
            timer.shutdown();
            launcher.close();
            if (sharesTerminal) {
                takeTerminalBack();
            }
        }
    }

    private static boolean isTerminal(int descriptor) throws IOException {
        return Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                .toString()
                .matches("/dev/(pts/|tty|console).*");
    }

    /** A shell in a namespace cannot name this process's group, and so cannot put it back in the foreground as it exits. */
    private static void takeTerminalBack() {
        NativeLibrary libc = NativeLibrary.getInstance("c");
        libc.getFunction("signal").invokeVoid(new Object[] {SIGTTOU, SIG_IGN});
        int group = libc.getFunction("getpgrp").invokeInt(new Object[0]);
        libc.getFunction("tcsetpgrp").invokeInt(new Object[] {0, group});
    }
}

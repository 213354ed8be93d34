package org.favorgrid.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Starts programs that must not outlive this process, however it ends. One shell holds the other end of a pipe, through which
 * it is told what to signal, and does so when the pipe closes. {@code setpriv --pdeathsig} would do the same, but RHEL 8 lacks it.
 */
public final class OrphanGuard {
    private static final String SHELL = "last=; while read -r line; do last=$line; done; eval \"$last\"";

    /** The command that ends each running program. */
    private static final Map<Process, String> ENDINGS = new HashMap<>();

    private static @Nullable Process shell;

    private OrphanGuard() {}

    /** Starts a program that gets SIGTERM when this process ends, and then cleans up by itself. */
    public static Process startTerminable(ProcessBuilder program) throws IOException {
        return start(program, "kill -s TERM ");
    }

    /** Starts a command that begins with {@code setsid}. Its whole process group is killed when this process ends. */
    static Process startGroup(ProcessBuilder program) throws IOException {
        return start(program, "kill -s KILL -- -");
    }

    /** Has the shell act and end now. Call it last, since the JVM would otherwise wait 0.3 s for the thread that waits for the shell. */
    public static synchronized void dismiss() {
        if (shell != null) {
            IOUtils.closeQuietly(shell.getOutputStream());
        }
    }

    private static Process start(ProcessBuilder program, String kill) throws IOException {
        // First, so that the program is unguarded only for as long as a write takes.
        shell();
        Process process = program.start();
        try {
            guard(process, kill + process.pid() + ";");
        } catch (IOException e) {
            process.destroyForcibly();
            throw e;
        } finally {
            var unused = process.onExit().thenRun(() -> release(process));
        }
        return process;
    }

    private static synchronized void guard(Process process, String ending) throws IOException {
        ENDINGS.put(process, ending);
        tellShell();
    }

    /** The program's number may soon be another's. */
    private static synchronized void release(Process process) {
        ENDINGS.remove(process);
        try {
            tellShell();
        } catch (IOException shellIsGone) {
            // Then it signals nothing, and the next start replaces it.
        }
    }

    private static void tellShell() throws IOException {
        Process told = shell();
        told.getOutputStream().write((String.join("", ENDINGS.values()) + "\n").getBytes(UTF_8));
        told.getOutputStream().flush();
    }

    /** It has a session of its own, so that what a terminal sends to this process does not end it too. */
    private static synchronized Process shell() throws IOException {
        if (shell == null || !shell.isAlive()) {
            var builder = new ProcessBuilder("setsid", "bash", "--norc", "-c", SHELL, "favor-orphan-guard")
                    .directory(new File("/"))
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD);
            // A site's TMOUT would end its wait.
            builder.environment().keySet().retainAll(Set.of("PATH"));
            shell = builder.start();
        }
        return shell;
    }
}

package org.favorgrid.worker.runner;

import java.io.IOException;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.protocol.Attempt;

/** Runs each task in a shell of its own, which the launcher forks. No process lives on from one task to the next. */
final class ShellRunner implements TaskRunner {
    private static final Map<String, TaskExit.Leftover> LEFTOVERS = Map.of(
            "none", TaskExit.Leftover.NONE, "stopped", TaskExit.Leftover.STOPPED, "writing", TaskExit.Leftover.WRITING);

    private static final String OUTLIVED =
            "background processes outlived the line and were stopped; end it with `wait` to let them finish";

    /** Matches a bare name and its arguments, with no character that could begin a second command. */
    private static final Pattern ONE_COMMAND =
            Pattern.compile("(?!time |coproc )(\\w[\\w.+-]*+) [\\w ./=:,+@%<>*?'\"-]++");

    private final SecureRandom nonces = new SecureRandom();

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
        // A new shell finds whatever a checkpoint has put into the folder.
    }

    @Override
    public Optional<TaskExit> run(BashLauncher launcher, Task task) throws IOException {
        Attempt attempt = task.attempt();
        String nonce = Integer.toString(nonces.nextInt() >>> 1, 36);
        String script = launcher.relocate(attempt.script());
        Optional<String> report = launcher.request(
                attempt.id().task() + " " + attempt.number() + " " + nonce,
                launcher.isInNamespace() ? withExec(script) : script,
                task.stdout(),
                task.stderr());
        if (report.isEmpty()) {
            return Optional.empty();
        }
        Optional<TaskExit> exit = parse(report.get(), nonce);
        // A task can print a report too, and its files must not be touched while it runs on.
        if (exit.isEmpty() || !launcher.isAlone()) {
            launcher.close();
            return Optional.of(new TaskExit(-1, TaskExit.Leftover.STOPPED, "it interfered with the launcher", ""));
        }
        return exit;
    }

    /** Lets a line's only program replace the task's shell, as {@code bash -c} does, which saves a fork. */
    private static String withExec(String script) {
        Matcher line = ONE_COMMAND.matcher(script);
        return line.matches() ? "__favor_only " + line.group(1) + ";\"${__favor_exec[@]}\" " + script : script;
    }

    /** Reads the launcher's report: the nonce, the exit status, what was left running, and the fault. */
    static Optional<TaskExit> parse(String report, String nonce) {
        String[] words = report.split(" ", 4);
        if (words.length < 4 || !words[0].equals(nonce)) {
            return Optional.empty();
        }
        try {
            int status = Integer.parseInt(words[1]) & 0xff;
            return Optional.ofNullable(LEFTOVERS.get(words[2]))
                    .map(left -> new TaskExit(status, left, words[3], left == TaskExit.Leftover.NONE ? "" : OUTLIVED));
        } catch (NumberFormatException e) {
            return Optional.empty();
        }
    }
}

package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.favorgrid.broker.journal.CommandPaths;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.jobspec.shell.ShellAnalysis;

/**
 * Knows which environment variables a task's shell starts with, and refuses a task that needs one which would not reach
 * its worker.
 */
final class TaskVariables {
    /** A worker sets these itself. */
    private static final Set<String> ON_EVERY_WORKER = Set.of(
            "HOME",
            "TMPDIR",
            "PATH",
            "LANG",
            "PWD",
            "OLDPWD",
            "SHLVL",
            "OMP_NUM_THREADS",
            "FAVOR_JOB",
            "FAVOR_TASK",
            "FAVOR_ATTEMPT",
            "FAVOR_LAB",
            "FAVOR_WORKER");

    private static final List<String> ORDERING_PROGRAMS = List.of("sort", "join", "comm", "ls");
    private static final List<String> DECIDING_ORDER = List.of("LC_ALL", "LC_COLLATE", "LANG");

    private final JobRequest request;
    private final ScriptWords scripts;

    /** What the user exported, and neither sends nor has waived. */
    private final Set<String> unsent;

    private final Optional<String> collation;

    TaskVariables(JobRequest request, ScriptWords scripts) {
        this.request = request;
        this.scripts = scripts;

        unsent = request.onGrid()
                ? UserVariableFilter.usersOwn(request.usersEnvironment()).keySet().stream()
                        .filter(this::isUnsent)
                        .collect(Collectors.toCollection(TreeSet::new))
                : Set.of();
        collation = unsentCollation();
    }

    Optional<String> value(String name, int task) {
        if (name.equals("FAVOR_TASK")) {
            return Optional.of(Integer.toString(task));
        }
        if (name.equals("FAVOR_JOB")) {
            return Optional.of(request.name());
        }
        if (name.equals("HOME") && request.onGrid() && !request.environment().containsKey(name)) {
            return Optional.of(request.home().toString());
        }
        String given = request.environment().get(name);
        boolean inherited = !request.onGrid()
                && !name.startsWith("FAVOR_")
                && !name.endsWith("PWD")
                && !name.equals("OMP_NUM_THREADS");
        return Optional.ofNullable(
                given == null && inherited ? request.usersEnvironment().get(name) : given);
    }

    /** Refuses a command that would find a variable set here, but empty on a worker. */
    void checkCommand(String command, ShellAnalysis analysis) {
        Set<String> read = analysis.variablesRead();
        if (collation.isPresent()
                && DECIDING_ORDER.stream().noneMatch(name -> (request.setup() + command).contains(name + "="))) {
            ORDERING_PROGRAMS.stream()
                    .filter(analysis.conduct().programs()::contains)
                    .findFirst()
                    .ifPresent(program -> refuse(
                            "`" + program + "` would order text by its bytes, and not by " + collation.get(),
                            collation.get()));
        }
        if (request.onGrid() && !read.isEmpty()) {
            read.stream()
                    .filter(name -> request.usersEnvironment().containsKey(name) && isUnsent(name))
                    .sorted()
                    .findFirst()
                    .ifPresent(name -> refuse("the command reads $" + name, name));
        }
    }

    /**
     * Refuses a task whose scripts mention a variable that would not reach its worker. Only running a script would tell
     * whether it reads the variable, so the name as a word is enough.
     */
    void checkScripts(CommandPaths paths) throws IOException {
        for (String script : unsent.isEmpty() ? List.<String>of() : paths.programs()) {
            Set<String> words = scripts.of(script, ScriptWords.NAME);
            unsent.stream()
                    .filter(words::contains)
                    .findFirst()
                    .ifPresent(name -> refuse(script + " has the word " + name, name));
        }
    }

    private static void refuse(String finding, String name) {
        throw new IllegalArgumentException(
                "%s, a variable that is set here but does not travel to workers. Add --env %s to send it, or --no-env %2$s if tasks do not need it."
                        .formatted(finding, name));
    }

    private boolean isUnsent(String name) {
        return !request.environment().containsKey(name)
                && !request.waived().contains(name)
                && !ON_EVERY_WORKER.contains(name);
    }

    /** The user's locale, if it orders text differently from a worker's. */
    private Optional<String> unsentCollation() {

        if (!request.onGrid()
                || DECIDING_ORDER.stream()
                        .anyMatch(name -> request.environment().containsKey(name)
                                || request.waived().contains(name))) {
            return Optional.empty();
        }
        return DECIDING_ORDER.stream()
                .filter(name ->
                        !request.usersEnvironment().getOrDefault(name, "").isEmpty())
                .findFirst()
                .filter(name ->
                        !String.valueOf(request.usersEnvironment().get(name)).matches("(C|POSIX)(\\..*)?"));
    }
}

package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.favorgrid.broker.journal.CommandPaths;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.software.SoftwarePlanner;
import org.favorgrid.jobspec.shell.ShellAnalysis;
import org.favorgrid.protocol.ThreadVariables;
import org.jspecify.annotations.Nullable;

/**
 * Knows which environment variables a task's shell starts with, and refuses a task that needs one which would not reach
 * its worker. Software sets variables too, so the refusal waits until that has been {@linkplain #settle settled}.
 */
final class TaskVariables {
    /** A worker sets these itself, and the {@link ThreadVariables} too. */
    private static final Set<String> ON_EVERY_WORKER = Set.of(
            "HOME",
            "TMPDIR",
            "PATH",
            "LANG",
            "PWD",
            "OLDPWD",
            "SHLVL",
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

    /** The first line that needs each variable, and how that shows. */
    private final Map<String, Map.Entry<Integer, String>> needed = new LinkedHashMap<>();

    private @Nullable Set<String> setBySoftware;

    TaskVariables(JobRequest request, ScriptWords scripts) {
        this.request = request;
        this.scripts = scripts;

        unsent = request.isSealed()
                ? UserVariableFilter.usersOwn(request.usersEnvironment()).keySet().stream()
                        .filter(this::isUnsent)
                        .collect(Collectors.toCollection(TreeSet::new))
                : Set.of();
        collation = unsentCollation();
    }

    Optional<String> value(String name, int task) {
        if (name.equals("FAVOR_TASK")) {
            return Optional.of(request.environment().getOrDefault(name, Integer.toString(task)));
        }
        if (name.equals("FAVOR_JOB")) {
            return Optional.of(request.name());
        }
        if (name.equals("HOME") && request.isSealed() && !request.environment().containsKey(name)) {
            return Optional.of(request.home().toString());
        }
        String given = request.environment().get(name);
        boolean inherited = !request.isSealed()
                && !name.startsWith("FAVOR_")
                && !name.endsWith("PWD")
                && !ThreadVariables.NAMES.contains(name);
        return Optional.ofNullable(
                given == null && inherited ? request.usersEnvironment().get(name) : given);
    }

    /** Learns which variables the job's software sets, and refuses the first line so far that needs another. */
    void settle(Set<String> names, SoftwarePlanner.Blame blame) {
        setBySoftware = names;
        needed.forEach((name, need) -> {
            if (!names.contains(name)) {
                throw blame.at(need.getKey(), refusal(need.getValue(), name));
            }
        });
    }

    /** Refuses a command that would find a variable set here, but empty on a worker. */
    void checkCommand(int line, String command, ShellAnalysis analysis) {
        Set<String> read = analysis.variablesRead();
        if (collation.isPresent()
                && DECIDING_ORDER.stream().noneMatch(name -> (request.setup() + command).contains(name + "="))) {
            ORDERING_PROGRAMS.stream()
                    .filter(analysis.conduct().programs()::contains)
                    .findFirst()
                    .ifPresent(program -> need(
                            line,
                            "`" + program + "` would order text by its bytes, and not by " + collation.get(),
                            collation.get()));
        }
        if (request.isSealed() && !read.isEmpty()) {
            read.stream()
                    .filter(name -> request.usersEnvironment().containsKey(name) && isUnsent(name))
                    .sorted()
                    .forEach(name -> need(line, "the command reads $" + name, name));
        }
    }

    /**
     * Refuses a task whose scripts mention a variable that would not reach its worker. Only running a script would tell
     * whether it reads the variable, so the name as a word is enough.
     */
    void checkScripts(int line, CommandPaths paths) throws IOException {
        for (String script : unsent.isEmpty() ? List.<String>of() : paths.programs()) {
            Set<String> words = scripts.of(script, ScriptWords.NAME);
            for (String name : unsent) {
                if (words.contains(name)) {
                    need(line, script + " has the word " + name, name);
                }
            }
        }
    }

    private void need(int line, String finding, String name) {
        if (setBySoftware == null) {
            needed.putIfAbsent(name, Map.entry(line, finding));
        } else if (!setBySoftware.contains(name)) {
            throw new IllegalArgumentException(refusal(finding, name));
        }
    }

    private String refusal(String finding, String name) {
        return "%s, a variable that is set here but does not %s. Add --env %s to send it, or --no-env %3$s if tasks do not need it."
                .formatted(finding, request.onGrid() ? "travel to workers" : "reach into the image", name);
    }

    private boolean isUnsent(String name) {
        return !request.environment().containsKey(name)
                && !request.waived().contains(name)
                && !ON_EVERY_WORKER.contains(name)
                && !ThreadVariables.NAMES.contains(name);
    }

    /** The user's locale, if it orders text differently from a worker's. */
    private Optional<String> unsentCollation() {

        if (!request.isSealed()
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

package org.favorgrid.jobspec.jdf;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.jdf.JdfClauses.Verb;
import org.favorgrid.jobspec.windows.ShellChoice;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.TaskShell;

/**
 * Turns the clauses of a JDF task into a {@link TaskSpec}. A transfer that depends on the worker, or shares its
 * destination with another, travels under a staging name. The script then moves it on the worker, in the order written.
 */
final class JdfTaskBuilder {
    private static final int RETRIES = 2;

    /** A word in the place of a command's name. */
    private static final Pattern CALLED = Pattern.compile(
            "(?:^|[;&|(\\n])\\h*+(?:(?:nice|time|exec|nohup)\\h++)?\"?(?:\\./|\\$PLAYPEN/|\\$STORAGE/)?([^\\s;&|()<>\"]++)");

    private static final Pattern IN_STORAGE =
            Pattern.compile("(>>\\h*+\"?)?\\$\\{?STORAGE}?\"?/([^\\s;&|()<>'\"`*?\\[]++)(?![*?\\[])");

    private final TaskNeeds needs;
    private final Optional<TaskShell> required;
    private final JdfLocalFiles localFiles;
    private final JdfWarnings notes;

    JdfTaskBuilder(TaskNeeds needs, JdfLocalFiles localFiles, JdfWarnings notes) {
        this.needs = needs;
        required = ShellChoice.requiredBy(needs.requirements());
        this.localFiles = localFiles;
        this.notes = notes;
    }

    TaskSpec make(JdfClauses clauses, JdfNumbers numbers, ShellChoice choice) throws IOException {
        List<JdfTransferPaths> puts = clauses.init().stream()
                .map(copy -> JdfTransferPaths.of(copy, numbers))
                .toList();
        List<JdfTransferPaths> gets = clauses.finish().stream()
                .map(copy -> JdfTransferPaths.of(copy, numbers))
                .toList();
        String filled = JdfTransferPaths.filled(clauses.remote(), numbers);
        noteStorage(clauses.line(), filled, puts, gets);

        Set<String> called =
                CALLED.matcher(filled).results().map(match -> match.group(1)).collect(Collectors.toSet());
        TaskShell shell = choice.over(shell(puts, called));
        Optional<JdfWindowsCommand> windows =
                shell.runsOnWindows() ? Optional.of(new JdfWindowsCommand()) : Optional.empty();
        var script = new JdfScript(windows);
        List<TaskTransfers.Send> sends = sends(puts, called, script);
        script.run(clauses.remote(), numbers);
        List<TaskTransfers.Fetch> fetches = fetches(gets, puts, script);
        return new TaskSpec(
                clauses.line(),
                clauses.remote(),
                Map.of(),
                new TaskTransfers.Listed(
                        shell.runsOnLinux() ? script.text() : "",
                        sends,
                        fetches,
                        Optional.empty(),
                        "",
                        List.of(),
                        JdfScript.check(clauses.check(), numbers),
                        windows.map(command -> command.running(clauses.remote(), numbers))),
                new TaskProfile(needs.with(shell), 0, Optional.of(RETRIES), Set.of(), 0, script.conditions(), "", ""));
    }

    /** A task is for Windows too if something says so. OurGrid would send it there unasked, where a command for sh fails. */
    private TaskShell shell(List<JdfTransferPaths> puts, Set<String> called) {
        if (required.isPresent()) {
            return required.get();
        }
        if (puts.stream().anyMatch(this::isMeantForWindows)) {
            return TaskShell.BASH_OR_CMD;
        }
        Set<String> placed = puts.stream().map(JdfTaskBuilder::callName).collect(Collectors.toSet());
        // Cmd finds sim.exe for the word sim, unless that names a file of its own.
        return puts.stream()
                        .anyMatch(put -> put.isFixed()
                                && called.stream()
                                        .anyMatch(name -> callName(put).equals(name)
                                                || (!placed.contains(name)
                                                        && callName(put).startsWith(name + ".")))
                                && localFiles.isWindowsProgram(put.home()))
                ? TaskShell.CMD
                : TaskShell.BASH;
    }

    private boolean isMeantForWindows(JdfTransferPaths put) {
        return put.copy()
                .guard()
                .filter(guard -> ShellChoice.holdsOnlyOnWindows(guard.condition(), guard.value())
                        && (ShellChoice.mentionsWindows(guard.condition()) || localFiles.isWindowsProgram(put.home())))
                .isPresent();
    }

    /** The word by which a command calls a file in the playpen or the storage. */
    private static String callName(JdfTransferPaths put) {
        return put.there().substring(put.there().indexOf('/') + 1);
    }

    private List<TaskTransfers.Send> sends(List<JdfTransferPaths> puts, Set<String> called, JdfScript script)
            throws IOException {
        Map<String, Long> uses = count(puts, JdfTransferPaths::there);
        List<TaskTransfers.Send> sends = new ArrayList<>();
        for (JdfTransferPaths put : puts) {
            String staged = "in/" + sends.size();
            if (put.isFixed() && uses.getOrDefault(put.there(), 0L) == 1) {
                boolean program = called.contains(callName(put)) && localFiles.isProgram(put.home());
                sends.add(new TaskTransfers.Send(put.home(), put.there(), program));
            } else if (put.home().contains(JdfTransferPaths.WORKER)) {
                sends.addAll(forEachWorker(put, staged));
                script.place(staged + "/" + JdfTransferPaths.WORKER, put);
            } else {
                sends.add(new TaskTransfers.Send(put.home(), staged, false));
                script.place(staged, put);
            }
            script.arrived(put);
        }
        return sends;
    }

    private List<TaskTransfers.Send> forEachWorker(JdfTransferPaths put, String staged) throws IOException {
        Map<String, String> files = localFiles.byWorker(put.home());
        if (files.isEmpty()) {
            // The planner reports it, as it does any missing input.
            return List.of(new TaskTransfers.Send(put.home().replace(JdfTransferPaths.WORKER, "$PROC"), staged, false));
        }
        notes.add(
                JdfWarnings.Kind.FILE_FOR_EACH_WORKER,
                put.copy().line(),
                "every file that `" + Texts.brief(put.copy().local(), 60)
                        + "` could mean goes to each worker, which picks its own");
        return files.entrySet().stream()
                .map(file -> new TaskTransfers.Send(file.getValue(), staged + "/" + file.getKey(), false))
                .toList();
    }

    private static List<TaskTransfers.Fetch> fetches(
            List<JdfTransferPaths> gets, List<JdfTransferPaths> puts, JdfScript script) {
        Map<String, Long> uses = count(gets, JdfTransferPaths::home);
        Map<String, TaskTransfers.Fetch> fetches = new LinkedHashMap<>();
        for (JdfTransferPaths get : gets) {
            if (get.isFixed() && uses.getOrDefault(get.home(), 0L) == 1) {
                fetches.put(get.home(), new TaskTransfers.Fetch(get.there(), get.home(), TaskTransfers.When.REQUIRED));
                script.offer(get.there(), puts.stream().anyMatch(put -> put.overlaps(get.there())));
            } else {
                String staged = "out/" + fetches.size();
                script.stage(
                        get,
                        fetches.computeIfAbsent(
                                        get.home(),
                                        to -> new TaskTransfers.Fetch(staged, to, TaskTransfers.When.ON_SUCCESS))
                                .from());
            }
        }
        return List.copyOf(fetches.values());
    }

    private static Map<String, Long> count(List<JdfTransferPaths> all, Function<JdfTransferPaths, String> end) {
        return all.stream().collect(Collectors.groupingBy(end, Collectors.counting()));
    }

    /** A file there that the task adds to, or neither brings nor fetches, is probably meant to pass between tasks. */
    private void noteStorage(int line, String command, List<JdfTransferPaths> puts, List<JdfTransferPaths> gets) {
        IN_STORAGE
                .matcher(command)
                .results()
                .filter(use -> use.group(1) != null
                        || Stream.concat(puts.stream(), gets.stream())
                                .noneMatch(copy -> copy.overlaps(JdfTransferPaths.STORAGE + "/" + use.group(2))))
                .findFirst()
                .ifPresent(use -> notes.add(
                        JdfWarnings.Kind.SHARED_STORAGE,
                        line,
                        "the task uses $STORAGE/%s, but storage holds only what this task's `store` lines bring, and what a task writes there is gone when it ends"
                                .formatted(Texts.brief(use.group(2).replace(JdfTransferPaths.WORKER, "$PROC"), 60))));
        puts.stream()
                .filter(put -> put.copy().verb() == Verb.STORE && put.there().startsWith(JdfTransferPaths.PLAYPEN))
                .findFirst()
                .ifPresent(put -> notes.add(
                        JdfWarnings.Kind.STORE_IN_PLAYPEN,
                        put.copy().line(),
                        "`store` into $PLAYPEN, which OurGrid cannot run, is taken as `put`"));
    }
}

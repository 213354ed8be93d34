package org.favorgrid.broker.describe.jdf;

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
import org.favorgrid.broker.describe.Profile;
import org.favorgrid.broker.describe.TaskSpec;
import org.favorgrid.broker.describe.Transfers;
import org.favorgrid.broker.describe.jdf.Clauses.Verb;
import org.favorgrid.protocol.Needs;
import org.favorgrid.protocol.Texts;

/**
 * Turns a task's clauses into the common model. A transfer that depends on the worker, or shares its destination with another,
 * travels under a staging name, and the script decides there, in the order written.
 */
final class Tasks {
    private static final int RETRIES = 2;

    /** A word in the place of a command's name. */
    private static final Pattern CALLED = Pattern.compile(
            "(?:^|[;&|(\\n])\\h*+(?:(?:nice|time|exec|nohup)\\h++)?\"?(?:\\./|\\$PLAYPEN/|\\$STORAGE/)?([^\\s;&|()<>\"]++)");

    private static final Pattern IN_STORAGE =
            Pattern.compile("(>>\\h*+\"?)?\\$\\{?STORAGE}?\"?/([^\\s;&|()<>'\"`*?\\[]++)(?![*?\\[])");

    private final Needs needs;
    private final HomeFiles home;
    private final Notes notes;

    Tasks(Needs needs, HomeFiles home, Notes notes) {
        this.needs = needs;
        this.home = home;
        this.notes = notes;
    }

    TaskSpec make(Clauses clauses, Numbers numbers) throws IOException {
        List<Places> puts =
                clauses.init().stream().map(copy -> Places.of(copy, numbers)).toList();
        List<Places> gets =
                clauses.finish().stream().map(copy -> Places.of(copy, numbers)).toList();
        String filled = Places.filled(clauses.remote(), numbers);
        noteStorage(clauses.line(), filled, puts, gets);

        var script = new Script();
        List<Transfers.Send> sends = sends(puts, filled, script);
        script.run(clauses.remote(), numbers);
        List<Transfers.Fetch> fetches = fetches(gets, puts, script);
        return new TaskSpec(
                clauses.line(),
                clauses.remote(),
                Map.of(),
                new Transfers.Listed(
                        script.text(),
                        sends,
                        fetches,
                        Optional.empty(),
                        "",
                        List.of(),
                        Script.check(clauses.check(), numbers)),
                new Profile(needs, 0, Optional.of(RETRIES), Set.of(), 0, script.conditions(), ""));
    }

    private List<Transfers.Send> sends(List<Places> puts, String command, Script script) throws IOException {
        Set<String> called =
                CALLED.matcher(command).results().map(match -> match.group(1)).collect(Collectors.toSet());
        Map<String, Long> uses = count(puts, Places::there);
        List<Transfers.Send> sends = new ArrayList<>();
        for (Places put : puts) {
            String staged = "in/" + sends.size();
            if (put.isFixed() && uses.getOrDefault(put.there(), 0L) == 1) {
                boolean program =
                        called.contains(put.there().substring(put.there().indexOf('/') + 1))
                                && home.isProgram(put.home());
                sends.add(new Transfers.Send(put.home(), put.there(), program));
            } else if (put.home().contains(Places.WORKER)) {
                sends.addAll(forEachWorker(put, staged));
                script.place(staged + "/" + Places.WORKER, put);
            } else {
                sends.add(new Transfers.Send(put.home(), staged, false));
                script.place(staged, put);
            }
        }
        return sends;
    }

    private List<Transfers.Send> forEachWorker(Places put, String staged) throws IOException {
        Map<String, String> files = home.byWorker(put.home());
        if (files.isEmpty()) {
            // The planner reports it, as it does any missing input.
            return List.of(new Transfers.Send(put.home().replace(Places.WORKER, "$PROC"), staged, false));
        }
        notes.add(
                Notes.Kind.FILE_FOR_EACH_WORKER,
                put.copy().line(),
                "every file that `" + Texts.brief(put.copy().local(), 60)
                        + "` could mean goes to each worker, which picks its own");
        return files.entrySet().stream()
                .map(file -> new Transfers.Send(file.getValue(), staged + "/" + file.getKey(), false))
                .toList();
    }

    private static List<Transfers.Fetch> fetches(List<Places> gets, List<Places> puts, Script script) {
        Map<String, Long> uses = count(gets, Places::home);
        Map<String, Transfers.Fetch> fetches = new LinkedHashMap<>();
        for (Places get : gets) {
            if (get.isFixed() && uses.getOrDefault(get.home(), 0L) == 1) {
                fetches.put(get.home(), new Transfers.Fetch(get.there(), get.home(), Transfers.When.REQUIRED));
                script.offer(get.there(), puts.stream().anyMatch(put -> put.overlaps(get.there())));
            } else {
                String staged = "out/" + fetches.size();
                script.stage(
                        get,
                        fetches.computeIfAbsent(
                                        get.home(), to -> new Transfers.Fetch(staged, to, Transfers.When.ON_SUCCESS))
                                .from());
            }
        }
        return List.copyOf(fetches.values());
    }

    private static Map<String, Long> count(List<Places> all, Function<Places, String> end) {
        return all.stream().collect(Collectors.groupingBy(end, Collectors.counting()));
    }

    /** A file there that the task adds to, or neither brings nor fetches, is probably meant to pass between tasks. */
    private void noteStorage(int line, String command, List<Places> puts, List<Places> gets) {
        IN_STORAGE
                .matcher(command)
                .results()
                .filter(use -> use.group(1) != null
                        || Stream.concat(puts.stream(), gets.stream())
                                .noneMatch(copy -> copy.overlaps(Places.STORAGE + "/" + use.group(2))))
                .findFirst()
                .ifPresent(use -> notes.add(
                        Notes.Kind.SHARED_STORAGE,
                        line,
                        "the task uses $STORAGE/%s, but storage holds only what this task's `store` lines bring, and what a task writes there is gone when it ends"
                                .formatted(Texts.brief(use.group(2).replace(Places.WORKER, "$PROC"), 60))));
        puts.stream()
                .filter(put -> put.copy().verb() == Verb.STORE && put.there().startsWith(Places.PLAYPEN))
                .findFirst()
                .ifPresent(put -> notes.add(
                        Notes.Kind.STORE_IN_PLAYPEN,
                        put.copy().line(),
                        "`store` into $PLAYPEN, which OurGrid cannot run, is taken as `put`"));
    }
}

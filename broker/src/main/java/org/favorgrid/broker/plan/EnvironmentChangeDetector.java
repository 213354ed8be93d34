package org.favorgrid.broker.plan;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.base.Hashes;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.RunEnvironmentTable;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.store.FileState;

/**
 * Tells whether a finished local task would now get different environment variables, or start a different program, than
 * when it ran.
 */
public final class EnvironmentChangeDetector {
    /** Interpreters and libraries read these, so no script need mention them. */
    private static final Pattern READ_BY_ALL = Pattern.compile(
            "PYTHON.*|R_.*|PERL.*|JULIA_.*|LD_.*|CLASSPATH|TZ|VIRTUAL_ENV|CONDA_PREFIX|LANG|LC_ALL|LC_COLLATE|LC_NUMERIC|LC_TIME");

    /** What differs from one earlier run. */
    private final class Difference {
        final RunEnvironmentTable.Run then;
        final Set<String> variables = new TreeSet<>();
        final Map<String, Boolean> programs = new LruMap<>(65_536);

        Difference(RunEnvironmentTable.Run then) {
            this.then = then;
            for (Map<String, String> side : List.of(then.variables(), now.variables())) {
                side.keySet().stream()
                        .filter(name -> !Objects.equals(
                                then.variables().get(name), now.variables().get(name)))
                        .forEach(variables::add);
            }
        }

        Optional<String> otherProgram(Set<String> words) {
            return words.stream().filter(this::isAnotherProgram).min(Comparator.naturalOrder());
        }

        private boolean isAnotherProgram(String word) {
            return programs.computeIfAbsent(word, name -> {
                Optional<Path> program = locate(name, now.path());
                return !program.equals(locate(name, then.path()))
                        || program.filter(file -> changedAt(file) > then.started())
                                .isPresent();
            });
        }
    }

    private final JobRequest request;
    private final RunEnvironmentTable runs;
    private final ScriptWords scripts;
    private final RunEnvironmentTable.Run now;
    private final Map<Integer, Optional<Difference>> differences = new HashMap<>();

    /** Each folder of PATH is listed once, since every argument of every task is looked for there. */
    private final Map<String, Optional<Set<String>>> namesOnPath = new HashMap<>();

    EnvironmentChangeDetector(JobRequest request, Journal journal, ScriptWords scripts) {
        this.request = request;
        this.scripts = scripts;
        runs = journal.runs();
        now = describe(request, 0);
    }

    /** Whether interpreters or libraries read the variable, whatever a script says. */
    public static boolean isReadByAll(String variable) {
        return READ_BY_ALL.matcher(variable).matches();
    }

    public static RunEnvironmentTable.Run describe(JobRequest request, long started) {
        Map<String, String> inherited = new TreeMap<>(UserVariableFilter.usersOwn(request.usersEnvironment()));
        request.usersEnvironment().forEach((name, value) -> {
            if (isReadByAll(name)) {
                inherited.put(name, value);
            }
        });
        inherited.keySet().removeAll(request.environment().keySet());
        inherited.keySet().removeAll(request.waived());
        inherited.replaceAll((name, value) -> Long.toHexString(Hashes.of(value)));
        return new RunEnvironmentTable.Run(started, request.usersEnvironment().getOrDefault("PATH", ""), inherited);
    }

    /** Says which change concerns this task, as told by the words of its command and of the text files that it read. */
    Optional<String> changeFor(TaskRecord task, String engine, long attempt, FileUsage usage) throws IOException {
        Difference difference = request.isSealed()
                ? null
                : differences
                        .computeIfAbsent(
                                Journal.runOf(attempt), run -> runs.find(run).map(Difference::new))
                        .orElse(null);
        if (difference == null) {
            return Optional.empty();
        }
        String text = request.setup() + "\n" + engine + "\n" + task.command();
        Optional<String> program = difference.otherProgram(ScriptWords.inText(text, ScriptWords.PATH));
        for (String file : filesOf(task, usage)) {
            if (program.isEmpty()
                    && (file.endsWith(".sh") || task.paths().programs().contains(file))) {
                program = difference.otherProgram(scripts.of(file, ScriptWords.PATH));
            }
        }
        if (program.isPresent()) {
            return Optional.of("the program " + Texts.brief(program.get(), 200) + " changed");
        }
        for (String name : difference.variables) {
            if (!request.waived().contains(name)
                    && (isReadByAll(name)
                            || ScriptWords.inText(text, ScriptWords.NAME).contains(name)
                            || fileMentioning(task, usage, name).isPresent())) {
                return Optional.of("the variable " + Texts.brief(name, 200) + " changed");
            }
        }
        return Optional.empty();
    }

    /** Finds a text file that the task ran or read, and that has a variable's name in it. */
    Optional<String> fileMentioning(TaskRecord task, FileUsage usage, String variable) throws IOException {
        for (String file : filesOf(task, usage)) {
            if (scripts.of(file, ScriptWords.NAME).contains(variable)) {
                return Optional.of(file);
            }
        }
        return Optional.empty();
    }

    private static List<String> filesOf(TaskRecord task, FileUsage usage) {
        return Stream.concat(
                        task.paths().programs().stream(),
                        usage.uses().stream()
                                .filter(use -> use.kind() == FileUse.Kind.OPENED)
                                .map(FileUse::path))
                .toList();
    }

    /** The program that a word starts, unless it is in the job folder, where its use is known. */
    private Optional<Path> locate(String word, String path) {
        Stream<Path> candidates = word.contains("/")
                ? Stream.of(request.folder().resolve(word))
                : Arrays.stream(path.split(":", -1))
                        .filter(folder -> mayHold(folder, word))
                        .map(folder -> request.folder().resolve(folder).resolve(word));
        for (Path file : candidates.toList()) {
            if (file.toFile().isFile() && file.toFile().canExecute()) {
                try {
                    return word.contains("/") && file.normalize().startsWith(request.folder())
                            ? Optional.empty()
                            : Optional.of(file.toRealPath());
                } catch (IOException goneMeanwhile) {
                    return Optional.empty();
                }
            }
        }
        return Optional.empty();
    }

    /** A folder that cannot be listed may still hold programs. */
    private boolean mayHold(String folder, String name) {
        return namesOnPath
                .computeIfAbsent(folder, key -> {
                    File place = request.folder().resolve(folder).toFile();
                    return Optional.ofNullable(place.exists() ? place.list() : new String[0])
                            .map(names -> Set.copyOf(Arrays.asList(names)));
                })
                .map(names -> names.contains(name))
                .orElse(true);
    }

    private long changedAt(Path program) {
        try {
            return program.startsWith(request.folder())
                    ? 0
                    : TimeUnit.NANOSECONDS.toMillis(FileState.of(program).changed());
        } catch (IOException cannotTell) {
            return Long.MAX_VALUE;
        }
    }
}

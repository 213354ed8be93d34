package org.favorgrid.broker.software;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Glob;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.shell.PathMention;
import org.favorgrid.jobspec.shell.ShellAnalysis;
import org.favorgrid.jobspec.shell.ShellReader;
import org.favorgrid.jobspec.shell.ShellSyntaxException;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;
import org.favorgrid.software.SoftwareRequest;

/**
 * Gathers what a job's commands and scripts say of software: the programs that they call, the paths that they name and their words.
 * Every line's programs and scripts count. Its other words count only among the first lines, or if it brings a new program or
 * script, so that the millionth line of a sweep costs a few look-ups.
 */
final class SoftwareMentions {
    static final int LINES_READ_WHOLE = 1000;
    static final int MAX_NAMES = 10_000;
    static final int MAX_SCRIPTS = 1000;
    static final int MAX_WORDS = 100_000;

    private static final int MAX_WORD_CHARS = 255;
    private static final Pattern WORD = Pattern.compile("[\\w.+-]+");
    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*");
    private static final Pattern PROGRAM = Pattern.compile("(?=.*[A-Za-z])\\w[\\w.+-]*");
    private static final Pattern SCRIPT_NAME = Pattern.compile(".*\\.(sh|bash|py|[Rr]|pl|jl)");

    private final JobRequest request;
    private final Set<String> called = new LinkedHashSet<>();

    /** Arguments that may be programs, as in {@code xargs tool}. */
    private final Set<String> arguments = new LinkedHashSet<>();

    private final Set<Path> paths = new LinkedHashSet<>();
    private final Set<Path> scripts = new LinkedHashSet<>();
    private final Set<String> words = new HashSet<>();

    /** The scripts as the commands write them, which is quicker to look up than a path. */
    private final Set<String> scriptPatterns = new HashSet<>();

    /** The job's own scripts, whose text has yet to be read. */
    private final Deque<Path> unread = new ArrayDeque<>();

    private int lines;

    SoftwareMentions(JobRequest request) {
        this.request = request;
        addWords(request.setup());
    }

    /** Takes in one command, whose analysis covers the setup too. */
    void addCommand(String command, ShellAnalysis analysis) {
        addCommand(command, analysis, Set.of());
    }

    /** Takes in a task of a submit file or JDF, which runs in a folder of its own. */
    void addListed(String command, List<TaskTransfers.Send> sends) {
        boolean isNew = false;
        for (TaskTransfers.Send send : sends) {
            if ((send.program() || (lines < LINES_READ_WHOLE && isScriptName(send.from())))
                    && isNewScript(Glob.escape(send.from()))) {
                isNew = true;
                addScript(absolute(send.from()), true);
            }
        }
        if (lines < LINES_READ_WHOLE || isNew || callsNewProgram(command, sends)) {
            analyze(command)
                    .ifPresentOrElse(
                            analysis -> addCommand(command, analysis, sentNames(sends)), () -> addWords(command));
        }
    }

    /** Takes in a line for an engine, of which only the words are known. */
    void addEngineLine(String line) {
        if (lines < LINES_READ_WHOLE) {
            addWords(line);
        }
    }

    /** Notes a program, and returns whether no command had mentioned it. */
    boolean isNewProgram(String name) {
        return called.size() < MAX_NAMES && called.add(name) && !arguments.contains(name);
    }

    /** Reads the job's scripts, and says what is to travel. Unless it is automatic, that is only what is named. */
    SoftwareRequest request(List<Path> named, boolean automatic) {
        var reader = new ScriptReader();
        while (automatic && !unread.isEmpty()) {
            reader.read(unread.remove()).ifPresent(this::addScriptText);
        }
        return new SoftwareRequest(
                request.folder(),
                request.home(),
                request.stateFolder(),
                request.usersEnvironment(),
                named,
                automatic,
                Stream.concat(called.stream(), arguments.stream()).collect(Collectors.toCollection(LinkedHashSet::new)),
                paths,
                scripts,
                words);
    }

    private void addCommand(String command, ShellAnalysis analysis, Set<String> notPrograms) {
        lines++;
        if (addCalls(analysis, notPrograms) || lines <= LINES_READ_WHOLE) {
            addArguments(analysis, notPrograms);
            addWords(command);
        }
    }

    private void addScriptText(ScriptReader.Script script) {
        addWords(script.text());
        if (script.isShell()) {
            analyze(script.text())
                    .ifPresentOrElse(
                            analysis -> {
                                addCalls(analysis, Set.of());
                                addArguments(analysis, Set.of());
                            },
                            () -> WORD.matcher(script.text()).results().forEach(word -> addArgument(word.group())));
        }
        script.neighbours().forEach(neighbour -> addScript(neighbour, true));
    }

    /** Returns whether the analysis has a program or script that is new. */
    private boolean addCalls(ShellAnalysis analysis, Set<String> notPrograms) {
        boolean isNew = false;
        for (String name : analysis.calls()) {
            isNew |= called.size() < MAX_NAMES && !notPrograms.contains(name) && called.add(name);
        }
        for (PathMention mention : analysis.mentions()) {
            if (mention.use() == PathMention.Use.PROGRAM && isNewScript(mention.pattern())) {
                isNew = true;
                Path script = absolute(Glob.unescape(mention.pattern()));
                addScript(script, script.startsWith(request.folder()));
            }
        }
        return isNew;
    }

    private void addArguments(ShellAnalysis analysis, Set<String> notPrograms) {
        Set<String> workingFolders = new HashSet<>(Set.of(""));
        for (PathMention mention : analysis.mentions()) {
            String pattern = mention.pattern();
            PathMention.Use use = mention.use();
            if (use == PathMention.Use.CD) {
                workingFolders.add(pattern);
            }
            boolean isWord = use == PathMention.Use.WORD || use == PathMention.Use.TESTED;
            if ((!isWord && use != PathMention.Use.CD && use != PathMention.Use.UNDER) || !isPath(pattern)) {
                continue;
            }
            String name = JobPaths.name(pattern);
            if (isWord
                    && !pattern.startsWith("/")
                    && workingFolders.contains(JobPaths.parent(pattern))
                    && !notPrograms.contains(name)) {
                addArgument(name);
            }
            Path path = absolute(Glob.unescape(pattern));
            if (paths.size() < MAX_NAMES
                    && !paths.contains(path)
                    && path.toFile().exists()) {
                paths.add(path);
                // As in `conda run python fit.py` or `R -f fit.R`, where no interpreter is known to get it.
                if (isScriptName(name) && path.startsWith(request.folder())) {
                    addScript(path, true);
                }
            }
        }
    }

    private void addArgument(String word) {
        if (arguments.size() < MAX_NAMES
                && word.length() <= MAX_WORD_CHARS
                && PROGRAM.matcher(word).matches()) {
            arguments.add(word);
        }
    }

    private void addScript(Path script, boolean isJobs) {
        if (scripts.size() < MAX_SCRIPTS && script.toFile().isFile() && scripts.add(script)) {
            paths.add(script);
            if (isJobs) {
                unread.add(script);
            }
        }
    }

    private void addWords(String text) {
        for (Pattern kind : List.of(NAME, WORD)) {
            for (Matcher word = kind.matcher(text); words.size() < MAX_WORDS && word.find(); ) {
                if (word.end() - word.start() <= MAX_WORD_CHARS) {
                    words.add(word.group());
                }
            }
        }
    }

    private boolean isNewScript(String pattern) {
        return scriptPatterns.size() < MAX_NAMES && scriptPatterns.add(pattern) && isPath(pattern);
    }

    private boolean callsNewProgram(String command, List<TaskTransfers.Send> sends) {
        String first = StringUtils.substringBefore(command, ' ');
        return first.contains("/")
                ? scriptPatterns.size() < MAX_NAMES && !scriptPatterns.contains(first)
                : !called.contains(first)
                        && PROGRAM.matcher(first).matches()
                        && !sentNames(sends).contains(first);
    }

    private Optional<ShellAnalysis> analyze(String text) {
        try {
            return Optional.of(ShellReader.read(
                    request.setup(),
                    text,
                    name -> Optional.ofNullable(request.environment().get(name))
                            .or(() -> Optional.of(request.home().toString()).filter(home -> name.equals("HOME")))));
        } catch (ShellSyntaxException leftToBash) {
            return Optional.empty();
        }
    }

    /** The path as workers know it, with the job folder's real path. */
    private Path absolute(String path) {
        return request.folder().resolve(request.withRealFolder(path)).normalize();
    }

    private static Set<String> sentNames(List<TaskTransfers.Send> sends) {
        return sends.stream().map(send -> JobPaths.name(send.to())).collect(Collectors.toSet());
    }

    private static boolean isPath(String pattern) {
        return pattern.length() < Limits.PATH_CHARS
                && pattern.chars().noneMatch(c -> c == 0 || Character.isSurrogate((char) c))
                && !Glob.isPattern(pattern);
    }

    static boolean isScriptName(String name) {
        return SCRIPT_NAME.matcher(name).matches();
    }
}

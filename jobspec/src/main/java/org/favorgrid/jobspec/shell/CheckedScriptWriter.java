package org.favorgrid.jobspec.shell;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.favorgrid.jobspec.shell.ShellNode.AndOr;
import org.favorgrid.jobspec.shell.ShellNode.Background;
import org.favorgrid.jobspec.shell.ShellNode.Choice;
import org.favorgrid.jobspec.shell.ShellNode.Definition;
import org.favorgrid.jobspec.shell.ShellNode.For;
import org.favorgrid.jobspec.shell.ShellNode.Handled;
import org.favorgrid.jobspec.shell.ShellNode.Loop;
import org.favorgrid.jobspec.shell.ShellNode.Operands;
import org.favorgrid.jobspec.shell.ShellNode.Pipeline;
import org.favorgrid.jobspec.shell.ShellNode.Redirected;
import org.favorgrid.jobspec.shell.ShellNode.Sequence;
import org.favorgrid.jobspec.shell.ShellNode.Simple;
import org.favorgrid.jobspec.shell.ShellNode.Subshell;
import org.favorgrid.jobspec.shell.ShellWord.Arithmetic;
import org.favorgrid.jobspec.shell.ShellWord.Array;
import org.favorgrid.jobspec.shell.ShellWord.Part;
import org.favorgrid.jobspec.shell.ShellWord.Substitution;
import org.favorgrid.jobspec.shell.ShellWord.Variable;

/**
 * Writes a task's script: its text, with a call to one of the launcher's functions after each command whose failure
 * bash would pass over. Where a check would change what the line does, it is left out.
 */
final class CheckedScriptWriter {
    private static final int MAX_LABEL_CHARS = 40;
    private static final Set<String> FOLDER_CHANGES = Set.of("cd", "pushd", "popd");
    private static final Set<String> ALWAYS_FOUND = Set.of(
            (". : [ alias bg break caller continue declare dirs disown echo exec exit export false fg getopts hash help"
                            + " jobs kill let local mapfile printf pwd read readarray readonly return set shift shopt source"
                            + " test times trap true type typeset ulimit umask unalias unset wait")
                    .split(" ", -1));

    static final String OWN_SHELL = "#own-shell\n";
    /** Not "|| exit", which would switch off a set -e within the setup. */
    static final String EXIT_ON_FAILURE = "\ncase $? in 0) ;; *) exit $? ;; esac\n";
    /** Runs a check, but returns the status given first and leaves the last argument in $_. */
    static final String KEEP = "__favor_keep() { \"${@:2:$#-2}\" || :; return \"$1\"; }\n";
    /** Bash forgets jobs that have ended, so "jobs -p" would miss an early failure. */
    static final String NOTE_JOB = " __favor_jobs+=($!); ";

    static final String AWAIT_JOBS = """

            __favor_status=$?
            for __favor_job in ${__favor_jobs[@]+"${__favor_jobs[@]}"}; do
                wait "$__favor_job" 2>/dev/null || case $? in %s) ;; *) __favor_status=$? ;; esac
            done
            exit "$__favor_status"
            """;

    private record Place(boolean handled, boolean inFunction, boolean inBackground) {
        Place handledIf(boolean condition) {
            return new Place(handled || condition, inFunction, inBackground);
        }
    }

    private record Check(Pipeline pipeline, String call, Place place) {}

    private record Insertion(int position, String text) {}

    private final String source;
    private final Set<String> commands = new HashSet<>();
    private final Set<String> handledCommands = new HashSet<>();
    private final Set<String> functions = new HashSet<>();
    private List<Check> checks = new ArrayList<>();
    /** The ends of the background commands since the last wait. */
    private final List<Integer> jobs = new ArrayList<>();

    private boolean endsInBackground;
    private boolean sharesFunctions;
    private boolean trapsCommands;
    private boolean keeps;
    private boolean checksLoads;

    private CheckedScriptWriter(String source) {
        this.source = source;
    }

    static String write(String setup, ShellNode setupTree, String prelude, String line, ShellNode lineTree) {
        // Most lines are one command with no other inside it, which needs no check.
        if (setup.isEmpty()
                && prelude.isEmpty()
                && ShellNode.only(lineTree) instanceof Simple
                && line.indexOf('$') < 0
                && line.indexOf('`') < 0
                && line.indexOf('(') < 0) {
            return line;
        }
        return new CheckedScriptWriter(setup.isEmpty() ? line : setup + "\n" + line)
                .join(setup, setupTree, prelude, line, lineTree);
    }

    private String join(String setup, ShellNode setupTree, String prelude, String line, ShellNode lineTree) {
        List<Check> setupChecks = collect(setupTree);
        checksLoads = !prelude.isEmpty();
        List<Check> lineChecks = collect(lineTree);
        String body = prelude + insert(line, lineChecks, endsInBackground ? jobs : List.of());
        if (!setup.isBlank()) {
            body = insert(setup, setupChecks, List.of()) + EXIT_ON_FAILURE + body;
        }
        return (needsOwnShell(source) ? OWN_SHELL : "")
                + (keeps ? KEEP : "")
                + body
                + (endsInBackground ? awaitJobs() : "");
    }

    /** A job that the line has already waited for gives 127. */
    private String awaitJobs() {
        return AWAIT_JOBS.replace("%s", commands.contains("wait") ? "127" : "0");
    }

    /** Text is searched, not the tree, since eval and trap expand what is in single quotes. */
    static boolean needsOwnShell(String source) {
        return uses(source, "$") || uses(source, "PPID");
    }

    private static boolean uses(String source, String parameter) {
        return source.contains("$") && (source.contains("$" + parameter) || source.contains("${" + parameter + "}"));
    }

    private List<Check> collect(ShellNode tree) {
        checks = new ArrayList<>();
        jobs.clear();
        endsInBackground = false;
        visit(tree, new Place(false, false, false));
        // The status of a lone command is the task's own, and tells all that its check would.
        boolean lone = ShellNode.only(tree) instanceof Simple
                && checks.size() == 1
                && checks.get(0).pipeline().equals(tree);
        return lone ? List.of() : checks;
    }

    private String insert(String text, List<Check> wanted, List<Integer> jobEnds) {
        if (wanted.isEmpty() && jobEnds.isEmpty()) {
            return text;
        }
        // A wrapped job has another process id. A function may be handled by its caller, or run in another shell.
        boolean watchesJobs = uses(source, "!") || commands.contains("kill") || commands.contains("jobs");
        boolean sparesFunctions = sharesFunctions || !Collections.disjoint(functions, handledCommands);
        boolean readsStages = source.contains("PIPESTATUS");
        boolean readsLastWord = uses(source, "_");
        boolean mayPipefail = source.contains("pipefail") || commands.contains("source") || commands.contains(".");
        var insertions = new ArrayList<Insertion>();
        for (Check check : wanted) {
            boolean piped = check.pipeline().stages().size() > 1;
            if (trapsCommands
                    || (piped && readsStages)
                    || (check.place().inBackground() && watchesJobs)
                    || (check.place().inFunction() && sparesFunctions)) {
                continue;
            }
            boolean keep = readsLastWord || (piped && mayPipefail);
            keeps |= keep;
            String call = keep ? "__favor_keep $? " + check.call() + " \"$_\"" : check.call();
            int start = check.pipeline().start();
            int end = check.pipeline().end();
            insertions.add(
                    new Insertion(start, start == 0 || ShellCursor.endsWord(text.charAt(start - 1)) ? "{ " : " { "));
            insertions.add(new Insertion(
                    end,
                    "; " + call + (end == text.length() || ShellCursor.endsWord(text.charAt(end)) ? "; }" : "; } ")));
        }
        // First in the list, so that the note comes before a command that starts right after the ampersand.
        insertions.addAll(
                0, jobEnds.stream().map(end -> new Insertion(end, NOTE_JOB)).toList());
        insertions.sort(Comparator.comparingInt(Insertion::position));
        var script = new StringBuilder();
        int copied = 0;
        for (Insertion insertion : insertions) {
            script.append(text, copied, insertion.position()).append(insertion.text());
            copied = insertion.position();
        }
        return script.append(text, copied, text.length()).toString();
    }

    private void visit(ShellNode node, Place place) {
        if (node instanceof Simple simple) {
            simple(simple, place);
        } else if (node instanceof Pipeline pipeline) {
            pipeline.stages().forEach(stage -> visit(stage, place));
            String call = place.handled() ? "" : call(pipeline.stages());
            if (!call.isEmpty()) {
                checks.add(new Check(pipeline, call, place));
            }
            if (checksLoads && ShellNode.only(pipeline) instanceof Simple simple && mayLoad(simple)) {
                checks.add(new Check(pipeline, "__favor_loaded $?", place));
            }
        } else if (node instanceof Sequence sequence) {
            sequence.items().forEach(item -> visit(item, place));
        } else if (node instanceof AndOr list) {
            int lastOr = list.operators().lastIndexOf("||");
            visit(list.first(), place.handledIf(lastOr >= 0));
            for (int i = 0; i < list.rest().size(); i++) {
                visit(list.rest().get(i), place.handledIf(i < lastOr));
            }
        } else if (node instanceof Handled handled) {
            visit(handled.body(), place.handledIf(true));
        } else if (node instanceof Background background) {
            visit(background.body(), new Place(place.handled(), place.inFunction(), true));
            jobs.add(background.end());
            endsInBackground = true;
        } else if (node instanceof Subshell subshell) {
            visit(subshell.body(), place);
            endsInBackground = false;
        } else if (node instanceof Definition definition) {
            functions.add(definition.name());
            visit(definition.body(), new Place(false, true, place.inBackground()));
            endsInBackground = false;
        } else if (node instanceof Choice choice) {
            choice.branches().forEach(branch -> visit(branch, place));
        } else if (node instanceof Loop loop) {
            visit(loop.body(), place);
        } else if (node instanceof For loop) {
            words(loop.items(), place);
            visit(loop.body(), place);
        } else if (node instanceof Operands operands) {
            words(operands.words(), place);
            endsInBackground = false;
        } else if (node instanceof Redirected redirected) {
            redirected.redirects().forEach(redirect -> parts(redirect.target().parts(), place));
            visit(redirected.body(), place);
        }
    }

    private void simple(Simple simple, Place place) {
        words(simple.assignments(), place);
        words(simple.words(), place);
        simple.redirects().forEach(redirect -> parts(redirect.target().parts(), place));
        endsInBackground = false;
        String name = simple.name();
        commands.add(name);
        if (place.handled()) {
            handledCommands.add(name);
        }
        switch (name) {
            case "wait" -> jobs.clear();
            case "trap" -> trapsCommands |= hasWord(simple, "(?i)ERR|DEBUG|RETURN");
            case "export", "declare", "typeset" -> sharesFunctions |= hasWord(simple, "-x?fx?");
            case "set" -> sharesFunctions |= hasWord(simple, "-(?=\\w*a)\\w++|allexport");
            default -> {}
        }
    }

    private static boolean mayLoad(Simple simple) {
        return simple.name().equals("eval") || KnownCommands.loadsEnvironment(simple.name()) || simple.setsPath();
    }

    private static boolean hasWord(Simple simple, String regex) {
        return simple.words().stream().anyMatch(word -> word.literal().matches(regex));
    }

    private void words(List<ShellWord> words, Place place) {
        words.forEach(word -> parts(word.parts(), place));
    }

    private void parts(List<Part> parts, Place place) {
        for (Part part : parts) {
            if (part instanceof Substitution substitution) {
                visit(substitution.body(), place);
            } else if (part instanceof Variable variable) {
                parts(variable.subscript(), place);
                parts(variable.operand(), place);
            } else if (part instanceof Arithmetic arithmetic) {
                parts(arithmetic.parts(), place);
            } else if (part instanceof Array array) {
                words(array.items(), place);
            }
        }
    }

    /** The check for these stages, or "" if they need none. */
    private static String call(List<ShellNode> stages) {
        if (stages.size() > 1) {
            String labels = stages.stream().map(stage -> label(stage, 1)).collect(Collectors.joining(" "));
            return "__favor_pipe " + labels + " -- \"${PIPESTATUS[@]}\"";
        }
        if (!(stages.get(0) instanceof Simple simple)
                || simple.words().isEmpty()
                || ALWAYS_FOUND.contains(simple.name())) {
            return "";
        }
        return FOLDER_CHANGES.contains(simple.name())
                ? "__favor_cd " + label(simple, 2) + " $?"
                : "__favor_ran " + label(simple, 1) + " $?";
    }

    /** The command's first words, less any character that would need escaping within backticks or quotes. */
    private static String label(ShellNode command, int wordCount) {
        var label = new StringBuilder();
        List<ShellWord> words = command instanceof Simple simple ? simple.words() : List.of();
        for (ShellWord word : words.subList(0, Math.min(wordCount, words.size()))) {
            label.append(label.isEmpty() ? "" : " ");
            for (int i = 0; i < word.source().length() && label.length() < MAX_LABEL_CHARS; i++) {
                char c = word.source().charAt(i);
                if (Character.isLetterOrDigit(c) || " _./+-=:@,~$*".indexOf(c) >= 0) {
                    label.append(c);
                }
            }
        }
        String text = label.toString();
        return text.isEmpty() || text.equals("--") ? "'(...)'" : "'" + text + "'";
    }
}

package org.favorgrid.jobspec.shell;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.favorgrid.base.Glob;
import org.favorgrid.jobspec.shell.PathMention.Use;
import org.favorgrid.jobspec.shell.ShellNode.Redirect;
import org.favorgrid.jobspec.shell.ShellNode.Simple;
import org.favorgrid.jobspec.shell.ShellWord.Array;
import org.favorgrid.jobspec.shell.ShellWord.Text;

/** Follows one simple command: the paths it names and the state it changes. */
final class SimpleCommandAnalyzer {
    private static final Set<String> DECLARATIONS = Set.of("export", "declare", "typeset", "local", "readonly");
    private static final Pattern DESCRIPTOR = Pattern.compile("\\d*-?");

    boolean writesFile;

    private final ShellAnalyzer analyzer;
    private final WordExpander expander;
    private final PathMentionCollector mentions;

    SimpleCommandAnalyzer(ShellAnalyzer analyzer, WordExpander expander, PathMentionCollector mentions) {
        this.analyzer = analyzer;
        this.expander = expander;
        this.mentions = mentions;
    }

    void follow(Simple command, ShellVariables scope) {
        MisleadingSyntaxCheck.check(command);
        boolean declares = DECLARATIONS.contains(command.name());
        var words = new ArrayList<String>();
        for (ShellWord word : command.words()) {
            if (declares && word.isAssignment()) {
                assign(word, scope);
                words.add(ShellVariables.UNKNOWN);
            } else {
                words.addAll(expander.fields(word, scope));
            }
        }
        // Assignments before a command hold for that command alone.
        ShellVariables own = words.isEmpty() || command.assignments().isEmpty() ? scope : scope.fork();
        command.assignments().forEach(assignment -> assign(assignment, own));
        if (words.isEmpty()) {
            analyzer.note(
                    !command.assignments().isEmpty(), command.assignments().isEmpty());
            if (command.setsPath()) {
                analyzer.noteLoad("export PATH", List.of());
            }
            redirect(command.redirects(), scope);
            return;
        }
        int at = unwrap(words, scope);
        String name = KnownCommands.name(words.get(at));
        List<String> arguments = words.subList(at + 1, words.size());
        boolean setsState = KnownCommands.setsState(words.get(at), arguments);
        analyzer.note(
                setsState,
                !setsState && !KnownCommands.onlySteers(name) && !name.equals("eval") && !printsFixedText(command));
        if (setsState && name.equals("export")) {
            for (ShellWord word : command.words().subList(1, command.words().size())) {
                analyzer.noteLoad(
                        "export " + word.source().substring(0, ShellWord.nameEnd(word.source(), 0)), List.of());
            }
        } else if (name.equals("eval") || (setsState && KnownCommands.loadsEnvironment(name))) {
            analyzer.noteLoad(name.equals(".") ? "source" : name, arguments);
        } else if (name.equals(words.get(at)) && KnownCommands.isBareName(name)) {
            analyzer.noteProgram(name);
        }

        // Redirections are opened before the command can change the folder.
        List<String> folders = scope.get("PWD");
        run(name, arguments, scope, own);
        if (!command.redirects().isEmpty()) {
            ShellVariables before = scope.fork();
            before.set("PWD", folders);
            redirect(command.redirects(), before);
        }
        analyzer.call(words.get(0), own);
    }

    /** As in {@code echo ready}, which no state has any bearing on. */
    private static boolean printsFixedText(Simple command) {
        if (!command.name().equals("echo") && !command.name().equals("printf")) {
            return false;
        }
        for (ShellWord word : command.words()) {
            for (ShellWord.Part part : word.parts()) {
                if (!(part instanceof Text text) || (!text.quoted() && Glob.isPattern(text.text()))) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Mentions the command and those it hides behind, such as env and nice. Returns the index of the innermost. */
    private int unwrap(List<String> words, ShellVariables scope) {
        int at = 0;
        while (true) {
            if (words.get(at).contains("/")) {
                mentions.add(words.get(at), Use.PROGRAM, scope);
            } else if (KnownCommands.isProgram(words.get(at))) {
                analyzer.noteCall(words.get(at));
            }
            int inner = KnownCommands.wrapped(words, at);
            if (inner < 0) {
                return at;
            }
            mention(words.subList(at + 1, inner), Use.WORD, scope);
            at = inner;
        }
    }

    private void run(String name, List<String> arguments, ShellVariables scope, ShellVariables own) {
        switch (name) {
            case "cd", "pushd", "popd" -> changeFolder(name, arguments, scope);
            case "mkdir" -> mention(operands(arguments, "-m", "--mode"), Use.MKDIR, scope);
            case "cp", "mv" -> copy(arguments, own);
            case "test", "[" -> mention(arguments, Use.TESTED, own);
            case "tee" -> {
                boolean appends = arguments.stream().anyMatch(word -> word.matches("--append|-[ip]*a[ip]*"));
                mention(operands(arguments), appends ? Use.APPEND : Use.WORD, scope);
            }
            case "eval" -> {
                String text = Glob.unescape(String.join(" ", arguments));
                if (text.equals(ShellVariables.UNKNOWN)) {
                    analyzer.noteUnknownText();
                } else {
                    analyzer.evaluate(text, own);
                }
            }
            case "let" -> arguments.forEach(word -> expander.arithmetic(new Text(Glob.unescape(word), true), scope));
            case "unset" -> operands(arguments).forEach(variable -> scope.set(variable, List.of("")));
            case "read", "mapfile", "readarray", "getopts", "local" ->
                operands(arguments).forEach(variable -> scope.set(variable, ShellVariables.ANYTHING));
            case "echo", "printf" -> {
                if (name.equals("printf")
                        && arguments.size() > 1
                        && arguments.get(0).equals("-v")) {
                    scope.set(arguments.get(1), ShellVariables.ANYTHING);
                }
                mention(arguments, Use.TEXT, own);
            }
            default -> program(name, arguments, own);
        }
    }

    private void copy(List<String> arguments, ShellVariables scope) {
        // With an option, such as -n or -t, it may matter what is there already.
        boolean plain = arguments.size() > 1 && arguments.stream().noneMatch(word -> word.startsWith("-"));
        for (int i = 0; i < arguments.size(); i++) {
            mentions.add(arguments.get(i), plain && i == arguments.size() - 1 ? Use.DESTINATION : Use.WORD, scope);
        }
    }

    private void program(String name, List<String> arguments, ShellVariables scope) {
        int script = KnownCommands.script(name, arguments);
        for (int i = 0; i < arguments.size(); i++) {
            if (i == script && KnownCommands.runsString(name, arguments.subList(0, i))) {
                analyzer.runInNewShell(Glob.unescape(arguments.get(i)), scope.fork());
            } else {
                mentions.add(arguments.get(i), i == script ? Use.PROGRAM : Use.WORD, scope);
            }
        }
    }

    private void changeFolder(String name, List<String> arguments, ShellVariables scope) {
        List<String> here = scope.get("PWD");
        List<String> targets = operands(arguments);
        List<String> there = new ArrayList<>();
        if (name.equals("popd")) {
            ShellVariables.Pushed top = scope.pushed;
            there = top == null ? ShellVariables.ANYTHING : top.folders();
            scope.pushed = top == null ? null : top.below();
        } else if (targets.isEmpty()) {
            there = name.equals("cd") ? scope.get("HOME") : ShellVariables.ANYTHING;
        } else if (targets.get(0).equals("-")) {
            there = scope.get("OLDPWD");
        } else {
            // Several targets are the possible values of one variable.
            for (String target : targets) {
                there.addAll(
                        there.size() > WordProduct.MAX_WORDS ? ShellVariables.ANYTHING : scope.destinations(target));
            }
            mention(there, Use.CD, scope);
        }
        if (name.equals("pushd")) {
            scope.pushed = new ShellVariables.Pushed(here, scope.pushed);
        }
        scope.set("OLDPWD", here);
        scope.set("PWD", there);
    }

    private void assign(ShellWord word, ShellVariables scope) {
        String source = word.source();
        String name = source.substring(0, ShellWord.nameEnd(source, 0));
        boolean whole = source.startsWith("=", name.length());
        var values = new ArrayList<String>();
        if (word.parts().get(word.parts().size() - 1) instanceof Array array) {
            // An array is followed as a variable that may have the value of any of its items.
            values.addAll(whole || !scope.isSet(name) ? List.of() : scope.get(name));
            for (ShellWord item : array.items()) {
                List<String> fields = expander.fields(item, scope);
                mention(fields, Use.WORD, scope);
                values.addAll(fields);
            }
            scope.set(name, values);
            return;
        }
        for (String assignment : expander.values(word.parts(), scope)) {
            String value = assignment.substring(assignment.indexOf('=') + 1);
            mentions.add(value, Use.WORD, scope);
            values.add(value);
        }
        scope.set(name, whole ? values : ShellVariables.ANYTHING);
    }

    void redirect(List<Redirect> redirects, ShellVariables scope) {
        var files = new HashMap<String, List<String>>();
        for (Redirect redirect : redirects) {
            String operator = redirect.operator();
            if (operator.equals("<<<")) {
                expander.values(redirect.target().parts(), scope);
                continue;
            }
            List<String> targets = expander.fields(redirect.target(), scope);
            String descriptor = redirect.descriptor().isEmpty() ? "1" : redirect.descriptor();
            if (operator.startsWith("<")) {
                mention(operator.equals("<&") ? List.of() : targets, Use.WORD, scope);
            } else if (operator.equals(">&")
                    && DESCRIPTOR.matcher(redirect.target().source()).matches()) {
                files.put(descriptor, files.getOrDefault(redirect.target().source(), List.of()));
            } else {
                mention(targets, operator.endsWith(">>") ? Use.APPEND : Use.WRITE, scope);
                writesFile |= !targets.equals(List.of("/dev/null"));
                files.put(descriptor, targets);
                if (operator.contains("&")) {
                    files.put("2", targets);
                }
            }
        }
        mention(files.getOrDefault("2", List.of()), Use.ERROR_LOG, scope);
    }

    void mention(List<String> words, Use use, ShellVariables scope) {
        words.forEach(word -> mentions.add(word, use, scope));
    }

    /** The arguments that are neither options nor the values of the given ones. */
    private static List<String> operands(List<String> arguments, String... valued) {
        var operands = new ArrayList<String>();
        int i = 0;
        while (i < arguments.size() && !arguments.get(i).equals("--")) {
            String argument = arguments.get(i);
            if (!argument.startsWith("-") || argument.equals("-")) {
                operands.add(argument);
            }
            i += List.of(valued).contains(argument) ? 2 : 1;
        }
        operands.addAll(arguments.subList(Math.min(i + 1, arguments.size()), arguments.size()));
        return operands;
    }
}

package org.favorgrid.jobspec.shell;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Knows what the arguments of common commands mean, such as which is an interpreter's script. */
final class KnownCommands {
    /** Commands that run another one, with their options that take a value. */
    private static final Map<String, Set<String>> WRAPPERS = Map.of(
            "env", Set.of("-u", "--unset", "-C", "--chdir"),
            "nice", Set.of("-n", "--adjustment"),
            "timeout", Set.of("-s", "--signal", "-k", "--kill-after"),
            "time", Set.of("-o", "--output", "-f", "--format"),
            "stdbuf", Set.of("-i", "-o", "-e"),
            "exec", Set.of("-a"),
            "nohup", Set.of(),
            "command", Set.of(),
            "builtin", Set.of());

    /** The options that replace the script, and those that take a value. */
    private record Interpreter(Pattern inline, Pattern valued) {
        Interpreter(String inline, String valued) {
            this(Pattern.compile(inline), Pattern.compile(valued));
        }
    }

    private static final Pattern COMMAND_OPTION = Pattern.compile("-(?=[a-z]*c)[a-z]++");
    private static final Interpreter SHELL = new Interpreter("-s", "[-+][a-z]*[oO]|--rcfile");
    private static final Map<String, Interpreter> INTERPRETERS = Map.of(
            "bash", SHELL,
            "sh", SHELL,
            "python", new Interpreter("-[BEIOSbdiqsuv]*[cm].*", "-[WX]"),
            "Rscript", new Interpreter("-e", ""),
            "perl", new Interpreter("-[0-9alnpstwi]*[eE]", "-I"),
            "ruby", new Interpreter("-[alnpw]*e", "-[Ir]"),
            "node", new Interpreter("-[ep]+|--eval|--print", "-r|--require"),
            "julia", new Interpreter("-[eE]|--eval", "-[tpJL]|--threads|--procs"));

    private static final Set<String> BUILTINS = Set.of(
            StringUtils.split(
                    ". : alias break builtin cd command continue declare echo eval exec exit export false getopts kill let local mapfile popd"
                            + " printf pushd pwd read readarray readonly return set shift shopt source test time trap true type typeset ulimit umask unset wait"));

    private KnownCommands() {}

    /** Whether bash would look for a command of this name on PATH. */
    static boolean isProgram(String word) {
        return isBareName(word) && !BUILTINS.contains(word);
    }

    /** Whether the word is a command's plain name, with no folder, wildcard or unknown part. */
    static boolean isBareName(String word) {
        for (int i = 0; i < word.length(); i++) {
            if (!Character.isLetterOrDigit(word.charAt(i)) && "_.+-".indexOf(word.charAt(i)) < 0) {
                return false;
            }
        }
        return !word.isEmpty();
    }

    /** The command's name without its folder. */
    static String name(String word) {
        return word.substring(word.lastIndexOf('/') + 1);
    }

    /** The index of the command that the one at {@code at} runs in its turn, or -1. */
    static int wrapped(List<String> words, int at) {
        String name = name(words.get(at));
        Set<String> valued = WRAPPERS.get(name);
        if (valued == null) {
            return -1;
        }
        int i = at + 1;
        while (i < words.size() && (words.get(i).startsWith("-") || ShellWord.isAssignment(words.get(i)))) {
            if (name.equals("command") && words.get(i).equalsIgnoreCase("-v")) {
                return -1;
            }
            i += valued.contains(words.get(i)) ? 2 : 1;
        }
        i += name.equals("timeout") ? 1 : 0;
        return i < words.size() ? i : -1;
    }

    /** The index of the argument that is the program's script, or of the string of {@code bash -c}, or -1. */
    static int script(String name, List<String> arguments) {
        if (name.equals("source") || name.equals(".")) {
            return arguments.isEmpty() ? -1 : 0;
        }
        if (name.equals("java") || name.endsWith("awk")) {
            int option = arguments.indexOf(name.equals("java") ? "-jar" : "-f");
            return option < 0 || option + 1 == arguments.size() ? -1 : option + 1;
        }
        Interpreter interpreter = INTERPRETERS.get(name.startsWith("python") ? "python" : name);
        int i = 0;
        while (interpreter != null && i < arguments.size()) {
            String argument = arguments.get(i);
            if (argument.equals("-") || interpreter.inline().matcher(argument).matches()) {
                break;
            } else if (!argument.startsWith("-") && !argument.startsWith("+")) {
                return i;
            }
            i += interpreter.valued().matcher(argument).matches() ? 2 : 1;
        }
        return -1;
    }

    static boolean runsString(String name, List<String> options) {
        return (name.equals("bash") || name.equals("sh"))
                && options.stream().anyMatch(COMMAND_OPTION.asMatchPredicate());
    }

    /** Whether the command changes nothing but its shell. Without an operand, many of these print instead. */
    static boolean setsState(String name, List<String> arguments) {
        String first = arguments.isEmpty() ? "" : arguments.get(0);
        return switch (name) {
            case "cd", "pushd", "popd", "unset", "source", "." -> true;
            case "export", "declare", "typeset", "readonly", "alias", "shopt", "umask", "ulimit", "trap" ->
                !first.equals("-p") && arguments.stream().anyMatch(argument -> !argument.startsWith("-"));
            case "set" -> !first.isEmpty();
            case "module" -> !Set.of("list", "avail", "spider", "show").contains(first);
            case "conda", "mamba", "micromamba" -> first.equals("activate") || first.equals("deactivate");
            default -> false;
        };
    }

    /** Of the commands that set state, those that can change variables or the programs that are found. */
    static boolean loadsEnvironment(String name) {
        return Set.of("source", ".", "export", "module", "conda", "mamba", "micromamba")
                .contains(name);
    }

    /** Whether the command only steers others, as in {@code cd x || exit}. */
    static boolean onlySteers(String name) {
        return switch (name) {
            case "exit", "true", ":", "test", "[" -> true;
            default -> false;
        };
    }
}

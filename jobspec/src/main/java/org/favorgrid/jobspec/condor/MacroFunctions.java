package org.favorgrid.jobspec.condor;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.JobPaths;

/**
 * Evaluates the macro functions of a submit file, such as {@code $INT(n)}. An argument that names a macro stands for
 * that macro's value.
 */
final class MacroFunctions {
    private static final Set<String> NAMED = Set.of(
            "ENV",
            "INT",
            "REAL",
            "STRING",
            "EVAL",
            "SUBSTR",
            "CHOICE",
            "BASENAME",
            "DIRNAME",
            "RANDOM_CHOICE",
            "RANDOM_INTEGER");
    private static final Pattern FILE_PARTS = Pattern.compile("F[fpdnxbqauw]*+");

    private final Path folder;
    private final Map<String, String> environment;
    private final SubmitWarnings notes;

    MacroFunctions(Path folder, Map<String, String> environment, SubmitWarnings notes) {
        this.folder = folder;
        this.environment = environment;
        this.notes = notes;
    }

    static boolean exists(String function) {
        return NAMED.contains(function) || FILE_PARTS.matcher(function).matches();
    }

    String call(String function, String inside, Function<String, Optional<String>> macros, SourceLocation location) {
        List<String> arguments =
                Arrays.stream(inside.split(",", -1)).map(String::strip).toList();
        UnaryOperator<String> meant = word -> macros.apply(word).orElse(word);
        String first = arguments.get(0);
        String second =
                inside.contains(",") ? inside.substring(inside.indexOf(',') + 1).strip() : "";
        return switch (function) {
            case "ENV" -> variable(inside, location);
            case "INT", "REAL" ->
                Printf.format(
                        !second.isEmpty() ? second : function.equals("INT") ? "%d" : "%.16G",
                        SubmitValues.number(meant.apply(first), "a number, which $" + function + " needs"),
                        function.equals("INT"));
            case "SUBSTR" -> {
                Require.that(
                        arguments.size() == 2 || arguments.size() == 3,
                        "write $SUBSTR(name,start) or $SUBSTR(name,start,length)");
                yield substring(
                        macros.apply(first).orElse(""),
                        offset(meant.apply(arguments.get(1))),
                        arguments.size() == 3 ? offset(meant.apply(arguments.get(2))) : Integer.MAX_VALUE);
            }
            case "CHOICE" -> {
                String[] choices = (arguments.size() == 2 ? meant.apply(second) : second).split(",", -1);
                yield choices[(int) SubmitValues.whole(meant.apply(first), 0, choices.length - 1L)].strip();
            }
            case "BASENAME" -> {
                String name = parts("nx", meant.apply(first));
                yield name.endsWith(second) ? name.substring(0, name.length() - second.length()) : name;
            }
            case "DIRNAME" -> parts("p", meant.apply(first));
            case "STRING", "EVAL" ->
                throw new IllegalArgumentException("$" + function + " is not supported. Use $INT, $REAL or $CHOICE");
            case "RANDOM_CHOICE", "RANDOM_INTEGER" ->
                throw new IllegalArgumentException(
                        "$" + function
                                + " is not supported, since a job that resumes must read as it did before. Derive the value from $(Process)");
            default -> parts(function.substring(1), meant.apply(inside.strip()));
        };
    }

    private String variable(String inside, SourceLocation location) {
        String[] parts = inside.split(":", 2);
        String value = environment.get(parts[0].strip());
        if (value == null && parts.length == 1) {
            notes.add(SubmitWarnings.Kind.UNSET_VARIABLE, location, "$ENV(" + inside + ")");
        }
        return value != null ? value : parts.length == 2 ? parts[1] : "UNDEFINED";
    }

    private static long offset(String text) {
        return SubmitValues.whole(text, -Integer.MAX_VALUE, Integer.MAX_VALUE);
    }

    private static String substring(String text, long start, long length) {
        int size = text.length();
        long from = Math.max(0, Math.min(size, start < 0 ? size + start : start));
        long until = length < 0 ? size + length : Math.min(size, from + length);
        return text.substring((int) from, (int) Math.max(from, until));
    }

    private String parts(String letters, String given) {
        String path = SubmitWordSplitter.unquoted(given);
        path = letters.contains("u") ? path.replace('\\', '/') : path;
        path = letters.contains("f") && !path.startsWith("/") ? folder + "/" + path : path;
        String name = JobPaths.name(path);
        String above = path.substring(0, path.length() - name.length());
        int dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
        boolean stem = letters.contains("n");
        boolean extension = letters.contains("x");
        boolean bare = letters.contains("b");
        long levels = letters.chars().filter(letter -> letter == 'd').count();
        int start = levels == 0 && letters.contains("p") ? 0 : above.length();
        for (int level = 0; level < levels; level++) {
            start = above.lastIndexOf('/', start - 2) + 1;
        }
        String folders = above.substring(
                start, above.length() - (bare && !stem && !extension && start < above.length() ? 1 : 0));
        String chosen = levels == 0 && !letters.contains("p") && !stem && !extension
                ? path
                : folders
                        + (stem ? name.substring(0, dot) : "")
                        + (extension ? name.substring(Math.min(name.length(), dot + (bare && !stem ? 1 : 0))) : "");
        String quote = !letters.contains("q") ? "" : letters.contains("a") ? "'" : "\"";
        return quote + (letters.contains("w") ? chosen.replace('/', '\\') : chosen) + quote;
    }
}

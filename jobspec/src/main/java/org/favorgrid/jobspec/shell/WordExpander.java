package org.favorgrid.jobspec.shell;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.Glob;
import org.favorgrid.jobspec.shell.ShellWord.Arithmetic;
import org.favorgrid.jobspec.shell.ShellWord.Array;
import org.favorgrid.jobspec.shell.ShellWord.Part;
import org.favorgrid.jobspec.shell.ShellWord.Substitution;
import org.favorgrid.jobspec.shell.ShellWord.Text;
import org.favorgrid.jobspec.shell.ShellWord.Variable;
import org.favorgrid.protocol.Limits;

/** Expands words as far as that is possible without running anything. Results are values as in {@link ShellVariables}. */
final class WordExpander {
    /** Separates fields, and frames a part's index during brace expansion. No text contains it. */
    private static final String BREAK = "\0";

    private static final int MAX_TRIMMED_CHARS = 512;

    /** What a command's words may expand to, each with full room. */
    private static final int MAX_EXPANDED_CHARS = 4_000_000;

    private static final Pattern ARITHMETIC_NAME =
            Pattern.compile("(?<![\\w#])(\\+\\+|--)?([A-Za-z_]\\w*+)\\s*+(=(?!=)|\\+\\+|--|(?:[-+*/%&|^]|<<|>>)=)?");
    private static final Set<String> KEPT_BY_BASH = Set.of(
            ("_ BASH BASHOPTS BASHPID COPROC DIRSTACK EPOCHREALTIME EPOCHSECONDS EUID FUNCNAME GROUPS HISTCMD HOSTNAME"
                            + " HOSTTYPE LINENO MACHTYPE MAPFILE OPTARG OPTERR OPTIND OSTYPE PIPESTATUS PPID RANDOM REPLY"
                            + " SECONDS SHELLOPTS SHLVL SRANDOM UID")
                    .split(" ", -1));

    final Set<String> variablesRead = new LinkedHashSet<>();
    boolean countsReads = true;

    /** Characters produced so far, which bounds how much of a loop is followed. */
    long work;

    private int expandedWords;

    private final BiConsumer<ShellNode, ShellVariables> substitutions;

    WordExpander(BiConsumer<ShellNode, ShellVariables> substitutions) {
        this.substitutions = substitutions;
    }

    /** The arguments that the word may become, after brace expansion and splitting. Empty ones are left out. */
    List<String> fields(ShellWord word, ShellVariables scope) {
        work += word.source().length();
        if (word.parts().size() == 1
                && word.parts().get(0) instanceof Text text
                && !text.text().isEmpty()) {
            if (text.quoted() || !text.text().contains("{")) {
                return List.of(text.quoted() ? Glob.escape(text.text()) : text.text());
            }
        }
        // Only unquoted text takes part in brace expansion, so an index stands in for everything else.
        var template = new StringBuilder();
        var expansions = new ArrayList<List<String>>();
        for (Part part : word.parts()) {
            if (part instanceof Text text && !text.quoted()) {
                template.append(text.text());
            } else {
                template.append(BREAK).append(expansions.size()).append(BREAK);
                List<String> values = expand(part, scope);
                expansions.add(part instanceof Variable variable && !variable.quoted() ? split(values, scope) : values);
            }
        }
        WordProduct.Limit limit = limit();
        var fields = new ArrayList<String>();
        for (String choice : template.indexOf("{") < 0
                ? List.of(template.toString())
                : BraceExpansion.expand(template.toString(), limit)) {
            var product = new WordProduct(limit);
            String[] pieces = choice.split(BREAK, -1);
            for (int i = 0; i < pieces.length; i++) {
                product.append(i % 2 == 0 ? List.of(pieces[i]) : expansions.get(Integer.parseInt(pieces[i])));
            }
            for (String joined : finish(product)) {
                fields.addAll(List.of(joined.split(BREAK, -1)));
            }
            if (fields.size() > limit.words()) {
                return ShellVariables.ANYTHING;
            }
        }
        expandedWords += fields.size();
        fields.removeIf(String::isEmpty);
        return fields;
    }

    /** The values of text that bash neither splits nor matches against files, as in an assignment. */
    List<String> values(List<Part> parts, ShellVariables scope) {
        return join(parts, scope, false);
    }

    private List<String> join(List<Part> parts, ShellVariables scope, boolean wildcards) {
        var product = new WordProduct(limit());
        for (Part part : parts) {
            List<String> values = wildcards && part instanceof Text text && !text.quoted()
                    ? List.of(text.text())
                    : expand(part, scope);
            boolean active = wildcards && part instanceof Variable variable && !variable.quoted();
            product.append(active ? values.stream().map(Glob::unescape).toList() : values);
        }
        return finish(product);
    }

    private WordProduct.Limit limit() {
        return expandedWords < Limits.FILES && work < MAX_EXPANDED_CHARS
                ? WordProduct.Limit.FULL
                : WordProduct.Limit.SMALL;
    }

    private List<String> finish(WordProduct product) {
        List<String> words = product.words();
        for (String word : words) {
            work += word.length() + 1;
        }
        return words.isEmpty() ? ShellVariables.ANYTHING : words;
    }

    private List<String> expand(Part part, ShellVariables scope) {
        if (part instanceof Text text) {
            return List.of(Glob.escape(text.text()));
        } else if (part instanceof Variable variable) {
            return variable(variable, scope);
        } else if (part instanceof Substitution substitution) {
            substitutions.accept(substitution.body(), scope.fork());
            return ShellNode.only(substitution.body()) instanceof ShellNode.Simple simple
                            && simple.name().equals("pwd")
                    ? scope.get("PWD")
                    : ShellVariables.ANYTHING;
        } else if (part instanceof Arithmetic arithmetic) {
            arithmetic.parts().forEach(inner -> arithmetic(inner, scope));
        } else if (part instanceof Array array) {
            array.items().forEach(item -> fields(item, scope));
        }
        return ShellVariables.ANYTHING;
    }

    /** In arithmetic, a bare name is a variable. */
    void arithmetic(Part part, ShellVariables scope) {
        if (!(part instanceof Text text)) {
            expand(part, scope);
            return;
        }
        work += text.text().length();
        for (Matcher name = ARITHMETIC_NAME.matcher(text.text()); name.find(); ) {
            if (!"=".equals(name.group(3))) {
                read(name.group(2), scope);
            }
            if (name.group(1) != null || name.group(3) != null) {
                scope.set(name.group(2), ShellVariables.ANYTHING);
            }
        }
    }

    private List<String> read(String name, ShellVariables scope) {
        if (name.startsWith("~")) {
            return name.equals("~")
                    ? scope.get("HOME")
                    : name.equals("~+") ? read("PWD", scope) : ShellVariables.ANYTHING;
        }
        if (ShellWord.nameEnd(name, 0) == 0 || name.startsWith("BASH_") || KEPT_BY_BASH.contains(name)) {
            return ShellVariables.ANYTHING;
        }

        if (countsReads && !scope.isSet(name)) {
            variablesRead.add(name);
        }
        return scope.get(name);
    }

    private List<String> variable(Variable variable, ShellVariables scope) {
        List<String> values = read(variable.name(), scope);
        variable.subscript().forEach(part -> expand(part, scope));
        String operator = variable.operator();
        if (operator.isEmpty()) {
            return values;
        }
        List<String> operands = join(variable.operand(), scope, "#%/".indexOf(operator.charAt(0)) >= 0);
        if ((long) values.size() * operands.size() > WordProduct.MAX_WORDS) {
            return ShellVariables.ANYTHING;
        }
        var results = new LinkedHashSet<String>();
        for (String value : values) {
            operands.forEach(operand -> results.addAll(apply(operator, value, operand)));
        }
        if (operator.endsWith("=")) {
            scope.set(variable.name(), List.copyOf(results));
        }
        return List.copyOf(results);
    }

    private List<String> apply(String operator, String value, String operand) {
        // Without the colon, an empty value may also be a variable that was unset.
        boolean unsure = value.equals(ShellVariables.UNKNOWN) || (value.isEmpty() && !operator.startsWith(":"));
        return switch (operator) {
            case ":-", "-", ":=", "=" -> unsure ? List.of(value, operand) : List.of(value.isEmpty() ? operand : value);
            case ":+", "+" -> unsure ? List.of("", operand) : List.of(value.isEmpty() ? "" : operand);
            case ":?", "?" -> List.of(value);
            case "#", "##", "%", "%%", "/", "//" -> List.of(edit(operator, value, operand));
            default -> ShellVariables.ANYTHING;
        };
    }

    /** A value with wildcards is edited as it is written, so that {@code *.txt} less {@code .txt} is {@code *}. */
    private String edit(String operator, String value, String operand) {
        String both = value + operand;
        if (both.contains(ShellVariables.UNKNOWN)
                || both.contains(ShellVariables.JOB_FOLDER)
                || both.length() > MAX_TRIMMED_CHARS) {
            return ShellVariables.UNKNOWN;
        }
        work += value.length();
        boolean wild = Glob.isPattern(value);
        String text = wild ? value : Glob.unescape(value);
        String edited = operator.startsWith("/") ? replace(operator, text, operand) : trim(operator, text, operand);
        return wild ? edited : Glob.escape(edited);
    }

    private static String trim(String operator, String text, String pattern) {
        boolean prefix = operator.startsWith("#");
        for (int i = 0; i <= text.length(); i++) {
            int length = operator.length() == 2 ? text.length() - i : i;
            int cut = prefix ? length : text.length() - length;
            // The x lifts the rule about leading dots, which holds for file names only.
            if (Glob.matchesName("x" + pattern, "x" + (prefix ? text.substring(0, cut) : text.substring(cut)))) {
                return prefix ? text.substring(cut) : text.substring(0, cut);
            }
        }
        return text;
    }

    /** Follows the replacement of plain text by plain text only. */
    private static String replace(String operator, String text, String operand) {
        String[] sides = operand.split("/", -1);
        if (sides.length > 2 || sides[0].isEmpty() || operand.chars().anyMatch(c -> "\\*?[#%&".indexOf(c) >= 0)) {
            return ShellVariables.UNKNOWN;
        }
        Matcher found = Pattern.compile(sides[0], Pattern.LITERAL).matcher(text);
        String replacement = Matcher.quoteReplacement(sides.length == 2 ? sides[1] : "");
        return operator.equals("/") ? found.replaceFirst(replacement) : found.replaceAll(replacement);
    }

    /** An unquoted value breaks at the characters of IFS, and its wildcards come alive. */
    private static List<String> split(List<String> values, ShellVariables scope) {
        String separators = scope.get("IFS").get(0);
        var results = new ArrayList<String>(values.size());
        for (String value : values) {
            var result = new StringBuilder();
            for (char c : Glob.unescape(value).toCharArray()) {
                if (separators.indexOf(c) >= 0 && c != ShellVariables.UNKNOWN.charAt(0)) {
                    result.append(BREAK);
                } else {
                    result.append(c == '\\' ? "\\" : "").append(c);
                }
            }
            results.add(result.toString());
        }
        return results;
    }
}

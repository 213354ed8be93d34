package org.favorgrid.jobspec.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.jobspec.shell.ShellNode.AndOr;
import org.favorgrid.jobspec.shell.ShellNode.Background;
import org.favorgrid.jobspec.shell.ShellNode.Choice;
import org.favorgrid.jobspec.shell.ShellNode.Definition;
import org.favorgrid.jobspec.shell.ShellNode.For;
import org.favorgrid.jobspec.shell.ShellNode.Handled;
import org.favorgrid.jobspec.shell.ShellNode.Loop;
import org.favorgrid.jobspec.shell.ShellNode.Operands;
import org.favorgrid.jobspec.shell.ShellNode.Pipeline;
import org.favorgrid.jobspec.shell.ShellNode.Redirect;
import org.favorgrid.jobspec.shell.ShellNode.Redirected;
import org.favorgrid.jobspec.shell.ShellNode.Sequence;
import org.favorgrid.jobspec.shell.ShellNode.Simple;
import org.favorgrid.jobspec.shell.ShellNode.Subshell;
import org.jspecify.annotations.Nullable;

/** Parses bash commands into a tree of {@link ShellNode}, by recursive descent. */
final class ShellParser {
    private static final String[] CLOSERS = {"then", "elif", "else", "fi", "do", "done", "esac", "}"};
    private static final String[] REDIRECTIONS = {"<<<", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"};
    /** The operators of {@code [[ ]]} that evaluate their operands. */
    private static final Set<String> COMPUTING = Set.of("-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v");

    private static final Pattern DESCRIPTOR = Pattern.compile("(\\d++|\\{\\w++})(?=[<>][^(])");
    private static final Pattern COPROCESS_NAME = Pattern.compile("\\w++[ \\t]++(?=[{(])");

    private final ShellCursor in;
    private final WordParser words;
    /** Where the latest command ended, before any blanks or comment. */
    private int commandEnd;

    ShellParser(ShellCursor in) {
        this.in = in;
        this.words = new WordParser(in);
    }

    static ShellNode parse(String text) {
        return text.isEmpty() ? ShellNode.NOTHING : new ShellParser(new ShellCursor(text)).whole();
    }

    ShellNode whole() {
        ShellNode list = list();
        if (in.peek() != ShellCursor.END) {
            throw in.unexpected();
        }
        return list;
    }

    /** The commands after an opening parenthesis, and the closing one. */
    ShellNode parenthesized() {
        ShellNode list = in.nested(this::list);
        close("(", ")");
        return list;
    }

    private ShellNode list() {
        var items = new ArrayList<ShellNode>(2);
        for (in.skipLines(); !atListEnd(); in.skipLines()) {
            ShellNode item = andOr();
            if (in.take("&")) {
                items.add(new Background(item, in.positionInLine(in.position)));
                continue;
            }
            items.add(item);
            if (atCaseEnd() || !(in.take(";") || in.take("\n"))) {
                break;
            }
        }
        return items.size() == 1 ? items.get(0) : new Sequence(items);
    }

    private boolean atListEnd() {
        if (in.peek() == ShellCursor.END || in.at(")") || atCaseEnd()) {
            return true;
        }
        for (String closer : CLOSERS) {
            if (in.atWord(closer)) {
                return true;
            }
        }
        return false;
    }

    private boolean atCaseEnd() {
        return in.at(";;") || in.at(";&");
    }

    private ShellNode andOr() {
        ShellNode first = pipeline();
        var operators = new ArrayList<String>();
        var rest = new ArrayList<ShellNode>();
        while (in.at("&&") || in.at("||")) {
            operators.add(in.takeUpTo(in.position + 2));
            in.skipLines();
            rest.add(pipeline());
        }
        return rest.isEmpty() ? first : new AndOr(first, operators, rest);
    }

    private ShellNode pipeline() {
        int start = in.position;
        boolean negated = false;
        while (in.atWord("!") || in.atWord("time")) {
            negated |= in.takeAny("!", "time").equals("!");
            in.skipBlanks();
            if (in.takeWord("-p")) {
                in.skipBlanks();
            }
        }
        if (in.position > start && (in.peek() == ShellCursor.END || in.at(";") || in.at("\n"))) {
            return ShellNode.NOTHING;
        }
        var stages = new ArrayList<ShellNode>(2);
        stages.add(command());
        while (!in.at("||") && (in.take("|&") || in.take("|"))) {
            in.skipLines();
            stages.add(command());
        }
        ShellNode pipeline = new Pipeline(stages, in.positionInLine(start), in.positionInLine(commandEnd));
        return negated ? new Handled(pipeline) : pipeline;
    }

    private ShellNode command() {
        if (atListEnd()) {
            throw in.unexpected();
        }
        ShellNode compound = compound();
        if (compound == null) {
            return simple();
        }
        var redirects = new ArrayList<Redirect>();
        do {
            endToken();
        } while (redirect(redirects));
        return redirects.isEmpty() ? compound : new Redirected(compound, redirects);
    }

    private void endToken() {
        commandEnd = in.position;
        in.skipBlanks();
    }

    private ShellNode simple() {
        var assignments = new ArrayList<ShellWord>();
        var arguments = new ArrayList<ShellWord>();
        var redirects = new ArrayList<Redirect>();
        int start = in.position;
        while (true) {
            if (!redirect(redirects)) {
                if (!words.atWord()) {
                    break;
                }
                int wordStart = in.position;
                ShellWord word = words.word();
                if (arguments.isEmpty() && !word.isAssignment()) {
                    in.mark(SyntaxSpan.Kind.SYNTAX, wordStart);
                }
                (arguments.isEmpty() && word.isAssignment() ? assignments : arguments).add(word);
            }
            endToken();
        }
        if (in.position == start) {
            throw in.unexpected();
        }
        if (arguments.size() == 1 && assignments.isEmpty() && takeEmptyParentheses()) {
            return definition(arguments.get(0));
        }
        return new Simple(assignments, arguments, redirects);
    }

    private boolean redirect(List<Redirect> redirects) {
        int digits = 0;
        while (Character.isDigit(in.peek(digits))) {
            digits++;
        }
        boolean mayBeDescriptor = in.at("{") || (digits > 0 && (in.peek(digits) == '<' || in.peek(digits) == '>'));
        String descriptor = mayBeDescriptor ? take(DESCRIPTOR) : "";
        if ("<>&".indexOf(in.peek()) < 0 || words.atWord()) {
            return false;
        }
        int start = in.position;
        String operator = in.takeAny(REDIRECTIONS);
        if (operator.equals("<<")) {
            throw new ShellSyntaxException("a here-document (<<) needs several lines, but each line is a task of its"
                    + " own; use a here-string (<<< 'text'), or put the text in a file");
        }
        if (!operator.isEmpty()) {
            in.skipBlanks();
            redirects.add(new Redirect(descriptor, operator, start, words.word()));
        }
        return !operator.isEmpty();
    }

    private @Nullable ShellNode compound() {
        if (words.atArithmetic()) {
            return arithmetic();
        } else if (in.take("(")) {
            return new Subshell(body("(", ")"));
        } else if (in.takeWord("{")) {
            return new Sequence(List.of(body("{", "}")));
        } else if (in.takeWord("[[")) {
            return test();
        } else if (in.takeWord("if")) {
            return conditional();
        } else if (in.takeWord("while") || in.takeWord("until")) {
            return new Loop(new Sequence(List.of(new Handled(body("the loop", "do")), body("do", "done"))));
        } else if (in.takeWord("for") || in.takeWord("select")) {
            return forLoop();
        } else if (in.takeWord("case")) {
            return cases();
        } else if (in.takeWord("function")) {
            ShellWord name = nextWord();
            takeEmptyParentheses();
            return definition(name);
        } else if (in.takeWord("coproc")) {
            in.skipBlanks();
            take(COPROCESS_NAME);
            return new Handled(new Subshell(in.nested(this::command)));
        }
        return null;
    }

    private ShellNode arithmetic() {
        return new Operands(List.of(new ShellWord(List.of(words.arithmetic()), "")), false);
    }

    private ShellNode test() {
        var operands = new ArrayList<ShellWord>();
        int start = in.position;
        int comparison = start;
        boolean computes = false;
        for (in.skipLines(); !in.takeWord("]]"); in.skipLines()) {
            if (in.peek() == ShellCursor.END) {
                throw ShellCursor.unclosed("[[", "]]");
            } else if (in.takeWord("=~")) {
                in.skipBlanks();
                operands.add(words.regex());
            } else if (words.atWord() && !in.atWord("!")) {
                ShellWord operand = words.word();
                operands.add(operand);
                if (computes) {
                    in.mark(SyntaxSpan.Kind.ARITHMETIC, comparison);
                }
                computes = COMPUTING.contains(operand.source());
            } else if (in.takeAny("&&", "||", "!", "(", ")", "<", ">").isEmpty()) {
                throw in.unexpected();
            } else {
                comparison = in.position;
            }
        }
        in.mark(SyntaxSpan.Kind.SYNTAX, start);
        return new Operands(operands, true);
    }

    private ShellNode conditional() {
        ShellNode condition = new Handled(body("if", "then"));
        var branches = new ArrayList<ShellNode>(List.of(commands("if", "fi")));
        while (in.takeWord("elif")) {
            branches.add(new Sequence(List.of(new Handled(body("elif", "then")), commands("if", "fi"))));
        }
        branches.add(in.takeWord("else") ? commands("if", "fi") : ShellNode.NOTHING);
        close("if", "fi");
        return new Sequence(List.of(condition, new Choice(branches)));
    }

    private ShellNode forLoop() {
        in.skipBlanks();
        if (in.at("((")) {
            return new Sequence(List.of(arithmetic(), new Loop(loopBody())));
        }
        String variable = nextWord().literal();
        var items = new ArrayList<ShellWord>();
        in.skipLines();
        if (in.takeWord("in")) {
            for (in.skipBlanks(); words.atWord(); in.skipBlanks()) {
                items.add(words.word());
            }
        }
        return new For(variable, items, loopBody());
    }

    private ShellNode loopBody() {
        in.skipBlanks();
        in.take(";");
        in.skipLines();
        if (in.takeWord("{")) {
            return body("{", "}");
        }
        close("for", "do");
        return body("do", "done");
    }

    private ShellNode cases() {
        var operands = new ArrayList<ShellWord>(List.of(nextWord()));
        var branches = new ArrayList<ShellNode>(List.of(ShellNode.NOTHING));
        in.skipLines();
        close("case", "in");
        for (in.skipLines(); !in.atWord("esac") && in.peek() != ShellCursor.END; in.skipLines()) {
            in.take("(");
            do {
                operands.add(nextWord());
            } while (in.take("|"));
            close("the pattern", ")");
            branches.add(in.nested(this::list));
            if (in.takeAny(";;&", ";;", ";&").isEmpty()) {
                break;
            }
        }
        close("case", "esac");
        return new Sequence(List.of(new Operands(operands, false), new Choice(branches)));
    }

    private boolean takeEmptyParentheses() {
        int start = in.position;
        if (in.take("(")) {
            in.skipBlanks();
            if (in.take(")")) {
                return true;
            }
        }
        in.position = start;
        return false;
    }

    private ShellNode definition(ShellWord name) {
        in.skipLines();
        ShellNode body = in.nested(this::command);
        if (body instanceof Simple) {
            throw new ShellSyntaxException("a function's body needs braces; write it as name() { command; }");
        }
        return new Definition(name.literal(), body);
    }

    private ShellNode body(String opener, String closer) {
        ShellNode body = commands(opener, closer);
        close(opener, closer);
        return body;
    }

    /** A list that may not be empty. */
    private ShellNode commands(String opener, String closer) {
        in.skipLines();
        if (atListEnd()) {
            throw in.peek() == ShellCursor.END ? ShellCursor.unclosed(opener, closer) : in.unexpected();
        }
        return in.nested(this::list);
    }

    private void close(String opener, String closer) {
        if (!(closer.equals(")") ? in.take(closer) : in.takeWord(closer))) {
            throw in.peek() == ShellCursor.END ? ShellCursor.unclosed(opener, closer) : in.unexpected();
        }
    }

    private ShellWord nextWord() {
        in.skipBlanks();
        ShellWord word = words.word();
        in.skipBlanks();
        return word;
    }

    private String take(Pattern pattern) {
        Matcher matcher = pattern.matcher(in.text).region(in.position, in.text.length());
        return matcher.lookingAt() ? in.takeUpTo(matcher.end()) : "";
    }
}

package org.favorgrid.protocol.expr;

import static org.favorgrid.protocol.expr.Value.Missing.ERROR;
import static org.favorgrid.protocol.expr.Value.Missing.UNDEFINED;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;

/** Reads an expression by precedence climbing. */
final class ExpressionParser {
    /** From the loosest to the tightest. */
    private static final List<List<String>> LEVELS = List.of(
            List.of("||"),
            List.of("&&"),
            List.of("|"),
            List.of("^"),
            List.of("&"),
            List.of("==", "!=", "=?=", "=!="),
            List.of("<", "<=", ">", ">="),
            List.of("<<", ">>", ">>>"),
            List.of("+", "-"),
            List.of("*", "/", "%"));

    private static final Pattern TOKEN = Pattern.compile(
            "=\\?=|=!=|>>>|\\?:|[=!<>]=|<<|>>|&&|\\|\\||(?:[0-9]++\\.?+[0-9]*+|\\.[0-9]++)(?:[eE][-+]?[0-9]++)?|[A-Za-z_][A-Za-z0-9_]*+|.",
            Pattern.DOTALL);

    private static final String TOO_DEEP = "the expression is nested deeper than the limit of 100 levels";

    private final String source;
    private final Matcher tokens;
    private final IdentityHashMap<ExpressionNode, Integer> heights = new IdentityHashMap<>();
    private String token = "";
    private int start;
    private int end;
    private int depth;

    private ExpressionParser(String source) {
        this.source = source;
        tokens = TOKEN.matcher(source);
    }

    static ExpressionNode parse(String source) {
        Require.that(
                source.length() <= Expression.MAX_CHARS, "the expression is longer than the limit of 8,192 characters");
        var parser = new ExpressionParser(source);
        parser.advance();
        ExpressionNode tree = parser.conditional();
        if (!parser.token.isEmpty()) {
            throw parser.unexpected("an operator such as && or ==");
        }
        return tree;
    }

    /** How tightly a binary operator binds, or -1. */
    static int level(String operator) {
        for (int level = 0; level < LEVELS.size(); level++) {
            if (LEVELS.get(level).contains(operator)) {
                return level;
            }
        }
        return -1;
    }

    private ExpressionNode conditional() {
        descend();
        ExpressionNode node = binary(0);
        if (take("?:")) {
            node = apply("?:", List.of(node, conditional()));
        } else if (take("?")) {
            if (take(":")) {
                node = apply("?:", List.of(node, conditional()));
            } else {
                ExpressionNode then = conditional();
                expect(":");
                node = apply("?", List.of(node, then, conditional()));
            }
        }
        depth--;
        return node;
    }

    /** A run of one operator is one node, so that a long list of alternatives is not a deep tree. */
    private ExpressionNode binary(int loosest) {
        ExpressionNode node = unary();
        int outside = depth;
        for (String operator = operator(); level(operator) >= loosest; operator = operator()) {
            descend();
            List<ExpressionNode> operands = new ArrayList<>(List.of(node));
            while (operator().equals(operator)) {
                advance();
                operands.add(binary(level(operator) + 1));
            }
            node = apply(operator, operands);
        }
        depth = outside;
        return node;
    }

    private String operator() {
        return token.equalsIgnoreCase("is") ? "=?=" : token.equalsIgnoreCase("isnt") ? "=!=" : token;
    }

    private ExpressionNode unary() {
        String sign = token;
        if (take("!") || take("-") || take("+") || take("~")) {
            descend();
            ExpressionNode operand = unary();
            depth--;
            return apply(sign, List.of(operand));
        }
        if (take("(")) {
            ExpressionNode inner = conditional();
            expect(")");
            return inner;
        }
        if (take("{")) {
            return apply("{", operands("}"));
        }
        if (token.equals("\"")) {
            return new ExpressionNode.Literal(new Value.Text(text()));
        }
        if (token.matches("\\.?[0-9].*")) {
            return new ExpressionNode.Literal(number());
        }
        return named();
    }

    private ExpressionNode named() {
        int at = start;
        String name = name();
        String word = name.toLowerCase(Locale.ROOT);
        if (take("(")) {
            List<ExpressionNode> operands = operands(")");
            ExpressionFunctions.complaint(word, operands.size()).ifPresent(complaint -> {
                throw new IllegalArgumentException("at column %d, %s %s".formatted(at + 1, name, complaint));
            });
            return apply(word, operands);
        }
        if ((word.equals("my") || word.equals("target")) && take(".")) {
            return new ExpressionNode.Name(
                    word.equals("my") ? ExpressionNode.Scope.MY : ExpressionNode.Scope.TARGET, name());
        }
        return switch (word) {
            case "true" -> new ExpressionNode.Literal(Value.of(true));
            case "false" -> new ExpressionNode.Literal(Value.of(false));
            case "undefined" -> new ExpressionNode.Literal(UNDEFINED);
            case "error" -> new ExpressionNode.Literal(ERROR);
            default -> new ExpressionNode.Name(ExpressionNode.Scope.EITHER, name);
        };
    }

    private String name() {
        String name = token;
        if (!name.matches("[A-Za-z_]\\w*")) {
            throw unexpected("a name, a number or text in double quotes");
        }
        advance();
        return name;
    }

    private List<ExpressionNode> operands(String close) {
        List<ExpressionNode> operands = new ArrayList<>();
        if (!take(close)) {
            do {
                operands.add(conditional());
            } while (take(","));
            expect(close);
        }
        return operands;
    }

    private Value number() {
        Value value;
        try {
            value = token.matches("[0-9]+")
                    ? new Value.Int(Long.parseLong(token))
                    : new Value.Real(Double.parseDouble(token));
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("at column %d, the number is too large".formatted(start + 1), e);
        }
        Require.that(
                Double.isFinite(value.number().orElseThrow()),
                "at column %d, the number is too large".formatted(start + 1));
        advance();
        Require.that(
                !token.matches("(?i)[kmgt]i?b?"),
                "at column %d, a number takes no unit. Memory is in MB and disk in KB, so 8 GB of memory is 8192"
                        .formatted(start + 1));
        return value;
    }

    private String text() {
        var text = new StringBuilder();
        for (int at = end; at < source.length(); at++) {
            char c = source.charAt(at);
            if (c == '"') {
                end = at + 1;
                advance();
                return text.toString();
            }
            int escape = c == '\\' && at + 1 < source.length() ? "\\\"'ntr".indexOf(source.charAt(at + 1)) : -1;
            // Any other backslash stays, as patterns such as "\d" need.
            text.append(escape < 0 ? c : "\\\"'\n\t\r".charAt(escape));
            at += escape < 0 ? 0 : 1;
        }
        throw new IllegalArgumentException("the quote at column %d is never closed".formatted(start + 1));
    }

    /** A tree can be deeper than the parser goes, since each change of operator in a row adds a level. */
    private ExpressionNode apply(String operation, List<ExpressionNode> operands) {
        int height = 1
                + operands.stream()
                        .mapToInt(operand -> heights.getOrDefault(operand, 0))
                        .max()
                        .orElse(0);
        Require.that(height <= Expression.MAX_DEPTH, TOO_DEEP);
        ExpressionNode node = new ExpressionNode.Apply(operation, operands);
        heights.put(node, height);
        return node;
    }

    private void descend() {
        Require.that(++depth <= Expression.MAX_DEPTH, TOO_DEEP);
    }

    private void expect(String symbol) {
        if (!take(symbol)) {
            throw unexpected("'" + symbol + "'");
        }
    }

    private boolean take(String symbol) {
        boolean there = token.equals(symbol);
        if (there) {
            advance();
        }
        return there;
    }

    private void advance() {
        start = end;
        while (start < source.length() && Character.isWhitespace(source.charAt(start))) {
            start++;
        }
        token = tokens.region(start, source.length()).lookingAt() ? tokens.group() : "";
        end = start + token.length();
    }

    private IllegalArgumentException unexpected(String wanted) {
        String hint = switch (token.toLowerCase(Locale.ROOT)) {
            case "=" -> "; compare with ==";
            case "'", "“", "”" -> "; text goes in plain double quotes";
            case "and", "or" -> "; write && or ||";
            default -> "";
        };
        return new IllegalArgumentException(
                token.isEmpty()
                        ? "the expression ends where it needs " + wanted
                        : "at column %d, '%s' stands where it needs %s%s"
                                .formatted(start + 1, Texts.brief(token, 40), wanted, hint));
    }
}

package org.favorgrid.protocol.expr;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Require;
import org.jspecify.annotations.Nullable;

/** A parsed requirement or rank, such as {@code memory >= 8192}. Two are equal if they have the same canonical text. */
public final class Expression {
    public static final int MAX_CHARS = 8192;
    public static final int MAX_DEPTH = 100;

    private static final Set<String> COMPARISONS = Set.of("==", "!=", "<", "<=", ">", ">=", "=?=", "=!=");

    private final ExpressionNode tree;
    private final String text;

    private Expression(ExpressionNode tree) {
        this.tree = tree;
        this.text = write(tree, -1);
    }

    /**
     * Reads an expression.
     *
     * @throws IllegalArgumentException with the column and the cause
     */
    public static Expression parse(String source) {
        var expression = new Expression(ExpressionParser.parse(source));
        if (!expression.text.equals(source)) {
            // It travels as it is written here, where spaces and parentheses may take it past a limit.
            ExpressionParser.parse(expression.text);
        }
        return expression;
    }

    /** The time, in seconds since 1970, is for {@code time()}. */
    public Value evaluate(Attributes target, long epochSeconds) {
        return new ExpressionEvaluator(target, epochSeconds).of(tree);
    }

    public Value evaluate(Attributes target, long epochSeconds, EvaluationBudget budget) {
        if (budget.hasRunOut()) {
            return Value.Missing.ERROR;
        }
        var evaluator = new ExpressionEvaluator(target, epochSeconds);
        Value value = evaluator.of(tree);
        budget.add(evaluator.spent());
        return value;
    }

    /** The parts that must each be true for the whole to be. */
    public List<Expression> conjuncts() {
        return tree instanceof ExpressionNode.Apply all && all.operation().equals("&&")
                ? all.operands().stream()
                        .flatMap(part -> new Expression(part).conjuncts().stream())
                        .toList()
                : List.of(this);
    }

    /** The worker's attributes that it reads, as they are spelt here. */
    public List<String> attributes() {
        return nodes(tree)
                .flatMap(node -> node instanceof ExpressionNode.Name name && name.scope() != ExpressionNode.Scope.MY
                        ? Stream.of(name.name())
                        : Stream.empty())
                .distinct()
                .toList();
    }

    /** The constant, if all that it does is to compare one attribute with one, as {@code memory >= 8192} does. */
    public Optional<Value> comparedConstant() {
        if (tree instanceof ExpressionNode.Apply apply
                && COMPARISONS.contains(apply.operation())
                && apply.operands().size() == 2) {
            for (int side = 0; side < 2; side++) {
                if (apply.operands().get(side) instanceof ExpressionNode.Name name
                        && name.scope() != ExpressionNode.Scope.MY
                        && apply.operands().get(1 - side) instanceof ExpressionNode.Literal constant) {
                    return Optional.of(constant.value());
                }
            }
        }
        return Optional.empty();
    }

    public boolean readsTheTime() {
        return nodes(tree)
                .anyMatch(node -> node instanceof ExpressionNode.Apply call
                        && call.operation().equals("time"));
    }

    /**
     * Puts the job's own attributes in place of the names that mean them, which leaves only the worker's.
     *
     * @param own is asked in lower case, and gives expressions that are bound already
     * @throws IllegalArgumentException if the result is past the limits
     */
    public Expression bind(Function<String, Optional<Expression>> own) {
        long added = nodes(tree)
                .mapToLong(node ->
                        meant(node, own).map(value -> value.text.length()).orElse(0))
                .sum();
        Require.that(added <= MAX_CHARS, "the expression grows longer than the limit of 8,192 characters");
        return parse(write(bind(tree, own), -1));
    }

    private static ExpressionNode bind(ExpressionNode node, Function<String, Optional<Expression>> own) {
        return node instanceof ExpressionNode.Apply apply
                ? new ExpressionNode.Apply(
                        apply.operation(),
                        apply.operands().stream()
                                .map(operand -> bind(operand, own))
                                .toList())
                : meant(node, own).map(value -> value.tree).orElse(node);
    }

    private static Optional<Expression> meant(ExpressionNode node, Function<String, Optional<Expression>> own) {
        return node instanceof ExpressionNode.Name name && name.scope() != ExpressionNode.Scope.TARGET
                ? own.apply(name.name().toLowerCase(Locale.ROOT))
                : Optional.empty();
    }

    private static Stream<ExpressionNode> nodes(ExpressionNode node) {
        return node instanceof ExpressionNode.Apply apply
                ? Stream.concat(Stream.of(node), apply.operands().stream().flatMap(Expression::nodes))
                : Stream.of(node);
    }

    /** In parentheses if it binds no tighter than the level given. */
    private static String write(ExpressionNode node, int outer) {
        if (node instanceof ExpressionNode.Literal literal) {
            return literal.value().literal();
        }
        if (node instanceof ExpressionNode.Name name) {
            return (name.scope() == ExpressionNode.Scope.EITHER ? "" : name.scope() + ".") + name.name();
        }
        String operation = ((ExpressionNode.Apply) node).operation();
        List<ExpressionNode> operands = ((ExpressionNode.Apply) node).operands();
        if (operation.equals("{") || Character.isLetter(operation.charAt(0))) {
            String listed = operands.stream().map(operand -> write(operand, -1)).collect(Collectors.joining(", "));
            return operation.equals("{") ? "{" + listed + "}" : operation + "(" + listed + ")";
        }
        if (operands.size() == 1) {
            return operation + write(operands.get(0), Integer.MAX_VALUE);
        }
        int level = 1 + ExpressionParser.level(operation);
        List<String> parts =
                operands.stream().map(operand -> write(operand, level)).toList();
        String joined = operation.equals("?")
                ? parts.get(0) + " ? " + parts.get(1) + " : " + parts.get(2)
                : String.join(" " + operation + " ", parts);
        return level <= outer ? "(" + joined + ")" : joined;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Expression expression && text.equals(expression.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    /** Reads back as an equal expression. */
    @Override
    public String toString() {
        return text;
    }
}

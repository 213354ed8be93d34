package org.favorgrid.protocol.expr;

import static org.favorgrid.protocol.expr.Value.Missing.ERROR;
import static org.favorgrid.protocol.expr.Value.Missing.UNDEFINED;

import java.util.List;

/**
 * Evaluates one expression against a worker's attributes. The expression may come from another lab, so the work has a
 * budget, past which the result is an error.
 */
final class ExpressionEvaluator {
    /** An operation costs ten, and each character or item that it handles one more. */
    private static final double BUDGET = 200_000;

    private final Attributes target;
    private final long epochSeconds;
    private double spent;

    ExpressionEvaluator(Attributes target, long epochSeconds) {
        this.target = target;
        this.epochSeconds = epochSeconds;
    }

    Value of(ExpressionNode tree) {
        Value value = evaluate(tree);
        return spent > BUDGET ? ERROR : value;
    }

    double spent() {
        return Math.min(spent, BUDGET);
    }

    private Value evaluate(ExpressionNode node) {
        if (spent > BUDGET) {
            return ERROR;
        }
        Value value;
        if (node instanceof ExpressionNode.Literal literal) {
            value = literal.value();
        } else if (node instanceof ExpressionNode.Name name) {
            value = name.scope() == ExpressionNode.Scope.MY ? UNDEFINED : target.get(name.name());
        } else {
            value = apply(((ExpressionNode.Apply) node).operation(), ((ExpressionNode.Apply) node).operands());
        }
        spent += 10 + size(value);
        return value;
    }

    private Value apply(String operation, List<ExpressionNode> operands) {
        return switch (operation) {
            case "&&", "||" -> logic(operation.equals("||"), operands);
            case "?", "ifthenelse" -> {
                Value condition = evaluate(operands.get(0));
                yield condition.number().isPresent()
                        ? evaluate(operands.get(condition.isTrue() ? 1 : 2))
                        : condition.equals(UNDEFINED) ? condition : ERROR;
            }
            case "?:" -> {
                Value first = evaluate(operands.get(0));
                yield first.equals(UNDEFINED) ? evaluate(operands.get(1)) : first;
            }
            case "time" -> new Value.Int(epochSeconds);
            default -> strict(operation, operands.stream().map(this::evaluate).toList());
        };
    }

    private Value strict(String operation, List<Value> values) {
        if (operation.equals("regexp")) {
            spent += ExpressionFunctions.patternCost(values.get(0).plain()) * (20 + size(values.get(1)));
        } else if (ExpressionFunctions.searchesAList(operation) && values.size() == 3) {
            spent += (double) size(values.get(1)) * size(values.get(2));
        }
        if (spent > BUDGET) {
            return ERROR;
        }
        if (operation.equals("{")) {
            return new Value.Items(values);
        }
        if (Character.isLetter(operation.charAt(0))) {
            return ExpressionFunctions.call(operation, values);
        }
        return values.size() == 1
                ? ExpressionOperators.unary(operation, values.get(0))
                : values.stream()
                        .reduce((left, right) -> ExpressionOperators.binary(operation, left, right))
                        .orElseThrow();
    }

    /** The first operand that decides it wins, even after one that is undefined. */
    private Value logic(boolean decisive, List<ExpressionNode> operands) {
        Value otherwise = Value.of(!decisive);
        for (ExpressionNode operand : operands) {
            Value value = evaluate(operand);
            if (value.equals(UNDEFINED)) {
                otherwise = value;
            } else if (value.number().isEmpty()) {
                return ERROR;
            } else if (value.isTrue() == decisive) {
                return Value.of(decisive);
            }
        }
        return otherwise;
    }

    private static long size(Value value) {
        return value instanceof Value.Items list
                ? list.values().stream().mapToLong(item -> 1 + size(item)).sum()
                : value instanceof Value.Text text ? text.value().length() : 0;
    }
}

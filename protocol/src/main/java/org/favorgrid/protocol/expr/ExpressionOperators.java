package org.favorgrid.protocol.expr;

import static org.favorgrid.protocol.expr.Value.Missing.ERROR;
import static org.favorgrid.protocol.expr.Value.Missing.UNDEFINED;

import java.util.Set;

/**
 * Implements the operators that evaluate all their operands. If an operand is an error, so is the result; otherwise an
 * undefined operand makes it undefined.
 */
final class ExpressionOperators {
    private static final Set<String> BITWISE = Set.of("&", "|", "^", "<<", ">>", ">>>");

    private ExpressionOperators() {}

    static Value unary(String operator, Value operand) {
        if (operand == UNDEFINED) {
            return operand;
        }
        if (operator.equals("!")) {
            return operand.number().isPresent() ? Value.of(!operand.isTrue()) : ERROR;
        }
        if (operand instanceof Value.Int whole) {
            return new Value.Int(
                    operator.equals("-") ? -whole.value() : operator.equals("~") ? ~whole.value() : whole.value());
        }
        return operand instanceof Value.Real real && !operator.equals("~")
                ? new Value.Real(operator.equals("-") ? -real.value() : real.value())
                : ERROR;
    }

    static Value binary(String operator, Value left, Value right) {
        if (operator.equals("=?=") || operator.equals("=!=")) {
            if (left instanceof Value.Items && right instanceof Value.Items) {
                return ERROR;
            }
            boolean same = (left instanceof Value.Real a && right instanceof Value.Real b)
                    ? a.value() == b.value()
                    : left.equals(right);
            return Value.of(same == operator.equals("=?="));
        }
        if (left == ERROR || right == ERROR) {
            return ERROR;
        }
        if (left == UNDEFINED || right == UNDEFINED) {
            return UNDEFINED;
        }
        if (left instanceof Value.Text a && right instanceof Value.Text b) {
            return compared(operator, a.value().compareToIgnoreCase(b.value()));
        }
        boolean bitsOfATruth =
                BITWISE.contains(operator) && (left instanceof Value.Bool || right instanceof Value.Bool);
        if (left.number().isEmpty() || right.number().isEmpty() || bitsOfATruth) {
            return ERROR;
        }
        return left instanceof Value.Real || right instanceof Value.Real
                ? reals(operator, left.number().getAsDouble(), right.number().getAsDouble())
                : integers(operator, whole(left), whole(right));
    }

    private static long whole(Value value) {
        return value instanceof Value.Int whole ? whole.value() : value.isTrue() ? 1 : 0;
    }

    private static Value integers(String operator, long a, long b) {
        return switch (operator) {
            case "+" -> new Value.Int(a + b);
            case "-" -> new Value.Int(a - b);
            case "*" -> new Value.Int(a * b);
            case "/" -> b == 0 ? ERROR : new Value.Int(a / b);
            case "%" -> b == 0 ? ERROR : new Value.Int(a % b);
            case "&" -> new Value.Int(a & b);
            case "|" -> new Value.Int(a | b);
            case "^" -> new Value.Int(a ^ b);
            case "<<" -> new Value.Int(a << b);
            case ">>" -> new Value.Int(a >> b);
            case ">>>" -> new Value.Int(a >>> b);
            default -> compared(operator, Long.compare(a, b));
        };
    }

    private static Value reals(String operator, double a, double b) {
        return switch (operator) {
            case "+" -> real(a + b);
            case "-" -> real(a - b);
            case "*" -> real(a * b);
            case "/" -> real(a / b);
            default -> compared(operator, a < b ? -1 : a > b ? 1 : 0);
        };
    }

    static Value real(double value) {
        return Double.isFinite(value) ? new Value.Real(value) : ERROR;
    }

    private static Value compared(String operator, int order) {
        return switch (operator) {
            case "==" -> Value.of(order == 0);
            case "!=" -> Value.of(order != 0);
            case "<" -> Value.of(order < 0);
            case "<=" -> Value.of(order <= 0);
            case ">" -> Value.of(order > 0);
            case ">=" -> Value.of(order >= 0);
            default -> ERROR;
        };
    }
}

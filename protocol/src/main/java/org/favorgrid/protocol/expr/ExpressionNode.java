package org.favorgrid.protocol.expr;

import java.util.List;

/** A node of an expression's syntax tree. */
sealed interface ExpressionNode {
    /** Where a name is looked up: in the job, in the worker, or in the one and then the other. */
    enum Scope {
        EITHER,
        MY,
        TARGET
    }

    record Literal(Value value) implements ExpressionNode {}

    record Name(Scope scope, String name) implements ExpressionNode {}

    /** An operator or a function, in lower case. A list is "{" and the conditional "?". */
    record Apply(String operation, List<ExpressionNode> operands) implements ExpressionNode {}
}

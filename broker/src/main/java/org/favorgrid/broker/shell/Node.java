package org.favorgrid.broker.shell;

import java.util.List;

/** A command, reduced to what decides its paths and the handling of its failures. */
sealed interface Node {
    Node NOTHING = new Sequence(List.of());

    record Sequence(List<Node> items) implements Node {}

    /** Each operator, {@code &&} or {@code ||}, stands before the item of the same index in {@code rest}. */
    record AndOr(Node first, List<String> operators, List<Node> rest) implements Node {}

    /** Every command is a stage of one of these. The positions are in the line's own text, even within backticks. */
    record Pipeline(List<Node> stages, int start, int end) implements Node {}

    /** {@code end} is the position after the ampersand. */
    record Background(Node body, int end) implements Node {}

    /** A condition or a negation: the line itself deals with a failure in here. */
    record Handled(Node body) implements Node {}

    record Subshell(Node body) implements Node {}

    /** Exactly one of the branches runs. */
    record Choice(List<Node> branches) implements Node {}

    record Loop(Node body) implements Node {}

    record For(String variable, List<Word> items, Node body) implements Node {}

    record Definition(String name, Node body) implements Node {}

    /** Words that are expanded but not run. Those of {@code [[ ]]} may be paths; those of {@code case} are not. */
    record Operands(List<Word> words, boolean paths) implements Node {}

    record Redirected(Node body, List<Redirect> redirects) implements Node {}

    record Simple(List<Word> assignments, List<Word> words, List<Redirect> redirects) implements Node {
        /** The command's name if it is plain text, or else "". */
        String name() {
            return words.isEmpty() ? "" : words.get(0).literal();
        }

        /** Whether it is only assignments, and one is to PATH. */
        boolean setsPath() {
            return words.isEmpty()
                    && assignments.stream().anyMatch(word -> word.source().startsWith("PATH"));
        }
    }

    /** {@code descriptor} is "" unless the line gives one, and {@code start} is where the operator is. */
    record Redirect(String descriptor, String operator, int start, Word target) {}

    /** The command of a pipeline that has one stage; any other node as it is. */
    static Node only(Node node) {
        return node instanceof Pipeline pipeline && pipeline.stages().size() == 1
                ? pipeline.stages().get(0)
                : node;
    }
}

package org.favorgrid.jobspec.shell;

import java.util.List;

/**
 * A node of a bash line's syntax tree. It keeps only what decides the line's paths and the handling of its failures.
 */
sealed interface ShellNode {
    ShellNode NOTHING = new Sequence(List.of());

    record Sequence(List<ShellNode> items) implements ShellNode {}

    /** Each operator, {@code &&} or {@code ||}, stands before the item of the same index in {@code rest}. */
    record AndOr(ShellNode first, List<String> operators, List<ShellNode> rest) implements ShellNode {}

    /** Every command is a stage of one of these. The positions are in the line's own text, even within backticks. */
    record Pipeline(List<ShellNode> stages, int start, int end) implements ShellNode {}

    /** {@code end} is the position after the ampersand. */
    record Background(ShellNode body, int end) implements ShellNode {}

    /** A condition or a negation: the line itself deals with a failure in here. */
    record Handled(ShellNode body) implements ShellNode {}

    record Subshell(ShellNode body) implements ShellNode {}

    /** Exactly one of the branches runs. */
    record Choice(List<ShellNode> branches) implements ShellNode {}

    record Loop(ShellNode body) implements ShellNode {}

    record For(String variable, List<ShellWord> items, ShellNode body) implements ShellNode {}

    record Definition(String name, ShellNode body) implements ShellNode {}

    /** Words that are expanded but not run. Those of {@code [[ ]]} may be paths; those of {@code case} are not. */
    record Operands(List<ShellWord> words, boolean paths) implements ShellNode {}

    record Redirected(ShellNode body, List<Redirect> redirects) implements ShellNode {}

    record Simple(List<ShellWord> assignments, List<ShellWord> words, List<Redirect> redirects) implements ShellNode {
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
    record Redirect(String descriptor, String operator, int start, ShellWord target) {}

    /** The command of a pipeline that has one stage; any other node as it is. */
    static ShellNode only(ShellNode node) {
        return node instanceof Pipeline pipeline && pipeline.stages().size() == 1
                ? pipeline.stages().get(0)
                : node;
    }
}

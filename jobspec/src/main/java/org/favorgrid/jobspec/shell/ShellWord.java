package org.favorgrid.jobspec.shell;

import java.util.List;

/** A word before expansion, with the text it was read from. */
record ShellWord(List<Part> parts, String source) {
    sealed interface Part {}

    record Text(String text, boolean quoted) implements Part {}

    /** {@code ${name[subscript] operator operand}}. A tilde is the variable "~", and "~user" likewise. */
    record Variable(String name, List<Part> subscript, String operator, List<Part> operand, boolean quoted)
            implements Part {
        Variable(String name, boolean quoted) {
            this(name, List.of(), "", List.of(), quoted);
        }
    }

    /** {@code $( )}, backticks, {@code <( )} or {@code >( )}. */
    record Substitution(ShellNode body) implements Part {}

    record Arithmetic(List<Part> parts) implements Part {}

    record Array(List<ShellWord> items) implements Part {}

    /** The word without its quotes, or "" if it has an expansion. */
    String literal() {
        if (parts.size() == 1 && parts.get(0) instanceof Text only) {
            return only.text();
        }
        var literal = new StringBuilder();
        for (Part part : parts) {
            if (!(part instanceof Text text)) {
                return "";
            }
            literal.append(text.text());
        }
        return literal.toString();
    }

    boolean isAssignment() {
        return isAssignment(source);
    }

    /** Whether the text starts with {@code NAME=}, {@code NAME+=} or {@code NAME[...]=}. */
    static boolean isAssignment(String text) {
        int end = nameEnd(text, 0);
        if (end > 0 && text.startsWith("[", end)) {
            return text.contains("]=") || text.contains("]+=");
        }
        return end > 0 && (text.startsWith("=", end) || text.startsWith("+=", end));
    }

    /** The end of the variable name at {@code start}, or {@code start} if there is none. */
    static int nameEnd(String text, int start) {
        int end = start;
        while (end < text.length()) {
            char c = text.charAt(end);
            if (c != '_' && !(c < 128 && (Character.isLetter(c) || (end > start && Character.isDigit(c))))) {
                break;
            }
            end++;
        }
        return end;
    }
}

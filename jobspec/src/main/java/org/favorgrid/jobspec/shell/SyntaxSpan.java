package org.favorgrid.jobspec.shell;

/** A range of a bash line that has its own parsing rules, such as a quoted string or a substitution. */
record SyntaxSpan(Kind kind, int start, int end) {
    enum Kind {
        /** A backslash, and the character after it if that is escaped. */
        ESCAPE,
        SINGLE_QUOTES,
        DOUBLE_QUOTES,
        /** {@code $'...'} */
        C_QUOTES,
        BACKTICKS,
        SUBSTITUTION,
        /** {@code ${...}} */
        PARAMETER,
        ARITHMETIC,
        /** A command's name, or {@code [[ ]]}: even a simple word can be a keyword, an assignment or an operator. */
        SYNTAX
    }

    boolean holds(int position) {
        return start <= position && position < end;
    }
}

package org.favorgrid.jobspec.shell;

/** A stretch of a line in which bash reads characters by rules of its own. */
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

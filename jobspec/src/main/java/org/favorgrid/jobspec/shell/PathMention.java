package org.favorgrid.jobspec.shell;

/**
 * A word of a command that may be a path, with the way in which the command uses it.
 *
 * @param pattern in {@link org.favorgrid.base.Glob} form, absolute or relative to the job folder, not normalized
 */
public record PathMention(String pattern, Use use) {
    public enum Use {
        /** An argument, value or input that has none of the more exact uses below. */
        WORD,
        /** What echo or printf prints. It names a file as any word does, but reads none. */
        TEXT,
        /** An operand of {@code test} or {@code [[}. It is any word, except that it cannot be a file to be made. */
        TESTED,
        /** A command name with a '/' in it, or the script given to an interpreter or to {@code source}. */
        PROGRAM,
        /** The last word of a cp or mv without options. A job treats it as any word. */
        DESTINATION,
        CD,
        MKDIR,
        WRITE,
        APPEND,
        /** A target of {@code >>} that is known only in part. In the pattern a star stands for any text, slashes included. */
        APPEND_PATTERN,
        /** Follows WRITE or APPEND for a file that standard error ends up in. */
        ERROR_LOG,
        /** The known leading folder of a word whose rest is unknown. */
        UNDER;

        /** Whether the command, or one that is given its output, may read what the word names. */
        public boolean mayRead() {
            return this == WORD
                    || this == TEXT
                    || this == TESTED
                    || this == PROGRAM
                    || this == DESTINATION
                    || this == CD;
        }
    }
}

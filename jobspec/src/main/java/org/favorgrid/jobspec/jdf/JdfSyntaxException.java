package org.favorgrid.jobspec.jdf;

/** Something wrong in the file. The message gives the cause and the remedy. */
final class JdfSyntaxException extends RuntimeException {
    private final int line;

    JdfSyntaxException(int line, String causeAndRemedy) {
        super(causeAndRemedy);
        this.line = line;
    }

    int line() {
        return line;
    }
}

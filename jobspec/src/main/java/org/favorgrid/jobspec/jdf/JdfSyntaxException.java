package org.favorgrid.jobspec.jdf;

/** Reports a mistake in a JDF file. The message gives the cause and the remedy. */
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

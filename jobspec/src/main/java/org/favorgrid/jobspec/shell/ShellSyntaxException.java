package org.favorgrid.jobspec.shell;

/** A line that cannot be a task. The message gives the cause and the remedy; the caller adds the file and line. */
public class ShellSyntaxException extends RuntimeException {
    public ShellSyntaxException(String message) {
        super(message);
    }
}

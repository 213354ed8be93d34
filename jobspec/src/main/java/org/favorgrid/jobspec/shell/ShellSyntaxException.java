package org.favorgrid.jobspec.shell;

/**
 * Reports a bash line that cannot be a task. The message gives the cause and the remedy, and the caller adds the file
 * and line.
 */
public class ShellSyntaxException extends RuntimeException {
    public ShellSyntaxException(String message) {
        super(message);
    }
}

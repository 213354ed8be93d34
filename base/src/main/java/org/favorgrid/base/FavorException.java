package org.favorgrid.base;

/** A problem that the user can mend. Its message gives the cause and the remedy, and is shown without a stack trace. */
public class FavorException extends RuntimeException {
    public FavorException(String message) {
        super(message);
    }

    public FavorException(String message, Throwable cause) {
        super(message, cause);
    }
}

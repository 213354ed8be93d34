package org.favorgrid.base;

/**
 * An error that the user can put right. Its message gives the cause and the remedy, and is shown without a stack trace.
 */
public class FavorException extends RuntimeException {
    public FavorException(String message) {
        super(message);
    }

    public FavorException(String message, Throwable cause) {
        super(message, cause);
    }
}

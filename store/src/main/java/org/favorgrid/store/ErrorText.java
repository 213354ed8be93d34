package org.favorgrid.store;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletionException;
import org.favorgrid.base.FavorException;

/** Turns a failure into a message for the user. */
public final class ErrorText {
    private ErrorText() {}

    /** Only a bug of ours gets a stack trace. In the {@code favor} command, running out of memory ends the process here. */
    public static String of(Throwable failure) {
        OutOfMemoryHandler.endIfCauseOf(failure);
        if (failure instanceof FavorException) {
            return String.valueOf(failure.getMessage());
        }
        if (failure instanceof IOException io) {
            return FileTrees.describe(io);
        }
        if (failure.getCause() != null
                && (failure instanceof UncheckedIOException || failure instanceof CompletionException)) {
            return of(failure.getCause());
        }
        var trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        return "this is a bug in FavorGrid; please report it:\n" + trace;
    }
}

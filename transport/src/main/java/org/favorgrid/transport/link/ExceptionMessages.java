package org.favorgrid.transport.link;

import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.favorgrid.protocol.Limits;

/** Turns exceptions into short phrases that are safe to print. */
public final class ExceptionMessages {
    private ExceptionMessages() {}

    public static String of(Throwable failure) {
        Throwable cause = failure.getCause();
        if (cause != null
                && (failure instanceof ExecutionException
                        || failure instanceof CompletionException
                        || failure instanceof UncheckedIOException)) {
            return of(cause);
        }
        return clean(Objects.requireNonNullElse(
                failure.getMessage(), failure.getClass().getSimpleName()));
    }

    /** Shortens a text and makes it safe to print, since it may come from a stranger. */
    static String clean(String text) {
        return text.substring(0, Math.min(text.length(), Limits.TEXT_CHARS)).replaceAll("[\\p{Cc}\\p{Cf}]", " ");
    }

    static <T extends Throwable> Optional<T> cause(Throwable failure, Class<T> type) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst();
    }
}

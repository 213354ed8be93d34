package org.favorgrid.store;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Prints one line and halts the process when memory runs out. Every role recovers from that as it does from a kill. */
public final class OutOfMemoryHandler {
    private static final int MAX_CAUSES = 16;

    /** Given up to make room for the message. */
    @SuppressWarnings("UnusedVariable")
    private static byte @Nullable [] reserve = new byte[256 << 10];

    /** Null in a program that uses FavorGrid as a library, whose process is not ours to end. */
    private static @Nullable Consumer<String> printer;

    private OutOfMemoryHandler() {}

    /** From now on, running out of memory on any thread prints a line and ends the process. */
    public static synchronized void install(Consumer<String> print) {
        printer = print;
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            // First, since there may be no room to load another class.
            endIfCauseOf(failure);
            print.accept(ErrorText.of(failure));
        });
    }

    /** Returns only if the failure has another cause. */
    public static synchronized void endIfCauseOf(Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (printer != null && cause instanceof OutOfMemoryError) {
                try {
                    reserve = null;
                    printer.accept(message(String.valueOf(cause.getMessage())));
                } finally {
                    Runtime.getRuntime().halt(2);
                }
            }
        }
    }

    /** Java reports a thread that cannot start in the same way. */
    private static String message(String cause) {
        if (cause.contains("native thread")) {
            return "the system lets this process start no more threads. Raise `ulimit -u`, or use fewer slots, and run the same command again.";
        }
        long mebibytes = Runtime.getRuntime().maxMemory() >> 20;
        return "ran out of memory, in a heap of " + mebibytes
                + " MiB. Run the same command again with more, as in FAVOR_JAVA_OPTS=-Xmx" + ((mebibytes >> 9) + 1)
                + "g; what has finished is kept.";
    }
}

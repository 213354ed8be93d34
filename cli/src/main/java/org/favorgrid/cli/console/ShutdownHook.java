package org.favorgrid.cli.console;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.favorgrid.store.OrphanGuard;

/** Lets a command finish in its own way, and with its own exit status, when a signal comes. */
public final class ShutdownHook {
    private static final CompletableFuture<Integer> STATUS = new CompletableFuture<>();

    private ShutdownHook() {}

    /** The action asks the command to end. The process then waits for it, though not for ever. */
    public static void onSignal(Runnable action) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (!STATUS.isDone()) {
                action.run();
                Runtime.getRuntime()
                        .halt(STATUS.completeOnTimeout(130, 30, TimeUnit.SECONDS)
                                .join());
            }
        }));
    }

    /** Returns on a signal, or when a service ends by itself. Throws what the service failed with. */
    public static void await(CompletableFuture<?> service) {
        var signalled = new CompletableFuture<Boolean>();
        onSignal(() -> signalled.complete(true));
        CompletableFuture.anyOf(signalled, service).join();
    }

    @SuppressWarnings("SystemExitOutsideMain") // main's last step
    public static void exit(int status) {
        System.out.flush();
        STATUS.complete(status);
        // The JVM waits 0.3 s for threads in native code, and JDK 17's HTTP client has no other way to be closed.
        Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().endsWith("-SelectorManager"))
                .forEach(Thread::interrupt);
        OrphanGuard.dismiss();
        System.exit(status);
    }
}

package org.favorgrid.cli.job;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.io.function.IOSupplier;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.spool.query.QueryRequests;

/** How long commands wait for the lab's peer. */
final class PeerWaits {
    private static final long RETRY_MILLIS = 500;

    private PeerWaits() {}

    /** Asks again and again while the peer cannot be reached, and says so once. */
    static <T> T untilReached(IOSupplier<T> request) throws IOException, InterruptedException {
        for (boolean told = false; ; told = true) {
            try {
                return request.get();
            } catch (QueryRequests.UnreachableException e) {
                if (!told) {
                    Terminal.say(Texts.sentence("Waiting, since " + e.getMessage()));
                }
                Thread.sleep(RETRY_MILLIS);
            }
        }
    }

    /** Takes the peer for unreachable if it has not answered in time. */
    static <T> T within(long millis, IOSupplier<T> request) throws IOException {
        var answer = new FutureTask<>(request::get);
        DaemonThreads.start("peer-request", answer);
        try {
            return answer.get(millis, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            throw new QueryRequests.UnreachableException("it has not answered in " + Texts.duration(millis));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("stopped");
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException failure) {
                throw failure;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        } finally {
            answer.cancel(true);
        }
    }
}

package org.favorgrid.broker;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.favorgrid.broker.deliver.Receiver;
import org.favorgrid.broker.journal.JobFolder;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Result;
import org.favorgrid.protocol.Site;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.loop.Daemons;

/** Brings results' blobs home on a few threads, waiting out breaks in the way to the worker. */
final class Fetches implements AutoCloseable {
    /** How a fetch ended. Called on a transfer thread. */
    interface Listener {
        void stored(Site site, Result result);

        void notStored(AttemptId attempt, String cause);

        /** This machine cannot keep it. */
        void failed(IOException cause);
    }

    private static final int THREADS = 8;

    /** Tries while the link to the peer is up. An outage of that link, however long, counts for nothing. */
    private static final int MOST_TRIES = 12;

    private final JobId job;
    private final JobFolder folder;
    private final Supplier<Optional<Link>> link;
    private final Listener listener;
    private final Set<AttemptId> underWay = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS, Daemons.named("fetch"));

    Fetches(JobId job, JobFolder folder, Supplier<Optional<Link>> link, Listener listener) {
        this.job = job;
        this.folder = folder;
        this.link = link;
        this.listener = listener;
    }

    void start(Site site, Result result) {
        if (underWay.add(result.attempt())) {
            threads.execute(() -> {
                try {
                    Optional<String> problem = fetch(site, result);
                    underWay.remove(result.attempt());
                    problem.ifPresentOrElse(
                            cause -> listener.notStored(result.attempt(), cause), () -> listener.stored(site, result));
                } catch (IOException e) {
                    listener.failed(e);
                } catch (InterruptedException closing) {
                    // The job has ended.
                }
            });
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private Optional<String> fetch(Site site, Result result) throws IOException, InterruptedException {
        Path into = folder.blobsOf(result.attempt().serial());
        int tries = 0;
        for (long pause = 50; ; pause = Math.min(1000, 2 * pause)) {
            Optional<Link> current = link.get();
            try {
                if (current.isPresent()) {
                    Receiver.fetch(
                            result,
                            into,
                            blob -> current.get().open(BlobRequest.output(job, blob, site, result.attempt())));
                    return Optional.empty();
                }
            } catch (Receiver.RemoteException e) {
                if (++tries == MOST_TRIES) {
                    return Optional.of("its result could not be fetched: " + e.getMessage());
                }
            }
            Thread.sleep(pause);
        }
    }
}

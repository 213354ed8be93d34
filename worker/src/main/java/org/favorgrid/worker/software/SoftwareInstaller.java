package org.favorgrid.worker.software;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Software;
import org.favorgrid.store.CacheSpace;
import org.favorgrid.worker.software.layer.BadLayerException;
import org.favorgrid.worker.workspace.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * Installs a job's software once for all the slots that ask. The work runs on a thread of its own, so that a slot which is
 * killed while it waits takes nothing from the others.
 */
public final class SoftwareInstaller implements AutoCloseable {
    /** Work that no slot waits for goes on this long, since a slot whose attempt was withdrawn often gets another. */
    private static final long UNWANTED_SECONDS = 30;

    /** Layers are asked for in a job's name, so jobs share them only through the cache. */
    private record Key(JobId job, Blob description) {}

    private static final class Installation {
        final CompletableFuture<InstalledSoftware> result = new CompletableFuture<>();

        // Guarded by the installer.
        @Nullable
        Future<?> work;

        int users;

        /** Rises with each slot that asks, so that a timer can tell whether one has since it was set. */
        long asked;
    }

    private final SoftwareCache cache;
    private final ExecutorService threads = Executors.newCachedThreadPool(DaemonThreads.named("install"));
    private final Map<Key, Installation> current = new HashMap<>();

    private SoftwareInstaller(SoftwareCache cache) {
        this.cache = cache;
    }

    /** Keeps software in the same space as a worker's inputs. */
    public static SoftwareInstaller forWorker(CacheSpace space) {
        return new SoftwareInstaller(new WorkerSoftwareCache(space));
    }

    /** Keeps layers in a folder that a user's runs share, and builds trees in a scratch folder that the caller deletes. */
    public static SoftwareInstaller forUser(Path layers, Path scratch) {
        return new SoftwareInstaller(new UserSoftwareCache(layers, scratch));
    }

    /** Waits until the software that the blob describes is here. The caller closes it. */
    public InstalledSoftware install(JobId job, Blob description, Software software, LayerSource source)
            throws IOException {
        var key = new Key(job, description);
        Installation installation = join(key, software, source);
        var left = new AtomicBoolean();
        Runnable leave = () -> {
            if (!left.getAndSet(true)) {
                leave(key, installation);
            }
        };
        try {
            InstalledSoftware shared = BackgroundWork.await(installation.result);
            return new InstalledSoftware(software, shared.image(), shared.files(), leave);
        } catch (IOException e) {
            leave.run();
            throw e instanceof BadLayerException
                    ? new Workspace.DeclinedException("the job's software cannot be unpacked: " + e.getMessage())
                    : e;
        }
    }

    @Override
    public void close() {
        BackgroundWork.stop(threads);
        cache.retire();
    }

    private synchronized Installation join(Key key, Software software, LayerSource source) {
        Installation installation = current.get(key);
        if (installation == null || installation.result.isCompletedExceptionally()) {
            var fresh = new Installation();
            fresh.work = threads.submit(() -> run(key, fresh, software, source));
            current.put(key, fresh);
            installation = fresh;
        }
        installation.users++;
        installation.asked++;
        return installation;
    }

    private void run(Key key, Installation installation, Software software, LayerSource source) {
        try {
            InstalledSoftware installed = cache.install(key.job().owner(), software, source);
            synchronized (this) {
                installation.result.complete(installed);
                if (installation.users == 0) {
                    end(key, installation);
                }
            }
        } catch (IOException | RuntimeException | Error e) {
            installation.result.completeExceptionally(e);
        }
    }

    private synchronized void leave(Key key, Installation installation) {
        if (--installation.users > 0) {
            return;
        }
        if (installation.result.isDone()) {
            end(key, installation);
        } else {
            long asked = installation.asked;
            CompletableFuture.delayedExecutor(UNWANTED_SECONDS, TimeUnit.SECONDS, Runnable::run)
                    .execute(() -> abandon(key, installation, asked));
        }
    }

    private synchronized void abandon(Key key, Installation installation, long asked) {
        if (installation.asked == asked) {
            current.remove(key, installation);
            requireNonNull(installation.work).cancel(true);
        }
    }

    private void end(Key key, Installation installation) {
        current.remove(key, installation);
        if (!installation.result.isCompletedExceptionally()) {
            installation.result.join().close();
        }
    }
}

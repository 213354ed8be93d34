package org.favorgrid.worker.software;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Software;
import org.favorgrid.store.CacheSpace;
import org.favorgrid.store.TransferMeter;
import org.favorgrid.worker.software.layer.BadLayerException;
import org.favorgrid.worker.software.layer.DiskBudget;
import org.favorgrid.worker.software.layer.LayerFolder;
import org.favorgrid.worker.software.layer.MergedTree;
import org.favorgrid.worker.workspace.Workspace;

/** The layers of one image and set of packs, which stay in a cache until this is closed. It fetches those that are missing. */
final class HeldLayers implements AutoCloseable {
    private static final int THREADS = 6;

    private final CacheSpace space;
    private final String owner;
    private final LayerSource source;
    private final String remedy;
    private final Map<Blob, CacheSpace.Hold> holds = new LinkedHashMap<>();

    /** What this software is known to need of the cache so far. */
    private final AtomicLong needed = new AtomicLong();

    /** The remedy is told to a user whose software is too large for the cache. */
    HeldLayers(CacheSpace space, String owner, Software software, LayerSource source, String remedy)
            throws IOException {
        this.space = space;
        this.owner = owner;
        this.source = source;
        this.remedy = remedy;
        List<Blob> all = Stream.concat(software.image().stream(), software.packs().stream())
                .distinct()
                .toList();
        long packed = all.stream().mapToLong(Blob::size).sum();
        if (packed > space.capacity()) {
            throw tooLarge(packed);
        }
        // All are held before any is fetched, or a new one could push out one that is here.
        all.forEach(blob -> holds.put(blob, hold(blob)));
        holds.values().forEach(hold -> needed.addAndGet(hold.bytes()));
    }

    /** Says whether all of these are in the cache. Their files are not checked. */
    boolean hasAll(List<Blob> layers) {
        return layers.stream()
                .allMatch(blob ->
                        held(blob).isComplete() && Files.isDirectory(held(blob).path()));
    }

    /** Fetches those of the layers that are missing or damaged, and merges them all. */
    MergedTree merge(List<Blob> layers, boolean whiteouts) throws IOException {
        fetchAll(layers);
        return MergedTree.of(layers.stream().map(blob -> held(blob).path()).toList(), whiteouts);
    }

    /** Returns a budget that charges an entry of the cache which is being made for this software. */
    DiskBudget budget(CacheSpace.Hold entry) {
        return bytes -> {
            long total = needed.addAndGet(bytes);
            try {
                entry.reserve(bytes);
            } catch (CacheSpace.FullException full) {
                throw total > space.capacity()
                        ? tooLarge(total)
                        : new IOException("the job's software takes at least " + Texts.bytes(total)
                                + ", and running tasks use the rest of the cache of " + Texts.bytes(space.capacity())
                                + ". " + remedy);
            }
        };
    }

    /** Records their use on disk. */
    void touch(List<Blob> layers) throws IOException {
        for (Blob blob : layers) {
            held(blob).touch();
        }
    }

    @Override
    public void close() {
        holds.values().forEach(CacheSpace.Hold::close);
    }

    private void fetchAll(List<Blob> layers) throws IOException {
        ExecutorService threads = Executors.newFixedThreadPool(THREADS, DaemonThreads.named("unpack"));
        List<TransferMeter.Transfer> transfers = new ArrayList<>();
        try {
            var done = new ExecutorCompletionService<Boolean>(threads);
            // The largest go first, so that none is left to run alone at the end.
            for (Blob blob : layers.stream()
                    .distinct()
                    .sorted(Comparator.comparingLong(Blob::size).reversed())
                    .toList()) {
                TransferMeter.Transfer transfer =
                        source.meter().begin(held(blob).isComplete() ? 0 : blob.size());
                transfers.add(transfer);
                var unused = done.submit(() -> ensure(blob, transfer));
            }
            for (int left = transfers.size(); left > 0; left--) {
                BackgroundWork.await(done.take());
            }
        } catch (InterruptedException e) {
            throw new InterruptedIOException("stopped");
        } finally {
            BackgroundWork.stop(threads);
            transfers.forEach(TransferMeter.Transfer::close);
        }
    }

    private boolean ensure(Blob blob, TransferMeter.Transfer transfer) throws IOException {
        // A hold of its own, since a thread that is slow to stop may outlast the others.
        try (transfer;
                CacheSpace.Hold hold = hold(blob)) {
            long before = hold.bytes();
            return hold.ensure(LayerFolder::isIntact, folder -> {
                needed.addAndGet(-before);
                try (InputStream bytes = transfer.counting(source.blobs().open(blob))) {
                    unpack(new ArrivingLayer(bytes, blob), folder, budget(hold));
                }
            });
        }
    }

    private static void unpack(ArrivingLayer layer, Path folder, DiskBudget budget) throws IOException {
        try {
            LayerFolder.unpack(layer, folder, budget);
        } catch (BadLayerException e) {
            // The archive is to blame only if it is the one that was asked for.
            layer.finish();
            throw e;
        }
        layer.finish();
    }

    private CacheSpace.Hold hold(Blob blob) {
        return space.hold(owner, blob.digest() + ".layer");
    }

    private CacheSpace.Hold held(Blob blob) {
        return requireNonNull(holds.get(blob));
    }

    private Workspace.DeclinedException tooLarge(long bytes) {
        return new Workspace.DeclinedException("the job's software takes at least " + Texts.bytes(bytes)
                + ", and the cache holds " + Texts.bytes(space.capacity()) + ". " + remedy);
    }
}

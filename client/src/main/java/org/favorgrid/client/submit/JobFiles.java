package org.favorgrid.client.submit;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.input.ProxyInputStream;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.base.FavorException;
import org.favorgrid.client.submit.FileSelection.Found;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.software.files.ParallelWork;
import org.favorgrid.spool.job.HomeFiles;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.DigestCache;
import org.favorgrid.store.FileState;

/** The files that go to the lab with a job, with their digests. It reads only those that the user's cache of digests does not know. */
final class JobFiles {
    /** So many files, or bytes, are hashed before their digests are saved. */
    private static final int BATCH_FILES = 2000;

    private static final long BATCH_BYTES = 4L << 30;

    private final FileSelection selection;
    private final DigestCache cache;
    private final ByteProgress progress;
    private final NavigableMap<String, ManifestEntry> entries = new TreeMap<>();
    private final AtomicLong bytesRead = new AtomicLong();

    /**
     * @param fetched the outputs that have been fetched into the folder. One that is still the same is listed even if it is hidden or
     *     not named, since the lab would otherwise take it for deleted.
     */
    JobFiles(FileSelection selection, Collection<ManifestEntry> fetched, DigestCache cache, ByteProgress progress)
            throws IOException {
        this.selection = selection;
        this.cache = cache;
        this.progress = progress;
        Map<String, Found> found = new TreeMap<>(selection.sent);
        for (ManifestEntry output : fetched) {
            if (output.kind() != ManifestEntry.Kind.DELETED && !found.containsKey(output.path())) {
                Found there = selection.look(output.path());
                if (there.state().type() != FileState.Type.FILE
                        || (there.state().size() == output.blob().size() && Files.isReadable(there.place()))) {
                    found.put(output.path(), there);
                }
            }
        }
        Map<String, Blob> blobs = hash(found);
        for (ManifestEntry output : fetched) {
            Found there = found.get(output.path());
            if (there != null
                    && !selection.sent.containsKey(output.path())
                    && HomeFiles.isSameOutput(output, entry(output.path(), there, blobs))) {
                selection.addWithFolders(output.path(), there);
            }
        }
        for (var each : selection.sent.entrySet()) {
            entries.put(each.getKey(), entry(each.getKey(), each.getValue(), blobs));
        }
    }

    Collection<ManifestEntry> entries() {
        return entries.values();
    }

    /** Returns a file for each blob. */
    Map<Blob, Path> places() {
        Map<Blob, Path> places = new HashMap<>();
        for (ManifestEntry entry : entries.values()) {
            if (entry.kind() == ManifestEntry.Kind.FILE) {
                places.put(
                        entry.blob(),
                        requireNonNull(selection.sent.get(entry.path())).place());
            }
        }
        return places;
    }

    /** Folders are left out, since their times move with everything that is made in them. */
    void requireUnchanged() throws IOException {
        for (var each : selection.sent.entrySet()) {
            if (each.getValue().state().type() != FileState.Type.FOLDER) {
                requireUnchanged(each.getKey(), each.getValue());
            }
        }
    }

    private static void requireUnchanged(String path, Found file) throws IOException {
        if (!FileState.of(file.place()).isSameAs(file.state())) {
            throw new FavorException(
                    FileSelection.shown(path)
                            + " changed while it was being copied, so nothing was submitted. Submit again when nothing writes to it, or list it in .favorignore.");
        }
    }

    private Map<String, Blob> hash(Map<String, Found> found) throws IOException {
        Map<String, Blob> blobs = new HashMap<>();
        List<Map.Entry<String, Found>> unknown = new ArrayList<>();
        for (var each : found.entrySet()) {
            FileState state = each.getValue().state();
            if (state.type() == FileState.Type.FILE && state.size() > 0) {
                cache.find(each.getValue().place(), state)
                        .ifPresentOrElse(blob -> blobs.put(each.getKey(), blob), () -> unknown.add(each));
            }
        }
        long total = unknown.stream()
                .mapToLong(each -> each.getValue().state().size())
                .sum();
        for (int from = 0, to = 0; from < unknown.size(); from = to) {
            for (long bytes = 0; to < unknown.size() && to - from < BATCH_FILES && bytes < BATCH_BYTES; to++) {
                bytes += unknown.get(to).getValue().state().size();
            }
            List<DigestCache.Hashed> settled = Collections.synchronizedList(new ArrayList<>());
            ParallelWork.map(
                            unknown.subList(from, to),
                            each -> Map.entry(each.getKey(), read(each.getKey(), each.getValue(), total, settled)))
                    .forEach(hashed -> blobs.put(hashed.getKey(), hashed.getValue()));
            cache.remember(settled);
        }
        return blobs;
    }

    private Blob read(String path, Found file, long total, List<DigestCache.Hashed> settled) throws IOException {
        boolean isSettled = DigestCache.isSettled(file.state());
        Blob blob;
        try (InputStream in = new ProxyInputStream(Files.newInputStream(file.place(), NOFOLLOW_LINKS)) {
            @Override
            protected void afterRead(int bytes) {
                progress.report("Reading files", Math.min(total, bytesRead.addAndGet(Math.max(0, bytes))), total);
            }
        }) {
            blob = Blobs.hash(in, file.state().size());
        } catch (IOException e) {
            requireUnchanged(path, file);
            throw e;
        }
        requireUnchanged(path, file);
        if (isSettled) {
            settled.add(new DigestCache.Hashed(file.place(), file.state(), blob));
        }
        return blob;
    }

    private static ManifestEntry entry(String path, Found found, Map<String, Blob> blobs) throws IOException {
        FileState state = found.state();
        return switch (state.type()) {
            case FILE -> ManifestEntry.file(path, blobs.getOrDefault(path, Blob.EMPTY), state.mode(), state.modified());
            case FOLDER ->
                new ManifestEntry(path, ManifestEntry.Kind.FOLDER, Blob.EMPTY, state.mode(), state.modified(), "");
            case LINK ->
                new ManifestEntry(
                        path,
                        ManifestEntry.Kind.LINK,
                        Blob.EMPTY,
                        0,
                        state.modified(),
                        Files.readSymbolicLink(found.place()).toString());
            case MISSING, SPECIAL -> ManifestEntry.deleted(path);
        };
    }
}

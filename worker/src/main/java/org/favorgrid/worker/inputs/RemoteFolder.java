package org.favorgrid.worker.inputs;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalInt;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FolderQuery;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;
import org.favorgrid.store.JobFolderReader;

/**
 * Gives one attempt access to a job folder on another machine. The broker hashes a file when it is first opened, so
 * that the worker can tell whether its cache has that file.
 */
final class RemoteFolder implements JobFolderReader {
    private interface Wait<T> {
        T get() throws IOException;
    }

    private final InputDownloader downloader;
    private final RemoteFolderCache known;
    private final List<Bytes> inline;
    private final Map<Blob, Bytes> hashedInline = new HashMap<>();
    private final InputWaiter waiter;
    private final HeldInputs held;

    /** Is empty in a worker of another lab. */
    private final Optional<SharedInputs> shared;

    /** How many waits are under way, one within another. */
    private int waits;

    RemoteFolder(
            InputDownloader downloader,
            RemoteFolderCache known,
            List<Bytes> inline,
            InputWaiter waiter,
            HeldInputs held,
            Optional<SharedInputs> shared) {
        this.downloader = downloader;
        this.known = known;
        this.inline = inline;
        this.waiter = waiter;
        this.held = held;
        this.shared = shared;
    }

    /** Lets the cache drop what the attempt opened. Throws if a file that it read from a share has changed. */
    void release() throws IOException {
        held.release();
        if (shared.isPresent()) {
            shared.get().checkUnchanged();
        }
    }

    @Override
    public Optional<FileInfo> find(String path) throws IOException {
        if (!known.knows(path) && !path.isEmpty()) {
            listIfCheaper(JobPaths.parent(path));
        }
        if (known.knows(path)) {
            return known.find(path);
        }
        FolderQuery.Answer answer = ask(new FolderQuery.Find(path), path);
        Optional<FileInfo> found =
                answer.files().stream().filter(file -> file.path().equals(path)).findFirst();
        if (answer.complete()) {
            known.putListing(JobPaths.parent(path), answer.files());
        } else {
            known.put(path, found);
        }
        return found;
    }

    @Override
    public NavigableMap<String, FileInfo.Kind> list(String folder) throws IOException {
        Optional<NavigableMap<String, FileInfo.Kind>> listed = known.list(folder);
        return listed.isPresent()
                ? listed.get()
                : askNames(folder, Limits.LISTED_NAMES)
                        .orElseThrow(() -> new IOException(
                                "the folder " + folder + " holds more than the limit of 2,000,000 names"));
    }

    @Override
    public boolean isAtHand(FileInfo file) {
        return downloader.has(withKnownDigest(file)) || mayBeShared(file);
    }

    @Override
    public void fetch(List<FileInfo> files) throws IOException {
        List<String> unhashed = files.stream()
                .filter(file ->
                        file.size() > 0 && withKnownDigest(file).digest().isEmpty())
                .filter(file -> shared.isEmpty() || !shared.get().hasSameStamp(file))
                .map(FileInfo::path)
                .toList();
        int from = 0;
        for (int to = 1, chars = 0; to <= unhashed.size(); to++) {
            chars += unhashed.get(to - 1).length();
            if (to == unhashed.size() || to - from == FolderQuery.MAX_FILES || 3 * chars > FolderQuery.MAX_BYTES) {
                var query = new FolderQuery.Digests(unhashed.subList(from, to));
                waitFor(() -> downloader.ask(query, waiter.patienceMillis()))
                        .files()
                        .forEach(file -> known.put(file.path(), Optional.of(file)));
                from = to;
                chars = 0;
            }
        }
        List<FileInfo> small = files.stream()
                .map(this::withKnownDigest)
                .filter(file -> file.size() <= FolderQuery.SMALL_FILE_BYTES
                        && !file.digest().isEmpty()
                        && !isInline(file)
                        && !mayBeShared(file))
                .toList();
        waitFor(() -> {
            downloader.fetchSmall(small, waiter.patienceMillis());
            return small;
        });
    }

    @Override
    public FileChannel open(FileInfo wanted) throws IOException {
        FileInfo file = withKnownDigest(wanted);
        if (shared.isPresent() && shared.get().mayUse(file)) {
            Optional<FileChannel> inShare = waitFor(() -> shared.get().open(file, this::askDigest));
            if (inShare.isPresent()) {
                return inShare.get();
            }
        }
        if (downloader.has(file) || isInline(file)) {
            return openHashed(file);
        }
        long giveUp = EventLoop.now() + waiter.patienceMillis();
        while (true) {
            // A broker that has restarted gives a large file only once it has been asked for its digest again.
            FileInfo hashed =
                    file.isOfManifest() || (!file.digest().isEmpty() && file.size() <= FolderQuery.SMALL_FILE_BYTES)
                            ? file
                            : hash(file);
            long began = EventLoop.now();
            try {
                return waitFor(() -> openHashed(hashed));
            } catch (IOException e) {
                if (EventLoop.now() - began < InputDownloader.PATIENCE_MILLIS || EventLoop.now() >= giveUp) {
                    throw e;
                }
            }
        }
    }

    private void listIfCheaper(String folder) throws IOException {
        OptionalInt most = known.countQuestion(folder);
        try {
            if (most.isPresent()) {
                askNames(folder, most.getAsInt());
            }
        } catch (AccessDeniedException mayStillBeEntered) {
            // Its names are looked up one by one.
        }
    }

    /** Is empty if the folder has more than so many names. */
    private Optional<NavigableMap<String, FileInfo.Kind>> askNames(String folder, int most) throws IOException {
        List<FileInfo> all = new ArrayList<>();
        FolderQuery.Answer page;
        do {
            String last =
                    all.isEmpty() ? "" : JobPaths.name(all.get(all.size() - 1).path());
            page = ask(new FolderQuery.Names(folder, last, most), folder);
            all.addAll(page.files());
            if (all.size() > most || (page.files().isEmpty() && !page.complete())) {
                return Optional.empty();
            }
        } while (!page.complete());
        return Optional.of(known.putListing(folder, all));
    }

    private FileInfo hash(FileInfo file) throws IOException {
        return askDigest(file)
                .filter(same -> same.version() == file.version())
                .orElseThrow(() -> new ChangedException(file.path()));
    }

    private Optional<FileInfo> askDigest(FileInfo file) throws IOException {
        Optional<FileInfo> now = ask(new FolderQuery.Digests(List.of(file.path())), file.path()).files().stream()
                .findFirst();
        known.put(file.path(), now);
        return now;
    }

    private boolean mayBeShared(FileInfo file) {
        return shared.isPresent() && shared.get().mayHave(file);
    }

    private FileChannel openHashed(FileInfo file) throws IOException {
        return held.open(file.blob(), blob -> contentOf(file));
    }

    private byte[] small(FileInfo file) throws IOException {
        List<Bytes> contents = downloader
                .ask(new FolderQuery.Contents(List.of(file)), waiter.patienceMillis())
                .contents();
        if (contents.isEmpty()) {
            if (!file.isOfManifest()) {
                hash(file);
            }
            throw new ChangedException(file.path());
        }
        return contents.get(0).array();
    }

    private InputStream contentOf(FileInfo file) throws IOException {
        Bytes carried = inlineByBlob().get(file.blob());
        if (carried != null) {
            return new ByteArrayInputStream(carried.array());
        }
        return file.size() > FolderQuery.SMALL_FILE_BYTES
                ? downloader.stream(file.blob(), InputDownloader.PATIENCE_MILLIS)
                : new ByteArrayInputStream(small(file));
    }

    private boolean isInline(FileInfo file) {
        return file.isOfManifest() && !file.digest().isEmpty() && inlineByBlob().containsKey(file.blob());
    }

    /** Hashes the bytes that came with the attempt when they are first needed, and only then. */
    private Map<Blob, Bytes> inlineByBlob() {
        if (hashedInline.isEmpty()) {
            inline.forEach(bytes -> hashedInline.put(Blob.of(bytes.array()), bytes));
        }
        return hashedInline;
    }

    private FileInfo withKnownDigest(FileInfo file) {
        return file.isOfManifest()
                ? file
                : known.find(file.path())
                        .filter(same -> same.version() == file.version())
                        .orElse(file);
    }

    private FolderQuery.Answer ask(FolderQuery query, String about) throws IOException {
        FolderQuery.Answer answer = waitFor(() -> downloader.ask(query, waiter.patienceMillis()));
        if (answer.denied()) {
            throw new AccessDeniedException(about);
        }
        return answer;
    }

    private <T> T waitFor(Wait<T> wait) throws IOException {
        waits++;
        waiter.setWaiting(true);
        try {
            return wait.get();
        } finally {
            waiter.setWaiting(--waits > 0);
        }
    }
}

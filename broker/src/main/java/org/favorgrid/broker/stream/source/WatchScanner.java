package org.favorgrid.broker.stream.source;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.broker.journal.StreamTable;
import org.favorgrid.jobspec.pipeline.WatchPattern;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/**
 * Finds the watched files that are new, changed or gone since the journal last saw them. It follows the kernel's
 * events, and scans all files now and then.
 */
final class WatchScanner {
    /**
     * All files are scanned at intervals of at least this length, because other machines' writes to a shared folder
     * cause no event here.
     */
    private static final long RESCAN_MILLIS = 5000;

    /** The interval between two full scans is at least this many times the duration of one. */
    private static final int RESCAN_SHARE = 50;

    private final WatchPattern watch;
    private final StreamTable table;
    private final SettlingFiles candidates;
    private final Predicate<String> excluded;
    private final Consumer<String> notes;
    private final Optional<WatchService> events;
    private final Map<WatchKey, String> folders = new HashMap<>();
    private boolean warned;

    WatchScanner(
            WatchPattern watch,
            StreamTable table,
            SettlingFiles candidates,
            Predicate<String> excluded,
            Consumer<String> notes,
            Optional<WatchService> events) {
        this.watch = watch;
        this.table = table;
        this.candidates = candidates;
        this.excluded = excluded;
        this.notes = notes;
        this.events = events;
    }

    /** Follows the kernel's events until the thread is interrupted. */
    void follow(WatchService service) throws IOException, InterruptedException {
        long rescanAt = 0;
        while (true) {
            long now = EventLoop.now();
            if (now >= rescanAt || candidates.hasRoomForLeftOut()) {
                scanAll();
                rescanAt = now + Math.max(RESCAN_MILLIS, RESCAN_SHARE * (EventLoop.now() - now));
            }
            WatchKey key = service.poll(Math.min(RESCAN_MILLIS, rescanAt - EventLoop.now()), TimeUnit.MILLISECONDS);
            if (key != null && !follow(key)) {
                rescanAt = 0;
            }
        }
    }

    void scanAll() throws IOException {
        long now = EventLoop.now();
        candidates.lookingAgain();
        scan("", now);
        // If the root is missing, as with a shared folder that is briefly unavailable, its files are not reported as
        // gone.
        if (watch.look(watch.root()).exists()) {
            for (List<String> page = table.seenAfter("");
                    !page.isEmpty();
                    page = table.seenAfter(page.get(page.size() - 1))) {
                for (String path : page) {
                    if (!watch.look(path).exists()) {
                        candidates.notice(path, FileState.MISSING, now);
                    }
                }
            }
        }
    }

    /** Handles one folder's events, and returns false if some were lost. */
    private boolean follow(WatchKey key) throws IOException {
        String folder = folders.getOrDefault(key, "");
        Set<String> changed = new LinkedHashSet<>();
        boolean whole = true;
        for (WatchEvent<?> event : key.pollEvents()) {
            if (event.context() instanceof Path name) {
                changed.add(JobPaths.child(folder, FileNames.of(watch.folder.resolve(name))));
            } else {
                whole = false;
            }
        }
        if (!key.reset()) {
            folders.remove(key);
        }
        for (String path : changed) {
            consider(path, EventLoop.now());
        }
        return whole;
    }

    private void scan(String folder, long now) throws IOException {
        Path real = FileNames.resolve(watch.folder, folder);
        try {
            // The folder is registered before it is listed, so that a file made in between is not missed.
            if (events.isPresent()) {
                folders.put(real.register(events.get(), ENTRY_CREATE, ENTRY_MODIFY, ENTRY_DELETE), folder);
            }
        } catch (IOException e) {
            warnOnce(e, "so new files there are found only every few seconds");
        }
        try (DirectoryStream<Path> children = Files.newDirectoryStream(real)) {
            for (Path child : children) {
                consider(JobPaths.child(folder, FileNames.of(child)), now);
            }
        } catch (FileSystemException e) {
            warnOnce(e, "so no file is taken from there");
        } catch (DirectoryIteratorException e) {
            warnOnce(requireNonNull(e.getCause()), "so no file is taken from there");
        }
    }

    private void consider(String path, long now) throws IOException {
        boolean matches = watch.matches(path);
        boolean mayHold = watch.mayHold(path);
        if ((!matches && !mayHold) || excluded.test(path)) {
            return;
        }
        FileState state = watch.look(path);
        if (state.type() == FileState.Type.FOLDER) {
            if (mayHold
                    && (watch.followsLinkAt(path) || !Files.isSymbolicLink(FileNames.resolve(watch.folder, path)))) {
                scan(path, now);
            }
        } else if (matches
                && (state.type() == FileState.Type.FILE || !state.exists())
                && !table.seen(path)
                        .map(seen -> seen.stamp().equals(state.stamp()))
                        .orElse(!state.exists())) {
            candidates.notice(path, state, now);
        }
    }

    private void warnOnce(IOException e, String consequence) {
        if (!(e instanceof NoSuchFileException) && !warned) {
            warned = true;
            notes.accept("cannot watch " + FileTrees.describe(e) + ", " + consequence);
        }
    }
}

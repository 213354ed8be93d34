package org.favorgrid.worker.workspace.copy;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.FileTrees;

/**
 * Passes files between the work folder, which an engine cannot reach, and the copy that it sees. A program can wake itself from
 * a stop, and put a link in a folder's place at any moment. So no path within the copy is ever followed: each step is one name
 * in a folder that is already open. Inputs go in as hard links, outputs come out by renaming, and no folder comes out.
 */
final class EngineFileExchange {
    private final Path seen;
    private final Path heldRoot;
    private final Path transit;
    private final FolderCopy work;

    /** What the engine made as it started, with a stamp of each. It stays in the copy, and is no output until it changes. */
    private final Map<String, String> spared = new HashMap<>();

    /** The transit path is free for a file on its way in. */
    EngineFileExchange(Path seen, Path heldRoot, Path transit, FolderCopy work) {
        this.seen = seen;
        this.heldRoot = heldRoot;
        this.transit = transit;
        this.work = work;
    }

    /** Makes the copy hold what the work folder does, and nothing of an earlier task. */
    void lend() throws IOException {
        try (EngineFolderHandle top = EngineFolderHandle.top(seen, heldRoot)) {
            lend(top, true);
        }
    }

    /** Makes the work folder hold what the copy does. */
    void takeBack() throws IOException {
        try (EngineFolderHandle top = EngineFolderHandle.top(seen, heldRoot)) {
            takeBack(top);
        }
    }

    void spareWhatIsThere() throws IOException {
        try (EngineFolderHandle top = EngineFolderHandle.top(seen, heldRoot)) {
            spare(top);
        }
    }

    private void lend(EngineFolderHandle place, boolean isHeld) throws IOException {
        Set<Path> missing = isHeld ? heldNames(place) : new HashSet<>();
        for (Path child : place.names()) {
            PosixFileAttributes state = place.state(child);
            Optional<PosixFileAttributes> held =
                    missing.contains(child) ? Optional.of(heldState(place, child)) : Optional.empty();
            boolean stays = held.map(wanted -> isSame(wanted, state)).orElse(spared.containsKey(place.nameOf(child)));
            if (state.isDirectory()) {
                lendFolder(place, child, held.filter(any -> stays), stays);
            } else if (!stays) {
                place.copy().deleteFile(child);
            }
            if (stays) {
                missing.remove(child);
            } else {
                spared.remove(place.nameOf(child));
            }
        }
        for (Path child : missing) {
            PosixFileAttributes held = heldState(place, child);
            Path fresh = held.isDirectory()
                    ? Files.createDirectory(transit)
                    : Files.createLink(transit, place.held().resolve(child));
            place.copy().move(fresh, place.copy(), child);
            if (held.isDirectory()) {
                lendFolder(place, child, Optional.of(held), true);
            } else {
                work.noteLinked(place.nameOf(child));
            }
        }
    }

    private void lendFolder(EngineFolderHandle parent, Path child, Optional<PosixFileAttributes> held, boolean stays)
            throws IOException {
        try (EngineFolderHandle inner = parent.enter(child)) {
            if (!stays) {
                spared.keySet().removeIf(name -> JobPaths.isWithin(name, inner.name()));
            }
            lend(inner, held.isPresent());
            if (held.isPresent()) {
                inner.view().setPermissions(held.get().permissions());
            }
        }
        if (!stays) {
            parent.copy().deleteDirectory(child);
        }
    }

    private void takeBack(EngineFolderHandle place) throws IOException {
        Set<Path> gone = heldNames(place);
        for (Path child : place.names()) {
            PosixFileAttributes state = place.state(child);
            Path held = place.held().resolve(child);
            boolean wasHeld = gone.remove(child);
            boolean same = wasHeld && isSame(heldState(place, child), state);
            boolean isSpared = !wasHeld && stamp(state).equals(spared.get(place.nameOf(child)));
            if (wasHeld && !same) {
                FileTrees.delete(held);
            }
            if (!wasHeld && !isSpared) {
                spared.remove(place.nameOf(child));
            }
            if (state.isDirectory()) {
                Files.createDirectories(held);
                try (EngineFolderHandle inner = place.enter(child)) {
                    takeBack(inner);
                }
                if (isSpared && FileTrees.children(held).isEmpty()) {
                    Files.delete(held);
                } else {
                    Files.setPosixFilePermissions(held, state.permissions());
                }
            } else if (!same && !isSpared) {
                place.copy().move(child, place.copy(), held);
                if (Files.isDirectory(held, NOFOLLOW_LINKS)) {
                    throw EngineFolderHandle.meddled();
                }
            }
        }
        for (Path child : gone) {
            FileTrees.delete(place.held().resolve(child));
        }
    }

    private void spare(EngineFolderHandle place) throws IOException {
        for (Path child : place.names()) {
            PosixFileAttributes state = place.state(child);
            if (!Files.exists(place.held().resolve(child), NOFOLLOW_LINKS)) {
                spared.put(place.nameOf(child), stamp(state));
            }
            if (state.isDirectory()) {
                try (EngineFolderHandle inner = place.enter(child)) {
                    spare(inner);
                }
            }
        }
    }

    private static Set<Path> heldNames(EngineFolderHandle place) throws IOException {
        return FileTrees.children(place.held()).stream()
                .map(Path::getFileName)
                .collect(Collectors.toCollection(HashSet::new));
    }

    private static PosixFileAttributes heldState(EngineFolderHandle place, Path child) throws IOException {
        return Files.readAttributes(place.held().resolve(child), PosixFileAttributes.class, NOFOLLOW_LINKS);
    }

    private static boolean isSame(PosixFileAttributes held, PosixFileAttributes copy) {
        return held.isDirectory() ? copy.isDirectory() : held.fileKey().equals(copy.fileKey());
    }

    private static String stamp(PosixFileAttributes state) {
        return state.fileKey() + (state.isRegularFile() ? " " + state.size() + " " + state.lastModifiedTime() : "");
    }
}

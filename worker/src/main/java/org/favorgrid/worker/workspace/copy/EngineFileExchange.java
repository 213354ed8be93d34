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
 * Passes files between the worker's copy of the job folder, which an engine cannot reach, and the copy that the engine
 * sees. An engine can wake itself when suspended, and replace a folder with a link at any moment. So no path in its
 * copy is ever followed: each step is one name in a folder that is already open. Inputs go in as hard links, outputs
 * come out by renaming, and no folder comes out.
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

    /** Makes the engine's copy hold what the worker's does, and nothing of an earlier task. */
    void lend() throws IOException {
        try (EngineFolderHandle top = EngineFolderHandle.top(seen, heldRoot)) {
            lend(top, true);
        }
    }

    /** Makes the worker's copy hold what the engine's does. */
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

    private void lend(EngineFolderHandle folder, boolean isHeld) throws IOException {
        Set<Path> missing = isHeld ? heldNames(folder) : new HashSet<>();
        for (Path child : folder.names()) {
            PosixFileAttributes state = folder.state(child);
            Optional<PosixFileAttributes> held =
                    missing.contains(child) ? Optional.of(heldState(folder, child)) : Optional.empty();
            boolean stays = held.map(wanted -> isSame(wanted, state)).orElse(spared.containsKey(folder.nameOf(child)));
            if (state.isDirectory()) {
                lendFolder(folder, child, held.filter(any -> stays), stays);
            } else if (!stays) {
                folder.copy().deleteFile(child);
            }
            if (stays) {
                missing.remove(child);
            } else {
                spared.remove(folder.nameOf(child));
            }
        }
        for (Path child : missing) {
            PosixFileAttributes held = heldState(folder, child);
            Path fresh = held.isDirectory()
                    ? Files.createDirectory(transit)
                    : Files.createLink(transit, folder.held().resolve(child));
            folder.copy().move(fresh, folder.copy(), child);
            if (held.isDirectory()) {
                lendFolder(folder, child, Optional.of(held), true);
            } else {
                work.noteLinked(folder.nameOf(child));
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

    private void takeBack(EngineFolderHandle folder) throws IOException {
        Set<Path> gone = heldNames(folder);
        for (Path child : folder.names()) {
            PosixFileAttributes state = folder.state(child);
            Path held = folder.held().resolve(child);
            boolean wasHeld = gone.remove(child);
            boolean same = wasHeld && isSame(heldState(folder, child), state);
            boolean isSpared = !wasHeld && stamp(state).equals(spared.get(folder.nameOf(child)));
            if (wasHeld && !same) {
                FileTrees.delete(held);
            }
            if (!wasHeld && !isSpared) {
                spared.remove(folder.nameOf(child));
            }
            if (state.isDirectory()) {
                Files.createDirectories(held);
                try (EngineFolderHandle inner = folder.enter(child)) {
                    takeBack(inner);
                }
                if (isSpared && FileTrees.children(held).isEmpty()) {
                    Files.delete(held);
                } else {
                    Files.setPosixFilePermissions(held, state.permissions());
                }
            } else if (!same && !isSpared) {
                folder.copy().move(child, folder.copy(), held);
                if (Files.isDirectory(held, NOFOLLOW_LINKS)) {
                    throw EngineFolderHandle.changedBetweenTasks();
                }
            }
        }
        for (Path child : gone) {
            FileTrees.delete(folder.held().resolve(child));
        }
    }

    private void spare(EngineFolderHandle folder) throws IOException {
        for (Path child : folder.names()) {
            PosixFileAttributes state = folder.state(child);
            if (!Files.exists(folder.held().resolve(child), NOFOLLOW_LINKS)) {
                spared.put(folder.nameOf(child), stamp(state));
            }
            if (state.isDirectory()) {
                try (EngineFolderHandle inner = folder.enter(child)) {
                    spare(inner);
                }
            }
        }
    }

    private static Set<Path> heldNames(EngineFolderHandle folder) throws IOException {
        return FileTrees.children(folder.held()).stream()
                .map(Path::getFileName)
                .collect(Collectors.toCollection(HashSet::new));
    }

    private static PosixFileAttributes heldState(EngineFolderHandle folder, Path child) throws IOException {
        return Files.readAttributes(folder.held().resolve(child), PosixFileAttributes.class, NOFOLLOW_LINKS);
    }

    private static boolean isSame(PosixFileAttributes held, PosixFileAttributes copy) {
        return held.isDirectory() ? copy.isDirectory() : held.fileKey().equals(copy.fileKey());
    }

    private static String stamp(PosixFileAttributes state) {
        return state.fileKey() + (state.isRegularFile() ? " " + state.size() + " " + state.lastModifiedTime() : "");
    }
}

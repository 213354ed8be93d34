package org.favorgrid.broker.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.OutsidePathTable;
import org.favorgrid.broker.storage.FolderStorage;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;

/** Writes files below one folder and nowhere else, but for the outputs that the job names beyond the job folder. It follows no link that the user has not named, and a file appears whole or not at all. */
public final class ConfinedFolder {
    /** Makes a new file at the path given. */
    public interface Maker {
        void make(Path file) throws IOException;
    }

    private final Path root;
    private final String temporaryName;

    /** Present for the job folder. Any other keeps outside paths in a subfolder. */
    private final Optional<OutsidePathTable> outside;

    private final Function<String, Path> places;

    public ConfinedFolder(Path root, JobStateDirectory job) {
        this(root, job, Optional.empty(), path -> FileNames.resolve(root, JobPaths.forKeeping(path)));
    }

    private ConfinedFolder(
            Path root, JobStateDirectory job, Optional<OutsidePathTable> outside, Function<String, Path> places) {
        this.places = places;
        this.root = root;
        this.temporaryName = job.temporaryName();
        this.outside = outside;
    }

    static ConfinedFolder ofJobFolder(FolderStorage folder, Journal journal) {
        return new ConfinedFolder(folder.root(), journal.folder(), Optional.of(journal.outside()), folder::locate);
    }

    /** Returns the trash folder of the current run. */
    static ConfinedFolder trashOf(Journal journal) {
        return new ConfinedFolder(
                journal.folder().trashOf(journal.header().orElseThrow().run()), journal.folder());
    }

    /** Creates the folders above the path, makes sure that none of them is a link, and returns the full path. */
    public Path prepare(String path) throws IOException {
        String parent = JobPaths.parent(path);
        if (parent.isEmpty()) {
            if (!Files.isDirectory(root)) {
                Files.createDirectories(root);
            }
        } else {
            Path folder = prepare(parent);
            if (!Files.isDirectory(folder, NOFOLLOW_LINKS)
                    && !(Files.isDirectory(folder)
                            && outside.filter(named -> named.has(parent)).isPresent())) {
                makeFolder(folder);
            }
        }
        return places.apply(path);
    }

    /** Makes a folder, which another job in the same place may just have done. A link to one does not count. */
    static void makeFolder(Path folder) throws IOException {
        try {
            Files.createDirectory(folder);
        } catch (FileAlreadyExistsException taken) {
            if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
                throw taken;
            }
        }
    }

    /** Renames a staged folder. If another job has just made a folder in its place, this deletes it instead, and returns false. */
    static boolean moveUnlessMade(Path staged, Path place) throws IOException {
        try {
            Files.move(staged, place);
            return true;
        } catch (FileSystemException taken) {
            FileTrees.delete(staged);
            if (!Files.isDirectory(place, NOFOLLOW_LINKS)) {
                throw taken;
            }
            return false;
        }
    }

    /** Makes a file or folder under a temporary hidden name beside its destination, and returns the temporary path. */
    public Path stage(Path place, Maker maker) throws IOException {
        Path temporary = place.resolveSibling(temporaryName);
        FileTrees.delete(temporary);
        try {
            maker.make(temporary);
        } catch (IOException e) {
            FileTrees.delete(temporary);
            throw e;
        }
        return temporary;
    }

    /**
     * Moves a file from elsewhere into this folder, and returns its new path. If the given path is taken, another one
     * is used.
     */
    public Path adopt(String path, Path file) throws IOException {
        Path place;
        try {
            place = prepare(path);
        } catch (FileAlreadyExistsException aFileIsWhereAFolderWas) {
            place = prepare(Blob.of(path.getBytes(UTF_8)).digest());
        }
        for (int copy = 2; Files.exists(place, NOFOLLOW_LINKS); copy++) {
            place = prepare("copy-" + copy + "/" + JobPaths.forKeeping(path));
        }
        return Files.move(file, place);
    }

    /**
     * Writes an entry straight to its destination, without a temporary name. That is safe only in a folder that nobody
     * is reading.
     */
    void put(ManifestEntry entry, Blobs.Source blobs) throws IOException {
        if (entry.kind() == ManifestEntry.Kind.FILE || entry.kind() == ManifestEntry.Kind.APPENDED) {
            Path file = prepare(entry.path());
            Files.deleteIfExists(file);
            Blobs.save(blobs, entry.blob(), file);
            FileTrees.setModeAndTime(file, (entry.mode() & 0755) | 0400, entry.modified());
        }
    }
}

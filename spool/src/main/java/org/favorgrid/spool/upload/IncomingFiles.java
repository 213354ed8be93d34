package org.favorgrid.spool.upload;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.protocol.Blob;
import org.favorgrid.spool.job.FileList;
import org.favorgrid.spool.job.HomeFiles;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.spool.upload.SubmitMessages.Lack;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/** The blobs that have arrived for a job's next submission. One gets its name only once it is whole and matches its digest. For one thread. */
final class IncomingFiles {
    private static final String PARTIAL = ".part";

    /** Other jobs' lists are searched only until they outweigh the files that are sought by this much. Sending is then quicker. */
    private static final long FREE_SEARCH_BYTES = 1 << 20;

    private final SpooledJob job;
    private final Path folder;

    IncomingFiles(SpooledJob job) {
        this.job = job;
        folder = job.incoming().resolve("blobs");
    }

    /** The {@link FileList} of the latest offer. */
    Path list() {
        return job.incoming().resolve("list");
    }

    Path file(Blob blob) {
        return folder.resolve(blob.digest() + "-" + blob.size());
    }

    boolean has(Blob blob) {
        return Files.exists(file(blob));
    }

    /** Returns how many of a blob's bytes are here. */
    long length(Blob blob) {
        return has(blob)
                ? blob.size()
                : Math.min(blob.size(), partial(blob).toFile().length());
    }

    /**
     * Deletes all but these blobs.
     *
     * @param recheck read the whole ones again, since the machine may have gone down before they reached its disk
     */
    void keepOnly(Set<Blob> blobs, boolean recheck) throws IOException {
        for (Path file : FileTrees.children(FileTrees.createPrivate(folder))) {
            String[] name = FileNames.of(file).split("[-.]", -1);
            var blob = new Blob(name[0], Long.parseLong(name[1]));
            if (!blobs.contains(blob)
                    || (recheck && file.equals(file(blob)) && !Blobs.hash(file).equals(blob))) {
                Files.delete(file);
            }
        }
    }

    /** Returns false if the piece does not follow what is here, or completes a blob that is wrong, which is then dropped. */
    boolean add(FilePacks.Piece piece) throws IOException {
        Blob blob = piece.at().blob();
        Path partial = partial(blob);
        if (piece.at().offset() != partial.toFile().length()) {
            return false;
        }
        Files.write(partial, piece.bytes().array(), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        if (piece.at().offset() + piece.bytes().array().length < blob.size()) {
            return true;
        }
        if (!blob.equals(piece.at().offset() == 0 ? Blob.of(piece.bytes().array()) : Blobs.hash(partial))) {
            Files.delete(partial);
            return false;
        }
        Files.move(partial, file(blob), StandardCopyOption.ATOMIC_MOVE);
        return true;
    }

    /**
     * Takes as many of the blobs as it can from these jobs, which must be the same user's, and returns what is still lacking. Packs
     * and layers never change, and are shared. Other files are copied.
     */
    List<Lack> fillFrom(List<SpooledJob> jobs, Set<Blob> files, Set<Blob> software, Blob submission)
            throws IOException {
        Set<Blob> lackingFiles = lacking(files);
        Set<Blob> lackingSoftware = lacking(software);
        long allowance =
                FREE_SEARCH_BYTES + lackingFiles.stream().mapToLong(Blob::size).sum();
        for (SpooledJob other : jobs) {
            lackingSoftware.removeIf(blob -> share(other.software().resolve(blob.digest()), blob));
            for (Path list : List.of(HomeFiles.submittedList(other), HomeFiles.fetchedList(other))) {
                long size = list.toFile().length();
                if (!lackingFiles.isEmpty() && size <= allowance) {
                    allowance -= size;
                    copyListed(other, list, lackingFiles);
                }
            }
        }
        return Stream.of(Set.of(submission), lackingFiles, lackingSoftware)
                .flatMap(Set::stream)
                .distinct()
                .filter(blob -> !has(blob))
                .map(blob -> new Lack(blob, length(blob)))
                .toList();
    }

    private Set<Blob> lacking(Set<Blob> blobs) {
        return blobs.stream().filter(blob -> !has(blob)).collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private boolean share(Path pack, Blob blob) {
        try {
            if (FileState.of(pack).size() != blob.size()) {
                return false;
            }
            Files.createLink(file(blob), pack);
            Files.deleteIfExists(partial(blob));
            return true;
        } catch (IOException goneOrNoHardLinks) {
            return copy(pack, blob);
        }
    }

    private void copyListed(SpooledJob other, Path list, Set<Blob> lacking) {
        try {
            FileList.forEach(list, entry -> {
                if (lacking.contains(entry.blob())
                        && copy(FileNames.resolve(other.folder(), entry.path()), entry.blob())) {
                    lacking.remove(entry.blob());
                }
            });
        } catch (IOException deletedMeanwhile) {
            // The user sends what was not found.
        }
    }

    /** The other job is not locked, and may have changed the file. The digest tells. */
    private boolean copy(Path source, Blob blob) {
        try {
            FileState state = FileState.of(source);
            if (state.type() != FileState.Type.FILE || state.size() < blob.size()) {
                return false;
            }
            Files.deleteIfExists(partial(blob));
            // What a job has only appended to still begins with what was submitted.
            Blobs.save(
                    any -> Blobs.first(blob.size(), Files.newInputStream(source, NOFOLLOW_LINKS)), blob, partial(blob));
            Files.move(partial(blob), file(blob), StandardCopyOption.ATOMIC_MOVE);
            return true;
        } catch (IOException changed) {
            return false;
        }
    }

    private Path partial(Blob blob) {
        return Path.of(file(blob) + PARTIAL);
    }
}

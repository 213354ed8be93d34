package org.favorgrid.client.fetch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Glob;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.client.backend.JobRequestFactory;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.UserEnvironment;

/** The folder to which a fetch brings results, and the places beyond it at which they may land. */
public final class FetchDestination {
    /** A path below a folder that the user has named. No link between the two is followed. */
    record Place(Path root, String path) {
        Path file() {
            return FileNames.resolve(root, path);
        }

        /** Whether a file or a link is where one of the folders above it should be. */
        boolean isBlocked() throws IOException {
            for (String above = JobPaths.parent(path); !above.isEmpty(); above = JobPaths.parent(above)) {
                FileState state = FileState.of(FileNames.resolve(root, above));
                if (state.exists() && state.type() != FileState.Type.FOLDER) {
                    return true;
                }
            }
            return false;
        }
    }

    private final Path root;
    private final Path ownState;
    private final boolean isChosen;
    private final String name;

    /** When this machine submitted the job from this folder, in nanoseconds since 1970, or zero. */
    private final long submitted;

    /** The patterns of -o beyond the job folder, by the deepest path that holds all their matches. */
    private final Map<String, List<String>> outside = new HashMap<>();

    private FetchDestination(Path folder, SubmittedHere here, boolean isChosen, List<String> patterns)
            throws IOException {
        root = folder.toRealPath();
        ownState = here.home().root();
        this.isChosen = isChosen;
        submitted = here.note()
                .filter(note -> note.folder().equals(root.toString()))
                .map(note -> TimeUnit.MILLISECONDS.toNanos(note.time()))
                .orElse(0L);
        // Machines that share a folder may have it at different paths, and those that do not may have the same path.
        name = Blob.of((FileState.of(root).inode() + "/" + root.getFileName()).getBytes(UTF_8))
                .digest()
                .substring(0, 16);
        patterns.forEach(
                pattern -> outside.computeIfAbsent(OutsidePaths.folderOf(pattern + "/*"), key -> new ArrayList<>())
                        .add(pattern));
    }

    /** Returns the folder that the user has chosen, which is made if need be, or else the one that was submitted. */
    public static FetchDestination of(SubmittedHere here, JobStatus job, Optional<Path> chosen) throws IOException {
        if (chosen.isPresent()) {
            if (Files.exists(chosen.get()) && !Files.isDirectory(chosen.get())) {
                throw new FavorException(
                        chosen.get() + " is not a folder. Give --to a folder, or a name for a new one.");
            }
            return new FetchDestination(
                    Files.isDirectory(chosen.get()) ? chosen.get() : Files.createDirectories(chosen.get()),
                    here,
                    true,
                    List.of());
        }
        Optional<SubmittedHere.Note> note = here.note();
        String folder = note.map(SubmittedHere.Note::folder).orElse(job.folder());
        String remedy = " Say where the results should go with --to DIR.";
        if (!JobPaths.isAbsolute(folder) || !Files.isDirectory(Path.of(folder))) {
            throw new FavorException(
                    "job %s was submitted from %s, which this machine does not have.".formatted(job.name(), folder)
                            + remedy);
        }
        Path real = Path.of(folder).toRealPath();
        Path usersHome = JobRequestFactory.usersHome(UserEnvironment.get());
        // A lab that named such a folder could leave start-up files and keys there.
        if (note.isEmpty()
                && (usersHome.startsWith(real)
                        || (real.startsWith(usersHome)
                                && JobPaths.isHidden(usersHome.relativize(real).toString())))) {
            throw new FavorException("another machine submitted job %s from %s, which holds your settings on this one."
                            .formatted(job.name(), folder)
                    + remedy);
        }
        return new FetchDestination(real, here, false, here.outsideOutputs());
    }

    public Path root() {
        return root;
    }

    /** Returns how receipts know the folder. */
    public String name() {
        return name;
    }

    /** Whether it is the folder that the job's next submission would be made from. */
    public boolean isFolderOf(JobStatus job) {
        return !isChosen || root.toString().equals(job.folder());
    }

    /** Whether this machine knows a file to be as it was when the job was submitted. */
    boolean isUnchangedSinceSubmitted(FileState file) {
        return file.changed() < submitted;
    }

    /** Returns where a path of the job lands, unless it may not. */
    Optional<Place> place(String path) {
        Optional<Place> place = isChosen || !JobPaths.isOutside(path)
                ? Optional.of(new Place(root, JobPaths.forKeeping(path)))
                : named(path);
        return place.filter(found -> !found.file().startsWith(ownState) || root.startsWith(ownState));
    }

    private Optional<Place> named(String path) {
        for (String at = path; !at.isEmpty(); at = JobPaths.parent(at)) {
            if (Glob.anyCovers(outside.getOrDefault(at, List.of()), path)) {
                String folder = at.equals(path) ? JobPaths.parent(at) : at;
                return Optional.of(new Place(FileNames.locate(root, folder), JobPaths.below(path, folder)));
            }
        }
        return Optional.empty();
    }
}

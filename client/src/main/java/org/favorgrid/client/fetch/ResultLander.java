package org.favorgrid.client.fetch;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.output.ConfinedFolder;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.spool.results.JobResult;
import org.favorgrid.spool.results.ResultSource;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/** Looks at the user's folder, and changes it as {@link LandingRules} say. Each file appears whole, and what it replaces goes to the trash. */
final class ResultLander {
    /**
     * What is at a result's path.
     *
     * @param content as {@link LandingRules#decide} takes it
     */
    record Look(FileState.Type type, String stamp, String content) {
        static final Look MISSING = new Look(FileState.Type.MISSING, "", LandingRules.NOTHING);
    }

    private static final String UNKNOWN = "unknown";

    /** The folder among the files kept aside that holds the results which did not land. */
    private static final String REFUSED = "not-landed";

    private final FetchDestination destination;
    private final JobStateDirectory state;

    /** Gives the temporary name, which must differ between machines that share the folder. */
    private final JobStateDirectory naming;

    private final ConfinedFolder trash;
    private final ConfinedFolder aside;
    private final ResultAppender appender;
    private final FetchReport report;
    private final Set<Path> unflushed = new LinkedHashSet<>();

    ResultLander(ResultSource source, FetchDestination destination, JobStateDirectory state) throws IOException {
        this.destination = destination;
        this.state = state;
        naming = JobStateDirectory.of(
                state.root(),
                state.root(),
                Long.toString(FileState.of(state.root()).inode()));
        int fetch = 1;
        while (Files.exists(state.trash().resolve("fetch-" + fetch))) {
            fetch++;
        }
        Path trashFolder = state.trash().resolve("fetch-" + fetch);
        trash = new ConfinedFolder(trashFolder, naming);
        aside = new ConfinedFolder(state.aside(), naming);
        appender = new ResultAppender(source, destination.name());
        report = new FetchReport(destination.root(), trashFolder, state.aside());
    }

    FetchReport report() {
        return report;
    }

    /** Looks at a result's path. A file is read only if an earlier look does not hold, and its bytes could matter. */
    Look look(JobResult result, Look earlier) throws IOException {
        Optional<FetchDestination.Place> place = destination.place(result.path());
        try {
            if (place.isEmpty() || place.get().isBlocked()) {
                return Look.MISSING;
            }
            Path file = place.get().file();
            FileState now = FileState.of(file);
            if (now.stamp().equals(earlier.stamp())) {
                return earlier;
            }
            ManifestEntry entry = result.entry();
            String content;
            if (now.type() == FileState.Type.FILE
                    && now.size() == entry.blob().size()
                    && now.modified() == entry.modified()
                    && result.latest(destination.name())
                            .filter(last -> last.done() && last.content().equals(entry.content()))
                            .isPresent()) {
                // It has the time that a fetch gave it. Believing that can at worst leave a file alone.
                content = entry.content();
            } else if (now.type() == FileState.Type.SPECIAL
                    || (now.type() == FileState.Type.FILE && !LandingRules.couldBeKnown(result, now.size()))) {
                content = UNKNOWN;
            } else {
                content = now.toEntry(result.path(), file).content();
            }
            if (result.named()
                    && !result.appended()
                    && entry.kind() == ManifestEntry.Kind.FILE
                    && now.type() == FileState.Type.FILE
                    && !content.equals(entry.content())
                    && !JobPaths.isHidden(result.path())
                    && destination.isUnchangedSinceSubmitted(now)) {
                // An old output that was not sent, which a run at home would have replaced too.
                content = result.submitted().content();
            }
            return new Look(now.type(), now.stamp(), content);
        } catch (AccessDeniedException e) {
            return new Look(FileState.Type.SPECIAL, "", UNKNOWN);
        }
    }

    LandingRules.Action decide(JobResult result, Look look) {
        if (destination.place(result.path()).isPresent()) {
            return LandingRules.decide(result, destination.name(), look.type(), look.content());
        }
        // The lab also lists the folders on the way to outputs.
        return result.takenBack() || result.entry().kind() == ManifestEntry.Kind.FOLDER
                ? LandingRules.Action.NONE
                : LandingRules.Action.REFUSE;
    }

    /** Whether a refused result is among the files kept aside already. */
    boolean hasRefused(JobResult result) throws IOException {
        return hasAside(result.entry().at(refusedPath(result)));
    }

    boolean hasAside(ManifestEntry entry) throws IOException {
        FileState kept = FileState.of(FileNames.resolve(state.aside(), entry.path()));
        return kept.exists() && kept.size() == entry.blob().size() && kept.modified() == entry.modified();
    }

    /** Saves a file that the lab has kept aside. */
    void keepAside(ManifestEntry entry, Blobs.Source bytes) throws IOException {
        Path place = aside.prepare(entry.path());
        Files.move(aside.stage(place, file -> make(entry, bytes, file)), place, StandardCopyOption.ATOMIC_MOVE);
        changed(place, entry);
        report.keptAside++;
    }

    /** Takes the mode of a file whose content the folder has already, since a task may have changed only that. */
    void confirm(JobResult result) throws IOException {
        ManifestEntry entry = result.entry();
        Path file = destination.place(result.path()).orElseThrow().file();
        if (entry.kind() == ManifestEntry.Kind.FILE && !result.appended() && !result.takenBack()) {
            FileState now = FileState.of(file);
            if (now.type() == FileState.Type.FILE
                    && now.mode() == result.submitted().mode()
                    && now.mode() != entry.mode()
                    && isOwn(file)) {
                FileTrees.setMode(file, entry.mode());
            }
            // A fetch that was killed may have left it unflushed.
            changed(file, entry);
        }
    }

    /** Lands a result whole, and returns whether the folder now has it. Otherwise it is refused. */
    boolean place(JobResult result, Look seen, Blobs.Source bytes) throws IOException {
        FetchDestination.Place place = destination.place(result.path()).orElseThrow();
        ManifestEntry entry = result.entry();
        var folder = new ConfinedFolder(place.root(), naming);
        Optional<String> obstacle = obstacle(place);
        if (obstacle.isPresent()) {
            refuse(result, obstacle.get(), bytes);
            return false;
        }
        Path file = entry.kind() == ManifestEntry.Kind.DELETED ? place.file() : folder.prepare(place.path());
        boolean isFileOrLink = entry.kind() == ManifestEntry.Kind.FILE || entry.kind() == ManifestEntry.Kind.LINK;
        Optional<Path> staged =
                isFileOrLink ? Optional.of(folder.stage(file, made -> make(entry, bytes, made))) : Optional.empty();
        try {
            // The user may have edited the file while its result arrived.
            Look now = look(result, seen);
            LandingRules.Action action = decide(result, now);
            if (action != LandingRules.Action.PLACE && now.content().equals(entry.content())) {
                return true;
            }
            Blobs.Source arrived = blob -> Files.newInputStream(staged.orElseThrow());
            if (action != LandingRules.Action.PLACE) {
                refuse(result, whyRefused(result, now), arrived);
                return false;
            }
            if (!remove(result.path(), file, now.type())) {
                // A folder that was deleted stays if it holds files that the tasks never saw.
                if (isFileOrLink) {
                    refuse(result, "is a folder with files of yours", arrived);
                }
                return !isFileOrLink;
            }
            if (staged.isPresent()) {
                Files.move(staged.get(), file, StandardCopyOption.ATOMIC_MOVE);
                report.landed++;
            } else if (entry.kind() == ManifestEntry.Kind.FOLDER) {
                FileTrees.setMode(Files.createDirectories(file), entry.mode() | 0700);
            } else if (now.type() != FileState.Type.FOLDER) {
                report.deleted++;
            }
            changed(file, entry);
            return true;
        } finally {
            if (staged.isPresent()) {
                Files.deleteIfExists(staged.get());
            }
        }
    }

    /** Appends what the file lacks of a result's tail, and tells the lab. */
    void append(JobResult result, Blobs.Source tail) throws IOException {
        FetchDestination.Place place = destination.place(result.path()).orElseThrow();
        if (place.isBlocked() || !Files.isRegularFile(place.file(), NOFOLLOW_LINKS)) {
            report.missed++;
        } else if (!Files.isWritable(place.file())) {
            report.refuse("You may not write %s, so nothing was appended to it. Mend its permissions, and fetch again."
                    .formatted(JobPaths.forUser(result.path())));
        } else {
            Files.deleteIfExists(state.appending());
            try {
                Blobs.save(tail, result.tail(), state.appending());
                report.landed += appender.append(result, state.appending(), place.file()) ? 1 : 0;
            } finally {
                Files.deleteIfExists(state.appending());
            }
        }
    }

    String whyRefused(JobResult result, Look look) {
        if (destination.place(result.path()).isEmpty()) {
            return "is no place that this machine has named for the job's outputs (--to DIR takes them all)";
        }
        if (look.type() == FileState.Type.SPECIAL) {
            return "is not a regular file that you may read";
        }
        return result.submitted().kind() == ManifestEntry.Kind.DELETED
                        && result.latest(destination.name()).isEmpty()
                ? "already exists here"
                : "was edited after it was submitted or fetched";
    }

    /** Leaves the user's file alone, and keeps the result aside. The bytes are not read if it is there already. */
    void refuse(JobResult result, String why, Blobs.Source bytes) throws IOException {
        ManifestEntry entry = result.entry();
        String outcome = switch (entry.kind()) {
            case DELETED -> "The job has deleted it.";
            case FOLDER -> "The job has made a folder there.";
            case LINK -> "The job has made it a link to " + entry.target() + ".";
            default -> {
                if (!hasRefused(result)) {
                    // An earlier version may have been the user's only copy.
                    Path incoming = state.root().resolve("incoming");
                    Files.deleteIfExists(incoming);
                    make(entry, bytes, incoming);
                    Path earlier = FileNames.resolve(state.aside(), refusedPath(result));
                    if (Files.exists(earlier, NOFOLLOW_LINKS)) {
                        trash.adopt(refusedPath(result), earlier);
                    }
                    yield "The job's version is " + aside.adopt(refusedPath(result), incoming) + ".";
                }
                yield "The job's version is " + FileNames.resolve(state.aside(), refusedPath(result)) + ".";
            }
        };
        report.refuse("%s %s, and was left as it is. %s".formatted(JobPaths.forUser(result.path()), why, outcome));
    }

    /** Returns when all that has landed is on disk. Flushing a batch of small files together is much quicker than one by one. */
    void flush() throws IOException {
        Map<Object, List<Path>> byDevice = new HashMap<>();
        for (Path path : unflushed) {
            if (!Files.isSymbolicLink(path) && Files.isReadable(path)) {
                byDevice.computeIfAbsent(Files.getAttribute(path, "unix:dev"), device -> new ArrayList<>())
                        .add(path);
            }
        }
        for (List<Path> paths : byDevice.values()) {
            FileTrees.syncAll(paths);
        }
        unflushed.clear();
    }

    /** As in a run, the mode of a file that the user owns is no obstacle, since the task saw that mode. */
    private Optional<String> obstacle(FetchDestination.Place place) throws IOException {
        if (place.isBlocked()) {
            return Optional.of("lies beyond a file or a link");
        }
        Path folder = requireNonNull(place.file().getParent());
        while (!Files.exists(folder)) {
            folder = requireNonNull(folder.getParent());
        }
        boolean isForbidden = Files.isRegularFile(place.file(), NOFOLLOW_LINKS)
                && !Files.isWritable(place.file())
                && !isOwn(place.file());
        return Files.isDirectory(folder) && Files.isWritable(folder) && !isForbidden
                ? Optional.empty()
                : Optional.of("may not be written by you");
    }

    private boolean isOwn(Path file) throws IOException {
        return Files.getOwner(file).equals(Files.getOwner(state.root()));
    }

    /** Returns false for a folder that is not empty. */
    private boolean remove(String path, Path file, FileState.Type type) throws IOException {
        if (type == FileState.Type.FOLDER) {
            FileTrees.delete(file.resolve(JobPaths.DISPOSABLE));
            return file.toFile().delete();
        }
        if (type != FileState.Type.MISSING) {
            Path kept = trash.adopt(path, file);
            unflushed.add(kept);
            unflushed.add(requireNonNull(kept.getParent()));
            report.trashed++;
        }
        return true;
    }

    private static void make(ManifestEntry entry, Blobs.Source bytes, Path file) throws IOException {
        if (entry.kind() == ManifestEntry.Kind.LINK) {
            Files.createSymbolicLink(file, Path.of(entry.target()));
            return;
        }
        Blobs.save(bytes, entry.blob(), file);
        if (entry.blob().size() > Limits.INLINE_BLOB_BYTES || (entry.mode() & 0400) == 0) {
            FileTrees.sync(file);
        }
        // The lab's clock may be ahead.
        FileTrees.setModeAndTime(
                file,
                entry.mode(),
                Math.min(entry.modified(), TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis())));
    }

    private void changed(Path file, ManifestEntry entry) {
        if (entry.kind() == ManifestEntry.Kind.FILE) {
            unflushed.add(file);
        }
        // Any of the folders above it may be new.
        Path folder = file.getParent();
        while (folder != null && unflushed.add(folder) && !folder.equals(destination.root())) {
            folder = folder.getParent();
        }
    }

    private static String refusedPath(JobResult result) {
        return REFUSED + "/" + JobPaths.forKeeping(result.path());
    }
}

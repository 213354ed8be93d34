package org.favorgrid.broker.usage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.FileTable;
import org.favorgrid.broker.journal.OutsidePathTable;
import org.favorgrid.broker.journal.StayedFileTable;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.view.OutsideVisibility;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.store.FileNames;

/**
 * Finds out whether a task on a worker looked for a file of the user's outside the job folder, which it would have
 * found on the user's machine. For a submitted job it goes by the names that the user's machine gave, and looks at no disk.
 */
public final class OutsideFolderCheck {
    private static final int MAX_NAMES = 10_000;

    private OutsideFolderCheck() {}

    /** On the user's machine, returns the paths that {@link #lookedFor} could find there. */
    public static Set<String> unsent(JobRequest request, OutsidePathTable named, OutsideVisibility shown) {
        Set<String> folders = new TreeSet<>();
        named.all().keySet().stream().filter(path -> !named.isWhole(path)).forEach(folders::add);
        for (Path own : List.of(request.home(), request.folder())) {
            for (Path above = own; above != null; above = above.getParent()) {
                folders.add(JobPaths.outside(above.toString()));
            }
        }
        Set<String> unsent = new TreeSet<>();
        for (String folder : request.mode() == FolderAccess.Mode.WHOLE ? folders : Set.<String>of()) {
            if (!Path.of(JobPaths.forUser(folder)).startsWith(request.folder())) {
                unsent.addAll(unsentIn(request, shown, folder, false, MAX_NAMES));
            }
        }
        return unsent;
    }

    /** Why the task fails, if it does. The use is a miss, or the listing of a folder that may hold more than the task was shown. */
    static Optional<String> lookedFor(
            JobRequest request, StayedFileTable stayed, OutsideVisibility shown, OutsidePaths named, FileUse use) {
        String folder = use.isListing() ? use.path() : JobPaths.parent(use.path());
        Path meant = Path.of(JobPaths.forUser(folder));
        boolean isBesideNamed = named.folders().contains(folder);
        boolean isNearNamed = !use.isListing() && shown.shows(folder);
        // Where a task's options name some files of a folder, the user has said which of them a listing needs.
        if (folder.isEmpty()
                || meant.startsWith(request.folder())
                || (use.isListing() ? isBesideNamed : named.isOutput(use.path()))) {
            return Optional.empty();
        }
        // A worker reports no other folder, and the answer would tell a lying one what is on this machine.
        if (!request.home().startsWith(meant) && !request.folder().startsWith(meant) && !isNearNamed) {
            return Optional.empty();
        }
        Optional<String> found;
        if (request.isSubmitted()) {
            found = use.isListing()
                    ? stayed.firstIn(folder)
                    : Optional.of(use.path()).filter(stayed::covers);
        } else {
            found = use.isListing()
                    ? unsentIn(request, shown, folder, true, 1).stream().findFirst()
                    : Optional.of(use.path()).filter(path -> isUnsent(request, shown, path, false));
        }
        return found.map(JobPaths::forUser)
                .map(file ->
                        "it looked for %s, which is outside the job folder and does not reach workers; add -i %s, or pass --only-inputs if tasks do not need it"
                                .formatted(file, Texts.quoted(file)));
    }

    /**
     * Why the task fails, if it read a link whose target exists on the user's machine and not on the worker. A lab cannot tell whether
     * it exists, and takes it that it does unless the job made the link.
     */
    static Optional<String> followed(JobRequest request, FileTable files, FileInfo link) {
        return link.kind() == FileInfo.Kind.LINK
                        && (request.isSubmitted()
                                ? files.written(link.path()).isEmpty()
                                : Files.exists(request.storage().locate(link.path())))
                ? Optional.of(
                        "it read the link %s, which leads to %s, and the worker has no such file; -i %s sends what it leads to"
                                .formatted(
                                        JobPaths.forUser(link.path()),
                                        link.target(),
                                        Texts.quoted(JobPaths.forUser(link.path()))))
                : Optional.empty();
    }

    private static List<String> unsentIn(
            JobRequest request, OutsideVisibility shown, String folder, boolean onlyUsers, int most) {
        try (Stream<Path> files = Files.list(request.storage().locate(folder))) {
            return files.limit(MAX_NAMES)
                    .map(file -> JobPaths.child(folder, FileNames.of(file)))
                    .filter(path -> JobPaths.isPlain(path) && isUnsent(request, shown, path, onlyUsers))
                    .limit(most)
                    .toList();
        } catch (IOException | UncheckedIOException notForBashEither) {
            return List.of();
        }
    }

    /** Beside what is named, a file counts whoever owns it, unless only the user's are asked for. */
    private static boolean isUnsent(JobRequest request, OutsideVisibility shown, String path, boolean onlyUsers) {
        Path file = request.storage().locate(path);
        return !JobPaths.name(path).startsWith(".")
                && !request.stateFolder().equals(file)
                && !request.folder().startsWith(file)
                && !request.home().startsWith(file)
                && !shown.shows(path)
                && ((!onlyUsers && shown.shows(JobPaths.parent(path))) ? Files.exists(file) : isUsers(request, file));
    }

    private static boolean isUsers(JobRequest request, Path file) {
        try {
            return Files.getOwner(file, NOFOLLOW_LINKS).equals(Files.getOwner(request.stateFolder()));
        } catch (IOException missing) {
            return false;
        }
    }
}

package org.favorgrid.broker.usage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.view.OutsideVisibility;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.store.FileNames;

/**
 * Finds out whether a task on a worker looked for a file of the user's outside the job folder, which it would have
 * found on the user's machine.
 */
final class OutsideFolderCheck {
    private static final int MAX_NAMES = 10_000;

    private OutsideFolderCheck() {}

    /** Why the task fails, if it does. The use is a miss, or the listing of a folder that may hold more than the task was shown. */
    static Optional<String> lookedFor(JobRequest request, OutsideVisibility shown, OutsidePaths named, FileUse use) {
        String folder = use.isListing() ? use.path() : JobPaths.parent(use.path());
        Path real = FileNames.locate(request.folder(), folder);
        boolean isBesideNamed = named.folders().contains(folder);
        boolean isNearNamed = !use.isListing() && shown.shows(folder);
        // Where a task's options name some files of a folder, the user has said which of them a listing needs.
        if (folder.isEmpty()
                || real.startsWith(request.folder())
                || (use.isListing() ? isBesideNamed : named.isOutput(use.path()))) {
            return Optional.empty();
        }
        // A worker reports no other folder, and the answer would tell a lying one what is on this machine.
        if (!request.home().startsWith(real) && !request.folder().startsWith(real) && !isNearNamed) {
            return Optional.empty();
        }
        try (Stream<Path> candidates = use.isListing()
                ? Files.list(real).limit(MAX_NAMES)
                : Stream.of(FileNames.locate(request.folder(), use.path()))) {
            return candidates
                    .filter(file -> !FileNames.of(file).startsWith(".")
                            && !request.stateFolder().equals(file)
                            && !request.folder().startsWith(file)
                            && !request.home().startsWith(file))
                    .filter(file -> !shown.shows(JobPaths.child(folder, FileNames.of(file)))
                            && (isNearNamed ? Files.exists(file) : isUsers(request, file)))
                    .findFirst()
                    .map(file ->
                            "it looked for %s, which is outside the job folder and does not reach workers; add -i %s, or pass --only-inputs if tasks do not need it"
                                    .formatted(file, Texts.quoted(file.toString())));
        } catch (IOException | UncheckedIOException notForBashEither) {
            return Optional.empty();
        }
    }

    /** Why the task fails, if it read a link whose target exists on the user's machine and not on the worker. */
    static Optional<String> followed(JobRequest request, FileInfo link) {
        return link.kind() == FileInfo.Kind.LINK && Files.exists(FileNames.locate(request.folder(), link.path()))
                ? Optional.of(
                        "it read the link %s, which leads to %s, and the worker has no such file; -i %s sends what it leads to"
                                .formatted(
                                        JobPaths.forUser(link.path()),
                                        link.target(),
                                        Texts.quoted(JobPaths.forUser(link.path()))))
                : Optional.empty();
    }

    private static boolean isUsers(JobRequest request, Path file) {
        try {
            return Files.getOwner(file, NOFOLLOW_LINKS).equals(Files.getOwner(request.stateFolder()));
        } catch (IOException missing) {
            return false;
        }
    }
}

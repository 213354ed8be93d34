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
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.store.FileNames;

/**
 * Finds out whether a task on a worker looked for a file of the user's outside the job folder, which it would have
 * found on the user's machine.
 */
final class OutsideFolderCheck {
    private static final int MAX_NAMES = 10_000;

    private OutsideFolderCheck() {}

    /** Why the task fails, if it does. The use is of a name in the home folder or a folder above the job's, or a listing of one. */
    static Optional<String> lookedFor(JobRequest request, FileUse use) {
        Path path = FileNames.resolve(Path.of("/"), use.path().substring(1));
        Path folder = use.isListing() ? path : path.getParent();
        // A worker reports no other, and the answer would tell a lying one what is on this machine.
        if (folder == null
                || !(request.home().startsWith(folder) || request.folder().startsWith(folder))
                || folder.startsWith(request.folder())) {
            return Optional.empty();
        }
        try (Stream<Path> candidates = use.isListing() ? Files.list(folder).limit(MAX_NAMES) : Stream.of(path)) {
            return candidates
                    .filter(file -> isUsers(request, file)
                            && !request.folder().startsWith(file)
                            && !request.home().startsWith(file))
                    .findFirst()
                    .map(
                            file -> "it looked for " + file
                                    + ", which is outside the job folder and does not reach workers; link it in and give -i the link,"
                                    + " run the job from a folder that holds it, or pass --only-inputs if tasks do not need it");
        } catch (IOException | UncheckedIOException notForBashEither) {
            return Optional.empty();
        }
    }

    /** Why the task fails, if it read a link whose target exists on the user's machine and not on the worker. */
    static Optional<String> followed(JobRequest request, FileInfo link) {
        return link.kind() == FileInfo.Kind.LINK && Files.exists(FileNames.resolve(request.folder(), link.path()))
                ? Optional.of(
                        "it read the link %s, which leads to %s, and the worker has no such file; -i %s sends what it leads to"
                                .formatted(link.path(), link.target(), Texts.quoted(link.path())))
                : Optional.empty();
    }

    private static boolean isUsers(JobRequest request, Path file) {
        try {
            return !FileNames.of(file).startsWith(".")
                    && !request.stateFolder().equals(file)
                    && Files.getOwner(file, NOFOLLOW_LINKS).equals(Files.getOwner(request.stateFolder()));
        } catch (IOException missing) {
            return false;
        }
    }
}

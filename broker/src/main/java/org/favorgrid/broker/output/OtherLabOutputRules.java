package org.favorgrid.broker.output;

import java.io.IOException;
import java.util.Optional;
import java.util.function.Function;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.FileTable;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileState;

/** Restricts the outputs of a task that ran in another lab: it may create visible files, and change or delete only named files. */
final class OtherLabOutputRules {
    private OtherLabOutputRules() {}

    /**
     * Returns whether another lab may make this link. A link may lead out of the folder only to a path that the command
     * mentions, because a later job might otherwise send a private file out through it. Beyond the job folder, only
     * what {@code -o} names counts as inside.
     */
    static boolean allowsLink(JobRequest request, TaskRecord task, ManifestEntry link) {
        if (JobPaths.isOutside(link.path())) {
            boolean isAbsolute = link.target().startsWith("/");
            String target = isAbsolute
                    ? JobPaths.outside(link.target())
                    : JobPaths.child(JobPaths.parent(link.path()), link.target());
            return (JobPaths.isPlain(target) && task.transfers().outside().isOutput(target))
                    || (isAbsolute
                            && Texts.pathMention(link.target())
                                    .matcher(task.command())
                                    .find());
        }
        return OutputRules.staysInside(
                        link.path(), link.target(), request.folder().toString())
                || Texts.pathMention(link.target()).matcher(task.command()).find();
    }

    /** Returns why the output is forbidden, if it is. The state is that of its path in the job folder. */
    static Optional<String> refusal(
            OutputPlanner.Context context,
            ManifestEntry output,
            FileState state,
            boolean isNamed,
            Function<String, Optional<ManifestEntry>> inputs)
            throws IOException {
        String path = output.path();
        String shown = JobPaths.forUser(path);
        boolean isFolder = output.kind() == ManifestEntry.Kind.FOLDER && state.type() == FileState.Type.FOLDER;
        // A file that another task of this phase has made does not count as having existed, since such a clash has its
        // own rules.
        boolean existed = state.exists()
                && (context.view().findEvenIfIgnored(path).isPresent()
                        || !context.view().originals().hasChanged(path));
        if (!isNamed
                && !isFolder
                && inputs.apply(path)
                        .filter(input -> input.kind() != ManifestEntry.Kind.FOLDER)
                        .isEmpty()) {
            if (existed
                    && !(context.redoing()
                            && output.kind() == ManifestEntry.Kind.FILE
                            && state.size() == output.blob().size()
                            && Blobs.hash(context.request().storage().locate(path))
                                    .equals(output.blob()))) {
                return Optional.of("it changed %s, which another lab may do only if that is named; add -i %s"
                        .formatted(shown, Texts.quoted(shown)));
            }
            if (JobPaths.isHidden(path) && output.kind() != ManifestEntry.Kind.DELETED) {
                return Optional.of(
                        "it made the hidden path %s, which another lab may do only if -o gives it".formatted(shown));
            }
        }
        if (existed
                && context.journal()
                        .files()
                        .planned(path)
                        .filter(FileTable.Planned::program)
                        .isPresent()) {
            return Optional.of("it changed " + shown + ", a program that the job runs, which another lab may not do");
        }
        return state.type() == FileState.Type.FILE
                        && state.links() > 1
                        && output.kind() != ManifestEntry.Kind.DELETED
                        && !context.redoing()
                ? Optional.of("it changed " + shown + ", which has other hard links that another lab cannot see")
                : Optional.empty();
    }
}

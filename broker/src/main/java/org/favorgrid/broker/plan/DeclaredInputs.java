package org.favorgrid.broker.plan;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.favorgrid.base.Glob;
import org.favorgrid.base.Require;
import org.favorgrid.broker.journal.OriginalFileTable;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.ManifestEntry;

/**
 * Finds the inputs that the user declared with {@code -i}, and makes them visible to tasks even if they are ignored. It
 * caches the last list, since most jobs have the same for every task.
 */
final class DeclaredInputs {
    private final JobRequest request;
    private final FolderView view;
    private final JobFolderResolver all;
    private final JobFolderResolver shown;

    final OutsideFileFinder outside;

    private List<String> names = List.of();
    private List<JobFolderResolver.Found> inputs = List.of();

    DeclaredInputs(JobRequest request, FolderView view, JobFolderResolver shown) {
        this.request = request;
        this.view = view;
        this.shown = shown;
        all = new JobFolderResolver(request, view, true);
        outside = new OutsideFileFinder(request, view, all);
    }

    void forget() {
        outside.forget();
        all.forget();
        names = List.of();
        inputs = List.of();
    }

    /**
     * Each input, with the folders and links on the way to it.
     *
     * @param followLinks a link out of the folder stands for what it leads to, which a worker could not reach
     * @param onMissing gets a message for each input that does not exist
     */
    List<JobFolderResolver.Found> find(List<String> given, boolean followLinks, Consumer<String> onMissing)
            throws IOException {
        if (!given.equals(names)) {
            List<JobFolderResolver.Found> found = new ArrayList<>();
            for (String name : given) {
                Require.that(!name.isEmpty(), "an input has an empty name. Name a file or folder.");
                found.addAll(find(name, followLinks, onMissing));
            }
            inputs = found;
            names = given;
        }
        return inputs;
    }

    private List<JobFolderResolver.Found> find(String name, boolean followLinks, Consumer<String> onMissing)
            throws IOException {
        List<JobFolderResolver.Found> matches = existing(Glob.escape(name));
        matches = matches.isEmpty() ? existing(name) : matches;
        if (matches.isEmpty()) {
            onMissing.accept(
                    "the input %s does not exist in %s. Check the name given to -i.".formatted(name, request.folder()));
        }
        boolean followed = false;
        for (JobFolderResolver.Found found : matches) {
            Require.that(
                    !found.outside() || !found.path().isEmpty(),
                    "the input " + name + " leaves the job folder through a link. Give -i its absolute path.");
            for (ManifestEntry step : found.steps()) {
                if (step.kind() == ManifestEntry.Kind.LINK) {
                    show(step.path(), OriginalFileTable.Shown.UNIGNORED);
                }
            }
            show(found.path(), OriginalFileTable.Shown.UNIGNORED);
            if (found.outside()) {
                Require.that(
                        Files.exists(all.real(found.path())),
                        "the input " + name + " is a link that leads nowhere. Mend the link, or leave it out.");
                Require.that(
                        !followLinks || !overlapsOurState(request.storage().origin(all.real(found.path()))),
                        "the input " + name
                                + " leads to a folder that holds FavorGrid's own state. Link in only what tasks need.");
                followed |= followLinks && show(found.path(), OriginalFileTable.Shown.FOLLOWED);
            }
            Require.that(
                    !found.is(FileInfo.Kind.SPECIAL),
                    "the input " + name
                            + " is a pipe, socket or device, which cannot travel. Give -i a file or a folder.");
        }
        return followed ? find(name, true, onMissing) : matches;
    }

    private boolean overlapsOurState(Path real) {
        return real.startsWith(request.stateFolder()) || request.stateFolder().startsWith(real);
    }

    private boolean show(String path, OriginalFileTable.Shown how) {
        boolean changed = view.show(path, how);
        if (changed) {
            all.forget();
            shown.forget();
        }
        return changed;
    }

    private List<JobFolderResolver.Found> existing(String pattern) throws IOException {
        return all.resolve(pattern).stream()
                .filter(found -> found.outside() || found.file().isPresent())
                .toList();
    }
}

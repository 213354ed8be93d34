package org.favorgrid.broker.usage;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Optional;
import java.util.function.Function;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;

/**
 * Tells whether the job folder holds any file that is not among a task's inputs. That matters for workers that cannot
 * record what a task looks for. For one thread.
 */
public final class UnnamedFileDetector {
    private final FolderView view;
    private final ManifestLookup inputs;
    private final String description;

    /** The last one found, which the next task most likely does not name either. */
    private Optional<String> lastUnnamed = Optional.empty();

    private Optional<Manifest> namesAll = Optional.empty();
    private long version;

    /** The description is the job's own file, by its path in the folder, which no task is taken to need. */
    public UnnamedFileDetector(FolderView view, ManifestLookup inputs, String description) {
        this.view = view;
        this.inputs = inputs;
        this.description = description;
    }

    public boolean areAllNamed(Manifest manifest) throws IOException {
        if (view.isChanging() || version != view.version()) {
            version = view.version();
            namesAll = Optional.empty();
        }
        if (namesAll.equals(Optional.of(manifest))) {
            return true;
        }
        Function<String, Optional<ManifestEntry>> named = inputs.of(manifest);
        try {
            if (lastUnnamed.isEmpty()
                    || isShown(named, lastUnnamed.get())
                    || view.find(lastUnnamed.get()).isEmpty()) {
                lastUnnamed = firstUnnamed("", named);
            }
        } catch (AccessDeniedException e) {
            return false;
        }
        namesAll = lastUnnamed.isEmpty() ? Optional.of(manifest) : namesAll;
        return lastUnnamed.isEmpty();
    }

    private Optional<String> firstUnnamed(String folder, Function<String, Optional<ManifestEntry>> named)
            throws IOException {
        for (String name : view.list(folder).keySet()) {
            String path = JobPaths.child(folder, name);
            if (name.equals(JobPaths.DISPOSABLE) || path.equals(description)) {
                continue;
            }
            Optional<String> found = !isShown(named, path)
                    ? Optional.of(path)
                    : named.apply(path).orElseThrow().kind() == ManifestEntry.Kind.FOLDER
                            ? firstUnnamed(path, named)
                            : Optional.empty();
            if (found.isPresent()) {
                return found;
            }
        }
        return Optional.empty();
    }

    /** A placeholder counts, since a copy shows whether the task read it. */
    private static boolean isShown(Function<String, Optional<ManifestEntry>> named, String path) {
        return named.apply(path).isPresent();
    }
}

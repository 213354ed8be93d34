package org.favorgrid.worker.workspace;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.favorgrid.base.Glob;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;

/**
 * A workspace that is the job folder itself, for {@code --in-place}. Nothing is private, and what a task used is not
 * recorded.
 */
public final class InPlaceWorkspace implements Workspace {
    private final Path root;

    public InPlaceWorkspace(Path root) {
        this.root = root;
    }

    @Override
    public boolean prepare(TaskFolder folder, OutputSelection outputs, Consumer<String> onFault) {
        return true;
    }

    /** What a task saved is still in the folder. */
    @Override
    public void restore(NavigableMap<String, ManifestEntry> changes, Blobs.Source source) {}

    @Override
    public void engineStarted() {}

    @Override
    public Changes collect(Predicate<String> wanted, BlobSink blobs) {
        return new Changes(List.of(), List.of(), FileUsage.UNKNOWN, "");
    }

    @Override
    public boolean hasUnchanged(String pattern, Changes changes) throws IOException {
        return matches(root, List.of(pattern.split("/", -1)));
    }

    private static boolean matches(Path folder, List<String> parts) throws IOException {
        if (parts.isEmpty()) {
            return Files.exists(folder, NOFOLLOW_LINKS);
        }
        String part = parts.get(0);
        List<String> rest = parts.subList(1, parts.size());
        if (!Glob.isPattern(part)) {
            return matches(FileNames.resolve(folder, Glob.unescape(part)), rest);
        }
        for (Path child : Files.isDirectory(folder) ? FileTrees.children(folder) : List.<Path>of()) {
            if (Glob.matchesName(part, FileNames.of(child)) && matches(child, rest)) {
                return true;
            }
        }
        return false;
    }
}

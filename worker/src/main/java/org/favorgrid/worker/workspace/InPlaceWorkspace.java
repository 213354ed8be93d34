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
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.protocol.OutsidePaths;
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
    public boolean prepare(TaskFolder folder, OutputSelection outputs, Consumer<String> onFault) throws IOException {
        makeOutputFolders(folder);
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
        return exists(root, pattern);
    }

    /** Makes the real folders of the outputs that the attempt has beyond the job folder. Only on the user's own machine. */
    public static void makeOutputFolders(TaskFolder folder) throws IOException {
        for (String output : folder.state().outside().outputs()) {
            Files.createDirectories(FileNames.locate(Path.of("/"), OutsidePaths.folderOf(output)));
        }
    }

    /** Says whether a pattern matches a real file, in this folder or beyond the job folder. Only on the user's own machine. */
    public static boolean exists(Path folder, String pattern) throws IOException {
        return JobPaths.isOutside(pattern)
                ? exists(Path.of("/"), JobPaths.below(pattern, JobPaths.OUTSIDE))
                : matches(folder, List.of(pattern.split("/", -1)));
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

package org.favorgrid.worker.workspace.copy;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.JobFolderReader;
import org.favorgrid.worker.workspace.FileUseLog;
import org.favorgrid.worker.workspace.InPlaceWorkspace;
import org.favorgrid.worker.workspace.OutputList;
import org.favorgrid.worker.workspace.SlotFolders;
import org.favorgrid.worker.workspace.TaskFolder;
import org.favorgrid.worker.workspace.TreeLayout;
import org.favorgrid.worker.workspace.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * A workspace that copies all of the job folder that a task may see. Where the disk keeps access times it can tell
 * which files a task read, but never which it looked for in vain. So it takes another lab's task only if no file is
 * withheld from that.
 */
public final class CopyWorkspace implements Workspace {
    /**
     * How a copy is set up.
     *
     * @param work where the sandbox finds it
     * @param linkParentFolders the tasks run on the user's own machine, at another path
     * @param usesRealOutside the tasks read and write the machine's own files beyond the job folder
     * @param whyCopied why this machine cannot mount the folder
     */
    public record Options(
            Path work, boolean hasEngine, boolean linkParentFolders, boolean usesRealOutside, String whyCopied) {}

    /** A stream's folder changes while it is being copied. */
    private static final int MAX_TRIES = 20;

    private final TreeLayout layout;
    private final Options options;
    private final FolderCopy copy;
    private final NavigableMap<String, FileInfo> mountPoints;
    private final Path outsideRoot;
    private final FolderCopy outsideCopy;
    private final NavigableMap<String, FileInfo> outsideMountPoints;
    private final ParentFolderScanner parents;
    private final Optional<EngineFileExchange> exchange;
    private final boolean showsReads;
    private @Nullable TaskFolder folder;
    private NavigableMap<String, FileInfo> files = new TreeMap<>();
    private NavigableMap<String, FileInfo> outsideFiles = new TreeMap<>();
    private OutputSelection rules = OutputSelection.ALL;
    private List<FileInfo> loadedByEngine = List.of();
    private long straysOfEngine;

    public CopyWorkspace(SlotFolders folders, TreeLayout layout, Options options) throws IOException {
        this.layout = layout;
        this.options = options;
        parents = new ParentFolderScanner(folders, layout, options.linkParentFolders());
        Files.createDirectories(options.work());
        Path held = options.hasEngine() ? Files.createDirectory(folders.root().resolve("held")) : options.work();
        Path transit = folders.root().resolve("transit");
        copy = new FolderCopy(held, transit, layout);
        exchange = options.hasEngine()
                ? Optional.of(new EngineFileExchange(options.work(), held, transit, copy))
                : Optional.empty();
        showsReads = FolderCopy.showsReads(folders.root());
        mountPoints =
                FolderScan.withFolders(layout.mountPointsIn(options.work()).values());
        outsideRoot = folders.outsideCopy();
        outsideCopy = new FolderCopy(outsideRoot, transit, layout);
        outsideMountPoints =
                FolderScan.withFolders(layout.mountPointsIn(outsideRoot).values());
        if (options.hasEngine() && !outsideMountPoints.isEmpty()) {
            throw new DeclinedException("it cannot mount the job folder (" + options.whyCopied()
                    + "), and so cannot give an engine files outside that");
        }
        copy.addMountPoints(mountPoints);
        outsideCopy.addMountPoints(outsideMountPoints);
        if (exchange.isPresent()) {
            exchange.get().lend();
        }
    }

    @Override
    public boolean prepare(TaskFolder next, OutputSelection outputs, Consumer<String> onFault) throws IOException {
        if (layout.folder().mode() == FolderAccess.Mode.WHOLE
                && next.reach() != TaskFolder.Reach.WHOLE_FOLDER
                && !next.state().allNamed()) {
            throw new DeclinedException("it cannot mount the job folder (" + options.whyCopied()
                    + "), and so cannot tell whether a task of another lab looks for a file that was not named");
        }
        if (next.differsIn(loadedByEngine)) {
            return false;
        }
        boolean known = folder != null && next.isSameAs(folder);
        folder = next;
        rules = outputs;
        for (int tries = 1; ; tries++) {
            try {
                files = known && tries == 1 ? files : FolderScan.of(next, "", mountPoints, options.whyCopied());
                copy.prepare(files, next);
                if (!outsideMountPoints.isEmpty()) {
                    outsideFiles = known && tries == 1
                            ? outsideFiles
                            : FolderScan.of(next, JobPaths.OUTSIDE, outsideMountPoints, options.whyCopied());
                    outsideCopy.prepare(outsideFiles, next);
                }
                break;
            } catch (JobFolderReader.ChangedException sinceItWasFound) {
                if (tries == MAX_TRIES) {
                    throw sinceItWasFound;
                }
            }
        }
        if (exchange.isPresent()) {
            exchange.get().lend();
        }
        if (options.usesRealOutside()) {
            InPlaceWorkspace.makeOutputFolders(next);
        }
        return true;
    }

    @Override
    public void restore(NavigableMap<String, ManifestEntry> changes, Blobs.Source source) throws IOException {
        Map<Boolean, NavigableMap<String, ManifestEntry>> parts = Map.of(false, new TreeMap<>(), true, new TreeMap<>());
        changes.forEach((path, change) ->
                requireNonNull(parts.get(JobPaths.isOutside(path))).put(path, change));
        CheckpointRestorer.restore(requireNonNull(parts.get(false)), source, options.work());
        CheckpointRestorer.restore(requireNonNull(parts.get(true)), source, outsideRoot);
    }

    @Override
    public void engineStarted() throws IOException {
        exchange.orElseThrow().spareWhatIsThere();
        loadedByEngine = showsReads
                ? copy.read()
                : files.values().stream().filter(file -> !file.isFolder()).toList();
        straysOfEngine = parents.countVisibleStrays();
    }

    @Override
    public Changes collect(Predicate<String> wanted, BlobSink blobs) throws IOException {
        var outputs = new OutputList(
                wanted, blobs, layout, requireNonNull(folder).state().outside());
        var log = new FileUseLog();
        if (exchange.isPresent()) {
            exchange.get().takeBack();
            Require.that(
                    parents.countVisibleStrays() <= straysOfEngine,
                    "it left a file outside the job folder, where nothing is kept; scratch belongs in $TMPDIR");
        } else {
            parents.collect(outputs);
        }
        copy.collect(rules, outputs, log);
        if (!outsideMountPoints.isEmpty()) {
            var outsideLog = new FileUseLog();
            outsideCopy.collect(rules, outputs, outsideLog);
            outsideLog.usage(outputs::hasWritten).uses().stream()
                    .filter(use -> use.kind() == FileUse.Kind.OPENED)
                    .forEach(use -> log.opened(requireNonNull(outsideFiles.get(use.path()))));
        }
        (showsReads ? loadedByEngine : List.<FileInfo>of()).forEach(log::opened);
        FileUsage usage = log.usage(outputs::hasWritten);
        // With an engine, the folders that were walked are not the ones that it lists.
        List<FileUse> uses = usage.uses().stream()
                .filter(use -> exchange.isEmpty() || !use.isListing())
                .toList();
        return outputs.changes(new FileUsage(uses, showsReads && usage.allReads(), false));
    }

    @Override
    public boolean hasUnchanged(String pattern, Changes changes) throws IOException {
        return (options.usesRealOutside() && JobPaths.isOutside(pattern))
                ? InPlaceWorkspace.exists(options.work(), pattern)
                : OutputList.isNamedOrUsed(pattern, requireNonNull(folder), changes.usage());
    }

    @Override
    public long writtenBytes(long onDisk) {
        return Math.max(0, onDisk - copy.inputBytes() - outsideCopy.inputBytes());
    }
}

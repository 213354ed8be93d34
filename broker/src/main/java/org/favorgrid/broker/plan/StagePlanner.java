package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.favorgrid.base.Glob;
import org.favorgrid.base.Require;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.software.SoftwarePlanner;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.shell.PathMention;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileState;

/**
 * Finds the files for the tasks of one stage of a stream, while the job folder keeps changing. Words that are the same
 * for every item are resolved as in a job. The others are only looked up, so that an item does not cost more as folders
 * fill.
 */
final class StagePlanner {
    /** Large folders are looked at again this often, or less if that takes long. */
    private static final long REFRESH_MILLIS = 1000;

    private static final int REFRESH_SHARE = 50;

    private static final Set<PathMention.Use> FOLDER_USES = Set.of(
            PathMention.Use.WORD,
            PathMention.Use.TEXT,
            PathMention.Use.TESTED,
            PathMention.Use.DESTINATION,
            PathMention.Use.CD);

    final TaskBuilder builder;
    private final JobFolderResolver resolver;
    private final DeclaredInputs declared;
    private final NamedFileFinder named;
    private final InputCatalog catalog;

    /** The words, files and folders of a sample item. A real item shares with it only what all items share. */
    private final Set<String> sharedWords = new HashSet<>();

    private final Set<String> sharedFiles = new HashSet<>();
    private final Set<String> sharedFolders = new HashSet<>();
    /** Even on this machine a task gets its item by its digest, so that a file which is replaced meanwhile is not taken twice. */
    private final NamedFileFinder.Depth depth;

    private long refreshAt;

    StagePlanner(
            JobRequest request,
            Journal journal,
            FolderView view,
            int run,
            Optional<SoftwarePlanner> software,
            Consumer<String> notes) {
        resolver = new JobFolderResolver(request, view, false);
        catalog = new InputCatalog(resolver, view, journal.files(), run, true);
        declared = new DeclaredInputs(request, view, resolver);
        named = new NamedFileFinder(request, resolver, catalog, declared);
        builder = new TaskBuilder(request, resolver, new ScriptWords(view), software, notes);
        depth = request.mode() == FolderAccess.Mode.IN_PLACE
                ? NamedFileFinder.Depth.FOLDERS
                : NamedFileFinder.Depth.CONTENTS;
    }

    /** Plans a made-up sample item. It must come before any real one. */
    TaskFiles planSample(TaskSpec sample, ItemFiles files, Consumer<String> noted) throws IOException {
        catalog.reset(folder -> false, noted);
        TaskFiles found = builder.inferred(0, sample, (mentions, transfers) -> {
                    mentions.forEach(mention -> sharedWords.add(mention.pattern()));
                    return find(mentions, transfers, files);
                })
                .files();
        found.inputs().entries().stream()
                .filter(entry -> entry.kind() != ManifestEntry.Kind.FOLDER)
                .forEach(entry -> sharedFiles.add(entry.path()));
        catalog.folders().forEach(sharedFolders::add);
        return found;
    }

    TaskBuilder.Draft draft(int number, TaskSpec spec, ItemFiles files, Consumer<String> noted) throws IOException {
        long began = EventLoop.now();
        boolean refreshing = began >= refreshAt;

        catalog.reset(folder -> !refreshing && sharedFolders.contains(folder), noted);
        FileState state = files.stamp().isEmpty()
                ? FileState.MISSING
                : resolver.find(files.input()).map(FileState::of).orElse(FileState.MISSING);
        if (state.type() == FileState.Type.FILE && state.stamp().equals(files.stamp())) {
            catalog.remember(files.input(), state, files.digest(), true);
        }
        TaskBuilder.Draft draft = builder.inferred(
                number, spec, (mentions, transfers) -> find(mentions, withItem(transfers, files), files));
        if (refreshing) {
            refreshAt = began + Math.max(REFRESH_MILLIS, REFRESH_SHARE * (EventLoop.now() - began));
        }
        return draft;
    }

    /** Makes the next task read all its inputs again, because one has changed. */
    void refreshNow() {
        refreshAt = 0;
    }

    /** Whether later tasks take this path too, and may not look at it again. */
    boolean shares(String path) {
        return sharedFiles.contains(path)
                || sharedFolderEntries().anyMatch(contents -> contents.entries.containsKey(path));
    }

    Stream<Blob> sharedListings() {
        return sharedFolderEntries().flatMap(contents -> contents.listing.stream());
    }

    private Stream<InputCatalog.FolderEntries> sharedFolderEntries() {
        return catalog.cachedFolders(sharedFolders::contains).filter(contents -> contents.listing.isPresent());
    }

    private static TaskTransfers.Inferred withItem(TaskTransfers.Inferred transfers, ItemFiles files) {
        return files.input().isEmpty()
                ? transfers
                : transfers.withInputs(Stream.concat(transfers.inputs().stream(), Stream.of(files.input()))
                        .toList());
    }

    private TaskFiles find(List<PathMention> mentions, TaskTransfers.Inferred transfers, ItemFiles files)
            throws IOException {
        List<PathMention> all = new ArrayList<>();
        // What an earlier item left at the output must not pass for this one's.
        boolean isFresh = !files.output().isEmpty()
                && !files.output().equals(files.input())
                && !appendsTo(files.output(), mentions);
        if (isFresh) {
            all.add(new PathMention(Glob.escape(files.output()), PathMention.Use.WRITE));
        }
        for (PathMention mention : mentions) {
            all.add(
                    namesItemFolder(mention, files)
                            ? new PathMention(mention.pattern(), PathMention.Use.MKDIR)
                            : mention);
        }
        declared.forget();
        return named.find(all, transfers, depth, isFresh ? files.output() : "", why -> Require.that(false, why));
    }

    private boolean appendsTo(String path, List<PathMention> mentions) throws IOException {
        for (PathMention mention : mentions) {
            if (mention.use() == PathMention.Use.APPEND
                    && resolver.resolve(mention.pattern()).stream()
                            .anyMatch(found -> found.path().equals(path))) {
                return true;
            }
        }
        return false;
    }

    /** As in {@code mv {item} done/}, where the folder is named for what is put in it, and not for all that went there before. */
    private boolean namesItemFolder(PathMention mention, ItemFiles files) throws IOException {
        if (!FOLDER_USES.contains(mention.use())
                || !sharedWords.contains(mention.pattern())
                || Glob.isPattern(mention.pattern())) {
            return false;
        }
        if (mention.use() == PathMention.Use.DESTINATION
                && resolver.resolve(mention.pattern()).stream().anyMatch(found -> found.is(FileInfo.Kind.FOLDER))) {
            return true;
        }
        String folder = mention.pattern().replaceAll("^(\\./)+|/+\\.?$", "") + "/";
        return Stream.of(files.input(), files.output())
                .anyMatch(path -> Glob.escape(path).startsWith(folder));
    }
}

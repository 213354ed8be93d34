package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.favorgrid.base.Glob;
import org.favorgrid.base.Require;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.request.JobRequest;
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
 * Finds the files of one stage's tasks, in a folder that keeps changing. Its words that are the same for every item are read as a
 * job's would be. The others are only looked up, so that no item costs more as folders fill.
 */
final class StagePlanner {
    /** Large folders are looked at again this often, or less if that takes long. */
    private static final long REFRESH_MILLIS = 1000;

    private static final int REFRESH_SHARE = 50;

    private static final Set<PathMention.Use> PILE_NAMERS =
            Set.of(PathMention.Use.WORD, PathMention.Use.TEXT, PathMention.Use.DESTINATION, PathMention.Use.CD);

    final TaskBuilder drafter;
    private final JobFolderResolver home;
    private final DeclaredInputs declared;
    private final NamedFiles named;
    private final InputCatalog catalogue;

    /** What a made-up item had: no real one shares more with it than every item does. */
    private final Set<String> sharedWords = new HashSet<>();

    private final Set<String> sharedFiles = new HashSet<>();
    private final Set<String> sharedFolders = new HashSet<>();
    /** Even on this machine a task gets its item by its digest, so that a file which is replaced meanwhile is not taken twice. */
    private final NamedFiles.Depth depth;

    private long refreshAt;

    StagePlanner(JobRequest request, Journal journal, FolderView view, int run, Consumer<String> notes) {
        home = new JobFolderResolver(request, view, false);
        catalogue = new InputCatalog(home, view, journal.files(), run, true);
        declared = new DeclaredInputs(request, view, home);
        named = new NamedFiles(request, home, catalogue, declared);
        drafter = new TaskBuilder(request, home, new ScriptWords(view), notes);
        depth = request.mode() == FolderAccess.Mode.IN_PLACE ? NamedFiles.Depth.FOLDERS : NamedFiles.Depth.CONTENTS;
    }

    /** Plans the made-up item, which comes first. */
    TaskFiles rehearse(TaskSpec sample, ItemFiles files, Consumer<String> noted) throws IOException {
        catalogue.startAgain(folder -> false, noted);
        TaskFiles found = drafter.inferred(0, sample, (mentions, transfers) -> {
                    mentions.forEach(mention -> sharedWords.add(mention.pattern()));
                    return find(mentions, transfers, files);
                })
                .files();
        found.inputs().entries().stream()
                .filter(entry -> entry.kind() != ManifestEntry.Kind.FOLDER)
                .forEach(entry -> sharedFiles.add(entry.path()));
        catalogue.folders().forEach(sharedFolders::add);
        return found;
    }

    TaskBuilder.Draft draft(int number, TaskSpec spec, ItemFiles files, Consumer<String> noted) throws IOException {
        long began = EventLoop.now();
        boolean refreshing = began >= refreshAt;

        catalogue.startAgain(folder -> !refreshing && sharedFolders.contains(folder), noted);
        FileState state = files.stamp().isEmpty()
                ? FileState.MISSING
                : home.find(files.input()).map(FileState::of).orElse(FileState.MISSING);
        if (state.type() == FileState.Type.FILE && state.stamp().equals(files.stamp())) {
            catalogue.remember(files.input(), state, files.digest(), true);
        }
        TaskBuilder.Draft draft = drafter.inferred(
                number, spec, (mentions, transfers) -> find(mentions, withItem(transfers, files), files));
        if (refreshing) {
            refreshAt = began + Math.max(REFRESH_MILLIS, REFRESH_SHARE * (EventLoop.now() - began));
        }
        return draft;
    }

    /** Some input has changed. */
    void refreshNow() {
        refreshAt = 0;
    }

    /** Whether later tasks take this path too, and may not look at it again. */
    boolean shares(String path) {
        return sharedFiles.contains(path) || sharedBundles().anyMatch(bundle -> bundle.entries.containsKey(path));
    }

    Stream<Blob> sharedListings() {
        return sharedBundles().flatMap(bundle -> bundle.listing.stream());
    }

    private Stream<InputCatalog.Bundle> sharedBundles() {
        return catalogue.bundles(sharedFolders::contains).filter(bundle -> bundle.listing.isPresent());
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
                    namesWhereItemsPileUp(mention, files)
                            ? new PathMention(mention.pattern(), PathMention.Use.MKDIR)
                            : mention);
        }
        declared.forget();
        return named.find(all, transfers, depth, isFresh ? files.output() : "", why -> Require.that(false, why));
    }

    private boolean appendsTo(String path, List<PathMention> mentions) throws IOException {
        for (PathMention mention : mentions) {
            if (mention.use() == PathMention.Use.APPEND
                    && home.resolve(mention.pattern()).stream()
                            .anyMatch(found -> found.path().equals(path))) {
                return true;
            }
        }
        return false;
    }

    /** As in {@code mv {item} done/}, where the folder is named for what lands in it, and not for all that went there before. */
    private boolean namesWhereItemsPileUp(PathMention mention, ItemFiles files) throws IOException {
        if (!PILE_NAMERS.contains(mention.use())
                || !sharedWords.contains(mention.pattern())
                || Glob.isPattern(mention.pattern())) {
            return false;
        }
        if (mention.use() == PathMention.Use.DESTINATION
                && home.resolve(mention.pattern()).stream().anyMatch(found -> found.is(FileInfo.Kind.FOLDER))) {
            return true;
        }
        String folder = mention.pattern().replaceAll("^(\\./)+|/+\\.?$", "") + "/";
        return Stream.of(files.input(), files.output())
                .anyMatch(path -> Glob.escape(path).startsWith(folder));
    }
}

package org.favorgrid.broker;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.favorgrid.base.loop.LimitedExecutor;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.FolderQuery;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.JobFolderReader;

/**
 * Answers workers' questions about the job folder, off the broker's thread. Another lab is told only the names in the top folder,
 * and is given only the files that the job names.
 */
final class FolderQueryServer implements AutoCloseable {
    /** Is told when a named input has changed. */
    interface Listener {
        void changed(Blob input, IOException cause);
    }

    private record Question(WorkerId worker, long id) {}

    private static final int MAX_WAITING = 20_000;

    /**
     * If a folder has at most this many names, a question about one of them is answered with all of them, which saves
     * round trips.
     */
    private static final int NAMES_SENT_ALONG = 500;

    private static final FolderQuery.Answer NOT_YOURS =
            FolderQuery.Answer.failed("only what is named is shown to this worker");

    private final JobRequest request;
    private final LabId ownLab;
    private final FolderView view;
    private final InputServer inputs;
    private final Listener listener;
    private final Set<Question> underWay = ConcurrentHashMap.newKeySet();
    private final Set<String> largeFolders = ConcurrentHashMap.newKeySet();
    private final LimitedExecutor threads;

    FolderQueryServer(
            JobRequest request,
            LabId ownLab,
            FolderView view,
            InputServer inputs,
            LimitedExecutor threads,
            Listener listener) {
        this.threads = threads;
        this.request = request;
        this.ownLab = ownLab;
        this.view = view;
        this.inputs = inputs;
        this.listener = listener;
    }

    /** Answers on another thread. The peers have checked that the question comes from that worker. */
    void ask(WorkerId worker, WorkerReport.Ask ask, Consumer<FolderQuery.Answer> reply) {
        var question = new Question(worker, ask.id());
        if (underWay.size() >= MAX_WAITING || !underWay.add(question)) {
            reply.accept(FolderQuery.Answer.PENDING);
            return;
        }
        threads.execute(() -> {
            try {
                reply.accept(answer(ask.query(), !worker.lab().equals(ownLab)));
            } finally {
                underWay.remove(question);
            }
        });
    }

    FolderQuery.Answer answer(FolderQuery query, boolean otherLab) {
        try {
            if (query instanceof FolderQuery.Contents contents) {
                return contents(contents.files(), otherLab);
            }
            boolean isLimited = !isOutside(query);
            if (isLimited && request.mode() != FolderAccess.Mode.WHOLE) {
                return NOT_YOURS;
            }
            if (!isLimited && query instanceof FolderQuery.Names names) {
                return names(names, false);
            }
            if (query instanceof FolderQuery.Names names
                    && (!otherLab || names.folder().isEmpty())) {
                return otherLab && request.isHomeFolder()
                        ? FolderQuery.Answer.of(List.of(), true)
                        : names(names, otherLab);
            }
            if (otherLab && isLimited) {
                return NOT_YOURS;
            }
            return query instanceof FolderQuery.Find find
                    ? find(find.path())
                    : digests(((FolderQuery.Digests) query).paths());
        } catch (AccessDeniedException e) {
            return FolderQuery.Answer.DENIED;
        } catch (IOException | RuntimeException e) {
            // The error may name a path, so another lab gets only a general refusal.
            return otherLab
                    ? NOT_YOURS
                    : FolderQuery.Answer.failed(e instanceof IOException io ? FileTrees.describe(io) : e.toString());
        }
    }

    @Override
    public void close() {
        threads.close();
    }

    /** Beyond the job folder the view shows only what is named, so any worker of the job may ask about that. */
    private static boolean isOutside(FolderQuery query) {
        return query instanceof FolderQuery.Digests digests
                ? digests.paths().stream().allMatch(JobPaths::isOutside)
                : JobPaths.isOutside(
                        query instanceof FolderQuery.Find find ? find.path() : ((FolderQuery.Names) query).folder());
    }

    private FolderQuery.Answer find(String path) throws IOException {
        String folder = JobPaths.parent(path);
        if (!path.isEmpty()
                && !path.equals(JobPaths.OUTSIDE)
                && !view.isChanging()
                && !largeFolders.contains(folder)
                && isShown(folder)) {
            try {
                FolderQuery.Answer all = names(new FolderQuery.Names(folder, "", NAMES_SENT_ALONG), false);
                if (all.complete()) {
                    return all;
                }
            } catch (AccessDeniedException mayStillBeEntered) {
                // A folder that cannot be listed may still be entered, so its names are looked up one by one.
            }
            largeFolders.add(folder);
        }
        return FolderQuery.Answer.of(shown(path).stream().toList(), false);
    }

    private FolderQuery.Answer names(FolderQuery.Names query, boolean namesOnly) throws IOException {
        List<FileInfo> page = new ArrayList<>();
        long chars = 0;
        Optional<NavigableMap<String, FileInfo.Kind>> all = isShown(query.folder())
                ? view.list(query.folder(), query.most())
                : Optional.of(Collections.emptyNavigableMap());
        if (all.isEmpty()) {
            return FolderQuery.Answer.of(page, false);
        }
        for (var name : all.get().tailMap(query.after(), false).entrySet()) {
            if (page.size() == FolderQuery.MAX_FILES || 3 * chars > FolderQuery.MAX_BYTES) {
                return FolderQuery.Answer.of(page, false);
            }
            String path = JobPaths.child(query.folder(), name.getKey());
            Optional<FileInfo> file = namesOnly
                    ? Optional.of(FileInfo.nameOnly(path, name.getValue())).filter(any -> isShown(path))
                    : shown(path);
            file.ifPresent(page::add);
            chars += file.map(each -> each.path().length() + each.target().length())
                    .orElse(0);
        }
        return FolderQuery.Answer.of(page, true);
    }

    private FolderQuery.Answer digests(List<String> paths) throws IOException {
        List<FileInfo> files = new ArrayList<>();
        for (String path : paths) {
            try {
                Optional<FileInfo> file = shown(path);
                if (file.isPresent()) {
                    FileInfo hashed =
                            file.get().kind() == FileInfo.Kind.FILE ? view.withDigest(file.get()) : file.get();
                    inputs.offer(hashed);
                    files.add(hashed);
                }
            } catch (AccessDeniedException | JobFolderReader.ChangedException e) {
                // If several paths were asked for, this one is left out, since the other digests are still of use.
                if (paths.size() == 1) {
                    throw e;
                }
            }
        }
        return FolderQuery.Answer.of(files, false);
    }

    private FolderQuery.Answer contents(List<FileInfo> files, boolean otherLab) throws IOException {
        List<Bytes> contents = new ArrayList<>();
        for (FileInfo file : files) {
            boolean isOutside = JobPaths.isOutside(file.path());
            boolean named = (otherLab && !isOutside) || file.isOfManifest();
            try {
                if (named
                        || ((isOutside || request.mode() == FolderAccess.Mode.WHOLE)
                                && shown(file.path())
                                        .filter(now -> now.kind() == FileInfo.Kind.FILE)
                                        .isPresent())) {
                    contents.add(inputs.read(file, named));
                }
            } catch (IOException e) {
                if (named) {
                    listener.changed(file.blob(), e);
                }
            }
        }
        return new FolderQuery.Answer(List.of(), false, contents, false, "");
    }

    private Optional<FileInfo> shown(String path) throws IOException {
        return isShown(path) ? view.find(path) : Optional.empty();
    }

    private boolean isShown(String path) {
        return (path.isEmpty() || JobPaths.isPlain(path)) && !JobPaths.isDisposable(path) && !request.isWithheld(path);
    }
}

package org.favorgrid.spool.job;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.InertLinks;

/**
 * Puts a submission in the place of a job's last one, wholly or not at all. Everything is first prepared in a folder of its own and
 * flushed. Writing the list of changes there decides the matter, and from then on {@link #finish} can be repeated until it succeeds.
 */
public final class FolderUpdate {
    /** With more paths than this, one flush of the whole file system is quicker. */
    private static final int MAX_FLUSHED_SINGLY = 64;

    private final SpooledJob job;
    private final Path staging;
    private final Path changeList;

    /** The job as it will be, but with only the changed files in its folder, which are named by number. */
    private final SpooledJob next;

    public FolderUpdate(SpooledJob job) {
        this.job = job;
        staging = job.root().resolve("update");
        changeList = staging.resolve("changes");
        next = new SpooledJob(staging);
    }

    /**
     * Prepares the update and decides it.
     *
     * @param changes what is to be at each path that changes
     * @param replaced the paths among these whose files get other bytes. The other files only get their mode and time.
     * @param arrived finds the checked bytes of a blob, which may be given a second name
     */
    public void prepare(
            NavigableMap<String, ManifestEntry> changes,
            Set<String> replaced,
            HomeFiles home,
            Blob submission,
            Set<Blob> software,
            Function<Blob, Path> arrived)
            throws IOException {
        List<Path> written =
                new ArrayList<>(List.of(job.root().resolve("../.."), job.root().resolve(".."), job.root()));
        written.addAll(List.of(
                FileTrees.createPrivate(staging),
                FileTrees.createPrivate(next.folder()),
                FileTrees.createPrivate(next.software())));
        for (Blob blob : software) {
            written.add(next.software().resolve(blob.digest()));
            FileTrees.linkOrCopy(arrived.apply(blob), next.software().resolve(blob.digest()));
        }
        written.add(Files.copy(arrived.apply(submission), next.submission()));
        int number = 0;
        for (ManifestEntry change : changes.values()) {
            Path staged = staged(number++);
            if (replaced.contains(change.path())) {
                stage(change, arrived.apply(change.blob()), staged);
                written.add(staged);
            }
        }
        FileList.write(home.submitted().values(), HomeFiles.submittedList(next));
        FileList.write(home.fetched().values(), HomeFiles.fetchedList(next));
        written.addAll(List.of(HomeFiles.submittedList(next), HomeFiles.fetchedList(next)));
        flush(written);
        FileTrees.replace(changeList, draft -> FileList.write(changes.values(), draft));
    }

    /** Carries out an update that has been decided, and drops one that has not. The job must not be running. */
    public void finish() throws IOException {
        if (Files.exists(changeList)) {
            // Its files have the same inodes as those that the job may now append to.
            FileTrees.delete(job.incoming());
            List<Path> changed = apply(FileList.read(changeList));
            if (Files.exists(next.software())) {
                FileTrees.delete(job.software());
            }
            for (Path part : List.of(
                    next.software(), next.submission(), HomeFiles.submittedList(next), HomeFiles.fetchedList(next))) {
                if (Files.exists(part)) {
                    Files.move(part, job.root().resolve(part.getFileName()), StandardCopyOption.ATOMIC_MOVE);
                }
            }
            changed.add(job.root());
            flush(changed);
            Files.delete(changeList);
            FileTrees.sync(staging);
        }
        FileTrees.delete(staging);
    }

    /** No two files share an inode, since a job appends in place, and knows its files by their stamps. */
    private static void stage(ManifestEntry file, Path bytes, Path staged) throws IOException {
        if (file.blob().size() == 0) {
            Files.createFile(staged);
        } else if (FileState.of(bytes).links() == 1) {
            FileTrees.linkOrCopy(bytes, staged);
        } else {
            Files.copy(bytes, staged);
        }
    }

    /** Returns what must be flushed. */
    private List<Path> apply(NavigableMap<String, ManifestEntry> changes) throws IOException {
        List<Path> changed = new ArrayList<>(List.of(FileTrees.createPrivate(job.folder())));
        int number = 0;
        for (ManifestEntry change : changes.values()) {
            put(change, place(change), staged(number++));
        }
        for (ManifestEntry change : changes.descendingMap().values()) {
            Path place = place(change);
            FileState.Type type = FileState.of(place).type();
            if (change.kind() == ManifestEntry.Kind.DELETED && type == FileState.Type.FOLDER) {
                // It stays if it holds outputs that have not been fetched.
                place.toFile().delete();
            } else if (type == FileState.Type.FOLDER || type == FileState.Type.FILE) {
                // The peer must be able to read what the user could read as one of a group.
                FileTrees.setModeAndTime(
                        place, change.mode() | (type == FileState.Type.FOLDER ? 0500 : 0400), change.modified());
                changed.add(place);
            }
        }
        return changed;
    }

    /** The folders above a change are changes too, and come before it. So no path leads through a link. */
    private static void put(ManifestEntry change, Path place, Path staged) throws IOException {
        FileState there = FileState.of(place);
        boolean isFolder = there.type() == FileState.Type.FOLDER;
        if (isFolder) {
            FileTrees.setMode(place, there.mode() | 0700);
        }
        switch (change.kind()) {
            case FOLDER -> {
                if (!isFolder) {
                    FileTrees.delete(place);
                    Files.createDirectory(place);
                }
            }
            case FILE -> {
                if (Files.exists(staged)) {
                    FileTrees.delete(place);
                    Files.move(staged, place, StandardCopyOption.ATOMIC_MOVE);
                }
            }
            case LINK -> {
                FileTrees.delete(place);
                InertLinks.create(place, change.target());
                Files.getFileAttributeView(place, BasicFileAttributeView.class, NOFOLLOW_LINKS)
                        .setTimes(FileTime.from(change.modified(), TimeUnit.NANOSECONDS), null, null);
            }
            default -> {
                if (there.exists() && !isFolder) {
                    Files.delete(place);
                }
            }
        }
    }

    private Path place(ManifestEntry change) {
        return FileNames.resolve(job.folder(), change.path());
    }

    private Path staged(int number) {
        return next.folder().resolve(Integer.toString(number));
    }

    private void flush(List<Path> paths) throws IOException {
        if (paths.size() > MAX_FLUSHED_SINGLY) {
            FileTrees.syncFileSystem(job.root());
            return;
        }
        for (Path path : paths) {
            FileTrees.sync(path);
        }
    }
}

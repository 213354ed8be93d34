package org.favorgrid.broker;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.input.ProxyInputStream;
import org.favorgrid.base.LruMap;
import org.favorgrid.broker.journal.FileTable;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.software.JobSoftware;
import org.favorgrid.broker.storage.FolderStorage;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FolderQuery;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.JobFolderReader;

/**
 * Serves the job's inputs to workers, straight from the job folder. Another lab gets only the files that the job names, and the
 * software that is meant for it. Any thread may use it.
 */
final class InputServer {
    /**
     * Reports that a named input has changed since the job was planned. The user who submitted the job has to correct
     * that.
     */
    static final class NamedInputChanged extends IOException {
        NamedInputChanged(String path) {
            super(new JobFolderReader.ChangedException(path).getMessage());
        }
    }

    private record Sent(WorkerId worker, Blob blob) {}

    private static final int MAX_REMEMBERED = 50_000;

    private final FolderStorage folder;

    private final Journal journal;
    private final FolderView view;
    private final Optional<JobSoftware> software;
    private final FolderQueryServer.Listener listener;
    private final AtomicLong bytesSent = new AtomicLong();
    private final Set<Sent> sentInline = Collections.newSetFromMap(new LruMap<>(MAX_REMEMBERED));

    /** The large files that tasks have opened and that are in no manifest. Only those beyond the job folder are for other labs too. */
    private final Map<Blob, FileInfo> opened = Collections.synchronizedMap(new LruMap<>(MAX_REMEMBERED));

    InputServer(
            FolderStorage folder,
            Journal journal,
            FolderView view,
            Optional<JobSoftware> software,
            FolderQueryServer.Listener listener) {
        this.software = software;
        this.listener = listener;
        this.folder = folder;

        this.journal = journal;
        this.view = view;
    }

    long bytesSent() {
        return bytesSent.get();
    }

    /**
     * Remembers a large file whose digest a worker of this lab has been told, so that the worker can ask for it by that
     * digest.
     */
    void offer(FileInfo hashed) {
        if (hashed.size() > FolderQuery.SMALL_FILE_BYTES) {
            opened.merge(
                    hashed.blob(),
                    hashed,
                    (old, same) -> JobPaths.isOutside(old.path()) && !JobPaths.isOutside(same.path()) ? old : same);
        }
    }

    InputStream open(Blob blob, long offset, boolean otherLab) throws IOException {
        Optional<InputStream> packed = software.isEmpty()
                ? Optional.empty()
                : software.get().open(blob, offset, otherLab, damage -> listener.changed(blob, damage));
        if (packed.isPresent()) {
            return counted(packed.get());
        }
        Optional<InputStream> kept = kept(blob, otherLab);
        if (kept.isPresent()) {
            kept.get().skipNBytes(offset);
            return kept.get();
        }
        FileInfo unnamed = Optional.ofNullable(opened.get(blob))
                .filter(file -> !otherLab || JobPaths.isOutside(file.path()))
                .orElse(null);
        FileChannel channel =
                unnamed == null || !journal.files().holding(blob).isEmpty() ? openNamed(blob) : view.open(unnamed);
        return counted(Blobs.first(blob.size() - offset, Channels.newInputStream(channel.position(offset))));
    }

    private InputStream counted(InputStream sent) {
        return new ProxyInputStream(sent) {
            @Override
            protected void afterRead(int read) {
                bytesSent.addAndGet(Math.max(0, read));
            }
        };
    }

    /** Returns a small file's bytes, after checking them against its digest. */
    Bytes read(FileInfo file, boolean otherLab) throws IOException {
        var bytes = new Bytes(Blobs.read(
                blob -> Channels.newInputStream(otherLab || file.isOfManifest() ? openNamed(blob) : view.open(file)),
                file.blob()));
        bytesSent.addAndGet(file.size());
        return bytes;
    }

    FileChannel openNamed(Blob blob) throws IOException {
        List<FileTable.Planned> files = journal.files().holding(blob);
        if (files.isEmpty()) {
            throw new IOException("that is no input of this job");
        }
        for (FileTable.Planned input : files) {
            Optional<FileChannel> found = openIfSame(input, blob);
            if (found.isPresent()) {
                return found.get();
            }
        }
        throw new NamedInputChanged(files.get(0).path());
    }

    /** Returns the small named files that this worker has not been sent. Only the broker's thread may call it. */
    List<Bytes> smallInputs(WorkerId worker, Attempt attempt) {
        List<Bytes> inline = new ArrayList<>(0);
        long room = Limits.INLINE_TOTAL_BYTES;
        for (ManifestEntry entry : attempt.inputs().entries()) {
            Blob blob = entry.blob();
            if (blob.size() > 0
                    && blob.size() <= Math.min(room, Limits.INLINE_BLOB_BYTES)
                    && sentInline.add(new Sent(worker, blob))) {
                try {
                    inline.add(read(FileInfo.of(entry), true));
                    room -= blob.size();
                } catch (IOException notAsPlanned) {
                    // The worker will ask for the file itself, and a changed input is dealt with then.
                }
            }
        }
        return inline;
    }

    /** Opens a blob that the journal stores itself, which is a listing or part of a checkpoint. */
    private Optional<InputStream> kept(Blob blob, boolean otherLab) throws IOException {
        Optional<byte[]> listing = journal.files().listing(blob);
        if (listing.isPresent()) {
            return Optional.of(new ByteArrayInputStream(listing.get()));
        }
        Optional<Long> saver = journal.checkpoints()
                .holding(blob)
                .filter(attempt -> !otherLab || !journal.checkpoints().isPrivate(attempt));
        try {
            return saver.isEmpty()
                    ? Optional.empty()
                    : Optional.of(journal.attempts().blobsOf(saver.get()).open(blob));
        } catch (NoSuchFileException gone) {
            return Optional.empty();
        }
    }

    private Optional<FileChannel> openIfSame(FileTable.Planned input, Blob blob) throws IOException {
        try {
            FileInfo shown =
                    JobPaths.isPlain(input.path()) ? view.find(input.path()).orElse(null) : null;
            if (shown != null
                    && shown.kind() == FileInfo.Kind.FILE
                    && shown.size() == blob.size()
                    && (shown.stamp().equals(input.stamp())
                            || view.withDigest(shown).blob().equals(blob))) {
                return Optional.of(view.open(shown));
            }
        } catch (JobFolderReader.ChangedException | FileSystemException perhapsJustReplaced) {
            // The file may just have been replaced, so the trash is searched below.
        }
        // A listed input may be outside the folder. A listed input or a stream's input is in the trash if the job has
        // replaced it.
        List<Path> places = new ArrayList<>(List.of(folder.locate(input.path())));
        // A lab goes on with a plan over several runs, each of which has its own trash.
        Path trash = journal.folder().trash();
        for (Path ofRun : JobPaths.isPlain(input.path()) && Files.isDirectory(trash)
                ? FileTrees.children(trash)
                : List.<Path>of()) {
            places.add(FileNames.resolve(ofRun, input.path()));
        }
        for (Path file : places) {
            try {
                Path real = file.toRealPath();
                FileState state = FileState.of(real);
                if (state.type() == FileState.Type.FILE
                        && state.size() == blob.size()
                        && (state.stamp().equals(input.stamp())
                                || Blobs.hash(real).equals(blob))) {
                    return Optional.of(FileChannel.open(real));
                }
            } catch (FileSystemException gone) {
                // The file is not at this path, but it may be at the next one.
            }
        }
        return Optional.empty();
    }
}

package org.favorgrid.spool.backup;

import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.FormatVersion;
import org.favorgrid.base.Require;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.JournalRecovery;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.MemberNames;
import org.favorgrid.spool.backup.SpoolArchive.Item;
import org.favorgrid.spool.job.JobRecord;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.InertLinks;

/** Unpacks a {@link SpoolArchive} into an empty spool. All links become {@link InertLinks}, so no path leads out of that. */
public final class SpoolArchiveReader {
    private record Folder(int mode, long modified) {}

    private final DataInputStream in;
    private final Path spool;

    /** The current job's, which get their modes and times when all is in them. */
    private final NavigableMap<String, Folder> folders = new TreeMap<>();

    private SpoolArchiveReader(DataInputStream in, Path spool) {
        this.in = in;
        this.spool = spool;
    }

    /** Returns how many jobs there were, once they are on disk. */
    public static int unpack(InputStream archive, Path spool) throws IOException {
        try (var items = new ZstdInputStreamNoFinalizer(archive)) {
            FormatVersion.refuseNewer(
                    "the backup of the jobs", new DataInputStream(archive).readInt(), SpoolArchive.FORMAT);
            int jobs = new SpoolArchiveReader(
                            new DataInputStream(new BufferedInputStream(items, 1 << 16)),
                            FileTrees.createPrivate(spool))
                    .readAll();
            FileTrees.syncFileSystem(spool);
            return jobs;
        } catch (EOFException | ZstdIOException | IllegalArgumentException e) {
            throw new FavorException("the jobs in the backup are damaged. Copy it again, or use another backup.", e);
        }
    }

    private int readAll() throws IOException {
        int jobs = 0;
        Item item = item();
        for (; item == Item.JOB; jobs++) {
            String user = in.readUTF();
            MemberNames.check(user);
            var job = new SpooledJob(FileTrees.createPrivate(spool.resolve(user).resolve(name())));
            for (item = item(); item != Item.JOB && item != Item.END; item = item()) {
                put(job, item);
            }
            complete(job);
        }
        Require.that(item == Item.END, "a file belongs to no job");
        return jobs;
    }

    private void put(SpooledJob job, Item item) throws IOException {
        String path = in.readUTF();
        Require.that(JobPaths.isPlain(path), "a path leads out of its job");
        int mode = in.readInt() & 0777;
        long modified = in.readLong();
        Path place = FileNames.resolve(job.root(), path);
        FileState.Type there = FileState.of(place).type();
        if (there != FileState.Type.MISSING && (item != Item.FOLDER || there != FileState.Type.FOLDER)) {
            FileTrees.delete(place);
        }
        switch (item) {
            case FOLDER -> {
                Files.createDirectories(place);
                folders.put(path, new Folder(mode, modified));
            }
            case FILE -> {
                try (OutputStream out = Files.newOutputStream(place, StandardOpenOption.CREATE_NEW)) {
                    for (int length = in.readInt(); length != 0; length = in.readInt()) {
                        Require.that(length > 0 && length <= SpoolArchive.CHUNK_BYTES, "a chunk is too long");
                        out.write(Blobs.readExactly(in, length));
                    }
                }
                FileTrees.setModeAndTime(place, mode, modified);
            }
            case LINK -> InertLinks.create(place, in.readUTF());
            case SHARED -> FileTrees.linkOrCopy(FileNames.resolve(job.root().resolveSibling(name()), path), place);
            default -> {}
        }
    }

    private void complete(SpooledJob job) throws IOException {
        for (var folder : folders.descendingMap().entrySet()) {
            Path place = FileNames.resolve(job.root(), folder.getKey());
            if (FileState.of(place).type() == FileState.Type.FOLDER) {
                FileTrees.setModeAndTime(
                        place,
                        folder.getValue().mode() | 0500,
                        folder.getValue().modified());
            }
        }
        folders.clear();
        if (JobRecord.read(job)
                        .filter(record -> record.state() == JobState.RUNNING)
                        .isPresent()
                && Files.exists(job.state().journal())) {
            try (Journal journal = JournalRecovery.openAtLab(job.state(), false)) {
                // Its files have new stamps. So it must be planned again, as after another boot, which checks each
                // result.
                journal.plannedAtLab("restored");
                journal.commit();
            }
        }
    }

    private String name() throws IOException {
        String name = in.readUTF();
        Require.hex(name, 12, "that is no job's name");
        return name;
    }

    private Item item() throws IOException {
        return Item.valueOf(in.readUTF());
    }
}

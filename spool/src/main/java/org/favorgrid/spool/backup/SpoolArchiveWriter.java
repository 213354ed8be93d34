package org.favorgrid.spool.backup;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.NotLinkException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.lab.PeerHandle;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.spool.Spool;
import org.favorgrid.spool.backup.SpoolArchive.Item;
import org.favorgrid.spool.job.JobRecord;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.store.DamagedDatabaseException;
import org.favorgrid.store.Database;
import org.favorgrid.store.DigestCache;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.FolderLock;
import org.favorgrid.store.InertLinks;
import org.favorgrid.store.WriteAheadLogCheck;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a {@link SpoolArchive}. A running job is copied as it goes on, and is then held still for a second pass, which copies what has
 * changed and the journal. So the archive has each job as a killed peer would have left it.
 */
public final class SpoolArchiveWriter implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolArchiveWriter.class);

    /** The operator's request for the archive of a running peer. */
    private static final String OPERATION = "back-up-jobs";

    /** A job may be held still meanwhile, so speed matters most. */
    private static final int LEVEL = 1;

    private final DataOutputStream out;
    private final byte[] buffer = new byte[SpoolArchive.CHUNK_BYTES];

    /** The first job that had each pack or layer, by its user and path. */
    private final Map<String, String> software = new HashMap<>();

    /** The stamps of what has been written of the current job. */
    private final Map<String, String> written = new HashMap<>();

    private SpoolArchiveWriter(OutputStream stream) throws IOException {
        new DataOutputStream(stream).writeInt(SpoolArchive.FORMAT);
        out = new DataOutputStream(new BufferedOutputStream(
                new ZstdOutputStreamNoFinalizer(CloseShieldOutputStream.wrap(stream), LEVEL), 1 << 16));
    }

    public static void offerAt(PeerHandle peer, Spool spool) {
        peer.offerToOperator(OPERATION, (lab, request, answer) -> write(spool, answer));
    }

    /** Writes the jobs of a lab on this machine, whether or not its peer runs. */
    @SuppressWarnings("try") // the lock is only held
    public static void write(LabFolder lab, OutputStream stream) throws IOException {
        Optional<FolderLock> lock = FolderLock.tryTake(lab.root());
        if (lock.isEmpty()) {
            try (var operator = new OperatorSession(lab);
                    InputStream archive = operator.requests().ask(OPERATION, InputStream::nullInputStream)) {
                archive.transferTo(stream);
            } catch (IOException e) {
                throw new FavorException(
                        "cannot copy the lab's jobs: " + FileTrees.describe(e) + ". No backup was made.", e);
            }
            return;
        }
        try (FolderLock held = lock.get();
                var writer = new SpoolArchiveWriter(stream)) {
            for (SpooledJob job : Spool.foldersIn(FileTrees.createPrivate(lab.spool()))) {
                if (Files.exists(JobRecord.file(job))) {
                    writer.begin(job);
                    writer.complete(job);
                }
            }
            writer.end();
        }
    }

    @SuppressWarnings("try") // the lock is only held
    public static void write(Spool spool, OutputStream stream) throws IOException {
        try (var writer = new SpoolArchiveWriter(stream)) {
            for (SpooledJob job : spool.records().keySet()) {
                try (Closeable lock = spool.awaitReading(job)) {
                    if (spool.record(job).isPresent()) {
                        writer.begin(job);
                        writer.walk(job, "", new HashSet<>(), false);
                        spool.host().whileStill(job, () -> writer.complete(job));
                    }
                }
            }
            writer.end();
        }
    }

    @Override
    public void close() throws IOException {
        out.close();
    }

    private void begin(SpooledJob job) throws IOException {
        written.clear();
        out.writeUTF(Item.JOB.name());
        out.writeUTF(job.user());
        out.writeUTF(FileNames.of(job.root()));
    }

    private void complete(SpooledJob job) throws IOException {
        // The record comes first, since it may say that a job runs whose journal has ended, but not the reverse.
        Set<String> present = new HashSet<>();
        walk(job, "", present, true);
        for (String path : written.keySet()) {
            if (!present.contains(path)) {
                header(Item.REMOVED, path, FileState.MISSING);
            }
        }
        for (Path database : List.of(job.state().journal(), job.fetches())) {
            if (Files.exists(database)) {
                addDatabase(job, database);
            }
        }
    }

    private void addDatabase(SpooledJob job, Path database) throws IOException {
        Path copy = job.state().root().resolve("backup-copy");
        try {
            Files.deleteIfExists(copy);
            Database.copy(database, copy);
            file(job.root().relativize(database).toString(), copy, FileState.of(copy));
        } catch (DamagedDatabaseException e) {
            LOG.warn("the backup lacks {}, which is damaged", database);
        } finally {
            Files.deleteIfExists(copy);
        }
    }

    private void end() throws IOException {
        out.writeUTF(Item.END.name());
    }

    private void walk(SpooledJob job, String folder, Set<String> present, boolean isStill) throws IOException {
        List<Path> children;
        try {
            children = FileTrees.children(FileNames.resolve(job.root(), folder));
        } catch (NoSuchFileException | NotDirectoryException goneMeanwhile) {
            return;
        }
        for (Path child : children) {
            String path = JobPaths.child(folder, FileNames.of(child));
            FileState state = FileState.of(child);
            // A young file could change again and keep its stamp.
            boolean isDue = isStill || state.type() == FileState.Type.FOLDER || DigestCache.isSettled(state);
            if (!state.exists() || !isDue || !isKept(job, child)) {
                continue;
            }
            if (state.stamp().equals(written.get(path)) || add(job, path, child, state)) {
                written.put(path, state.stamp());
                present.add(path);
                if (state.type() == FileState.Type.FOLDER) {
                    walk(job, path, present, isStill);
                }
            }
        }
    }

    /** Databases are copied through SQLite, and the rest of a job's state belongs to the process that has it open. */
    private static boolean isKept(SpooledJob job, Path path) {
        JobStateDirectory state = job.state();
        return state.root().equals(path.getParent())
                ? List.of(state.attempts(), state.trash(), state.aside(), state.appending())
                        .contains(path)
                : !path.equals(job.incoming())
                        && !WriteAheadLogCheck.files(job.fetches()).contains(path);
    }

    /** Returns false if it has gone, or cannot be read. */
    private boolean add(SpooledJob job, String path, Path place, FileState state) throws IOException {
        String name = FileNames.of(job.root());
        String first = job.software().equals(place.getParent())
                ? software.computeIfAbsent(job.user() + "/" + path, any -> name)
                : name;
        try {
            if (!first.equals(name)) {
                header(Item.SHARED, path, state);
                out.writeUTF(first);
            } else if (state.type() == FileState.Type.FOLDER) {
                header(Item.FOLDER, path, state);
            } else if (state.type() == FileState.Type.LINK) {
                String target = InertLinks.target(place);
                header(Item.LINK, path, state);
                out.writeUTF(target);
            } else {
                file(path, place, state);
            }
            return true;
        } catch (NoSuchFileException | NotLinkException goneMeanwhile) {
            return false;
        } catch (AccessDeniedException e) {
            LOG.warn("the backup lacks {}, which its task has made unreadable", Texts.printable(place.toString()));
            return false;
        }
    }

    private void file(String path, Path place, FileState state) throws IOException {
        try (InputStream in = Files.newInputStream(place, NOFOLLOW_LINKS)) {
            header(Item.FILE, path, state);
            for (int read = buffer.length; read > 0; ) {
                read = in.readNBytes(buffer, 0, buffer.length);
                out.writeInt(read);
                out.write(buffer, 0, read);
            }
        }
    }

    private void header(Item item, String path, FileState state) throws IOException {
        out.writeUTF(item.name());
        out.writeUTF(path);
        out.writeInt(state.mode());
        out.writeLong(state.modified());
    }
}

package org.favorgrid.software.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IOConsumer;
import org.favorgrid.protocol.Blob;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/**
 * Keeps the packs and image layers that a user's jobs have needed, so that none is made or pulled twice. Several processes
 * may use it at once, without a lock: a file appears whole and never changes, and each job holds hard links to its own.
 * Safe for many threads.
 */
public final class SoftwareStore {
    public static final long CAPACITY = 20L << 30;
    private static final Duration KEPT_UNUSED = Duration.ofDays(30);

    private final Path shared;
    private final Path held;

    /**
     * Opens the store for one job.
     *
     * @param shared the folder of all jobs
     * @param held the job's own folder, on the same file system. What is there stays until its owner deletes it.
     */
    public SoftwareStore(Path shared, Path held) throws IOException {
        this.shared = FileTrees.createPrivate(shared);
        this.held = FileTrees.createPrivate(held);
    }

    /** Drops all that no job holds from the folder of all jobs, if that exists. Returns the bytes freed. */
    public static long clear(Path shared) throws IOException {
        long freed = 0;
        for (Path file : Files.isDirectory(shared) ? FileTrees.children(shared) : List.<Path>of()) {
            freed += FileState.of(file).links() == 1 ? FileTrees.delete(file) : 0;
        }
        return freed;
    }

    /** Returns where a blob is that the job holds. */
    public Path file(Blob blob) {
        return held.resolve(blob.digest());
    }

    /** Makes the job hold the blob, if the store has it. */
    public boolean hold(Blob blob) throws IOException {
        Path stored = shared.resolve(blob.digest());
        if (!Files.exists(file(blob)) && stored.toFile().length() == blob.size()) {
            try {
                FileTrees.linkOrCopy(stored, file(blob));
                Files.setLastModifiedTime(stored, FileTime.from(Instant.now()));
            } catch (NoSuchFileException | FileAlreadyExistsException justDroppedOrHeld) {
                // What the job holds now is the answer.
            }
        }
        return file(blob).toFile().length() == blob.size() && Files.exists(file(blob));
    }

    /** Stores what the writer writes, and makes the job hold it. */
    public Blob add(IOConsumer<OutputStream> writer) throws IOException {
        Path partial = Files.createTempFile(held, "new", ".partial");
        try {
            MessageDigest digest = Blob.newDigest();
            try (var out =
                    new BufferedOutputStream(new DigestOutputStream(Files.newOutputStream(partial), digest), 1 << 16)) {
                writer.accept(out);
            }
            Blob blob = Blob.of(digest.digest(), Files.size(partial));
            publish(Files.move(partial, file(blob), StandardCopyOption.ATOMIC_MOVE), shared.resolve(blob.digest()));
            return blob;
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    /** Makes a private folder on the store's disk, which the caller deletes. */
    public Path temporaryFolder() throws IOException {
        return Files.createTempDirectory(held, "unpacked");
    }

    /** Returns what was last remembered under the key, unless it has been dropped since. */
    public Optional<byte[]> recall(String key) throws IOException {
        try {
            Files.setLastModifiedTime(noteFile(key), FileTime.from(Instant.now()));
            return Optional.of(Files.readAllBytes(noteFile(key))).filter(note -> note.length > 0);
        } catch (NoSuchFileException never) {
            return Optional.empty();
        }
    }

    /** Remembers a few bytes for later jobs, such as which pack a set of files became. */
    public void remember(String key, byte[] note) throws IOException {
        Files.move(
                Files.write(Files.createTempFile(held, "note", ".partial"), note),
                noteFile(key),
                StandardCopyOption.ATOMIC_MOVE);
    }

    /** Drops a blob whose bytes were found damaged, so that the next run makes it again. */
    public void discard(Blob blob) throws IOException {
        Files.deleteIfExists(shared.resolve(blob.digest()));
        Files.deleteIfExists(file(blob));
    }

    /** Drops what no job holds and has gone unused for long, and then the oldest until the store is within its capacity and half of the disk's room. */
    public void trim() throws IOException {
        record Stored(Path file, FileState state) {}
        List<Stored> all = new ArrayList<>();
        for (Path file : FileTrees.children(shared)) {
            all.add(new Stored(file, FileState.of(file)));
        }
        all.sort(Comparator.comparingLong(each -> each.state().modified()));
        long used = all.stream().mapToLong(each -> each.state().size()).sum();
        long room = Math.min(CAPACITY, (used + shared.toFile().getUsableSpace()) / 2);
        long old = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis() - KEPT_UNUSED.toMillis());
        for (Stored each : all) {
            if (each.state().links() == 1 && (used > room || each.state().modified() < old)) {
                Files.deleteIfExists(each.file());
                used -= each.state().size();
            }
        }
    }

    private void publish(Path file, Path place) throws IOException {
        Path staged = held.resolve(UUID.randomUUID() + ".partial");
        FileTrees.linkOrCopy(file, staged);
        Files.move(staged, place, StandardCopyOption.ATOMIC_MOVE);
    }

    private Path noteFile(String key) {
        return shared.resolve(Blob.of(key.getBytes(UTF_8)).digest() + ".note");
    }
}

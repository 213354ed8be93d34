package org.favorgrid.worker.software.layer;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IOSupplier;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Software;
import org.favorgrid.store.FileTrees;

/**
 * One unpacked layer. Its files lie side by side, each named by its number in the layer's index, so no path from the
 * archive touches the disk.
 */
public final class LayerFolder {
    private static final int BUFFER_BYTES = 256 * 1024;

    private LayerFolder() {}

    /**
     * Unpacks an archive into a new folder. The caller deletes that after a failure.
     *
     * @throws BadLayerException if the archive cannot be read, even if the cause is a failure of the stream
     */
    public static void unpack(InputStream archive, Path folder, DiskBudget budget) throws IOException {
        budget.charge(3 * DiskBudget.BLOCK_BYTES);
        Files.createDirectory(folder);
        byte[] buffer = new byte[BUFFER_BYTES];
        try (var index = new IndexFile(folder, budget);
                LayerReader reader = parse(() -> new LayerReader(archive))) {
            for (int number = 0; ; number++) {
                IndexEntry entry = parse(reader::next).orElse(null);
                if (entry == null) {
                    return;
                }
                if (number == Software.MAX_FILES) {
                    throw MergedTree.tooManyFiles();
                }
                if (entry.kind() == IndexEntry.Kind.FILE) {
                    if (entry.size() < 0 || entry.size() > Limits.BLOB_BYTES) {
                        throw new BadLayerException(entry.path(), "is larger than the limit of 1 TiB");
                    }
                    budget.charge((entry.size() / DiskBudget.BLOCK_BYTES + 1) * DiskBudget.BLOCK_BYTES);
                    entry = write(entry, reader, file(folder, number), buffer);
                }
                index.add(entry);
            }
        }
    }

    /** Says whether every file still has the size and time that the index gives it. */
    public static boolean isIntact(Path folder) throws IOException {
        return IndexFile.allPass(
                folder, (entry, number) -> entry.kind() != IndexEntry.Kind.FILE || entry.matches(file(folder, number)));
    }

    static Path file(Path folder, int number) {
        return folder.resolve(Integer.toString(number));
    }

    /** Returns the entry with its time as the file system keeps it, which may be coarser. */
    private static IndexEntry write(IndexEntry entry, LayerReader reader, Path file, byte[] buffer) throws IOException {
        try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW)) {
            for (long left = entry.size(); left > 0; left -= buffer.length) {
                int length = (int) Math.min(left, buffer.length);
                parse(() -> {
                    reader.readFully(buffer, length);
                    return buffer;
                });
                out.write(buffer, 0, length);
            }
        }
        FileTrees.setModeAndTime(file, entry.mode(), entry.modified());
        long kept = Files.getLastModifiedTime(file).to(TimeUnit.NANOSECONDS);
        return new IndexEntry(entry.kind(), entry.path(), "", entry.size(), entry.mode(), kept);
    }

    /** Runs a step of reading. The libraries refuse some archives with unchecked exceptions, and recurse on each empty gzip member. */
    private static <T> T parse(IOSupplier<T> step) throws IOException {
        try {
            return step.get();
        } catch (BadLayerException e) {
            throw e;
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw new BadLayerException("it is not a whole tar archive, plain or under gzip or zstd ("
                    + Texts.brief(Texts.printable(String.valueOf(e.getMessage())), 200) + ")");
        }
    }
}

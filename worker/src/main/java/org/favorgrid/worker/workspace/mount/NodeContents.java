package org.favorgrid.worker.workspace.mount;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.store.JobFolderReader;
import org.favorgrid.worker.workspace.FileRangeCopy;
import org.favorgrid.worker.workspace.OutputList;

/**
 * Reads and writes the contents of a {@link TaskFileSystem}'s files. A file of the job folder is copied only when a task
 * overwrites some of its original bytes. A small file is held in memory, since making and deleting one on disk costs more than all else
 * that is done with it.
 */
final class NodeContents {
    /** Opens a file of the job folder. */
    interface Opener {
        FileChannel open(FileInfo file) throws IOException;
    }

    private record Key(long node, boolean isData) {}

    /** The most descriptors that the worker holds for a task, however many files that has open. */
    private static final int MAX_OPEN = 4;

    private static final int MAX_HELD_FILE_BYTES = 64 * 1024;
    private static final int MAX_HELD_BYTES = 4 << 20;

    private final Path folder;
    private final Opener opener;
    private final Map<Key, FileChannel> open = new LinkedHashMap<>(8, 0.75f, true);

    private volatile int heldBytes;

    NodeContents(Path folder, Opener opener) {
        this.folder = folder;
        this.opener = opener;
    }

    /** The bytes that would be on disk if no file were held in memory. Any thread may ask. */
    int heldBytes() {
        return heldBytes;
    }

    /** Waits until the file's base is here. */
    void fetch(Inode file) throws IOException {
        if (file.baseBytes > 0) {
            channel(file, false);
        }
    }

    void read(Inode file, long offset, ByteBuffer into) throws IOException {
        long end = Math.min(file.size, offset + into.remaining());
        if (file.held.length > 0) {
            into.put(file.held, (int) Math.min(offset, end), (int) Math.max(0, end - offset));
            return;
        }
        int limit = into.limit();
        for (long at = offset; at < end; ) {
            boolean isData = at >= file.baseBytes;
            into.limit(into.position() + (int) ((isData ? end : Math.min(end, file.baseBytes)) - at));
            int read = channel(file, isData).read(into, isData ? at - file.baseBytes : at);
            if (read < 0) {
                throw new JobFolderReader.ChangedException(file.origin);
            }
            at += read;
        }
        into.limit(limit);
    }

    void write(Inode file, long offset, ByteBuffer bytes) throws IOException {
        long size = Math.max(file.size, offset + bytes.remaining());
        if (!file.hasData
                && file.baseBytes == 0
                && size <= MAX_HELD_FILE_BYTES
                && heldBytes + size - file.size <= MAX_HELD_BYTES) {
            resizeHeld(file, (int) size);
            bytes.get(file.held, (int) offset, bytes.remaining());
            file.size = size;
            return;
        }
        moveToDisk(file);
        if (offset < file.baseBytes) {
            copyBase(file);
        }
        long at = offset;
        while (bytes.hasRemaining()) {
            at += channel(file, true).write(bytes, at - file.baseBytes);
        }
        file.size = size;
    }

    void resize(Inode file, long size) throws IOException {
        file.baseBytes = Math.min(file.baseBytes, size);
        if (size > file.size) {
            write(file, size - 1, ByteBuffer.allocate(1));
        } else if (file.hasData) {
            channel(file, true).truncate(size - file.baseBytes);
        } else if (file.held.length > 0) {
            resizeHeld(file, (int) size);
        }
        file.size = size;
    }

    /** Moves the file's private data to the outputs: all of its bytes, or only those added to its base. */
    Blob take(Inode file, boolean whole, OutputList outputs) throws IOException {
        if (file.held.length > 0) {
            Blob blob = outputs.keep(file.held);
            resizeHeld(file, 0);
            return blob;
        }
        if (whole) {
            copyBase(file);
        }
        channel(file, true);
        close(file);
        file.hasData = false;
        return outputs.keep(dataOf(file));
    }

    void discard(Inode file) throws IOException {
        resizeHeld(file, 0);
        close(file);
        if (file.hasData) {
            file.hasData = false;
            Files.deleteIfExists(dataOf(file));
        }
    }

    void closeAll() throws IOException {
        for (FileChannel channel : open.values()) {
            channel.close();
        }
        open.clear();
    }

    private void resizeHeld(Inode file, int size) {
        if (size != file.held.length) {
            heldBytes = heldBytes + size - file.held.length;
            file.held = Arrays.copyOf(file.held, size);
        }
    }

    private void moveToDisk(Inode file) throws IOException {
        for (ByteBuffer held = ByteBuffer.wrap(file.held); held.hasRemaining(); ) {
            channel(file, true).write(held, held.position());
        }
        resizeHeld(file, 0);
    }

    private void copyBase(Inode file) throws IOException {
        if (file.baseBytes == 0) {
            return;
        }
        Path whole = folder.resolve("whole");
        try (FileChannel out = FileChannel.open(
                whole, StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.WRITE)) {
            FileRangeCopy.copy(channel(file, false), file.baseBytes, out, file.origin);
            if (file.hasData) {
                FileRangeCopy.copy(channel(file, true), file.size - file.baseBytes, out, file.origin);
            }
        }
        close(file);
        Files.move(whole, dataOf(file), StandardCopyOption.ATOMIC_MOVE);
        file.hasData = true;
        file.baseBytes = 0;
    }

    private FileChannel channel(Inode file, boolean isData) throws IOException {
        var key = new Key(file.id, isData);
        FileChannel channel = open.get(key);
        // An interrupt closes the channel that was in use.
        if (channel == null || !channel.isOpen()) {
            if (open.size() == MAX_OPEN) {
                close(open.keySet().iterator().next());
            }
            channel = isData
                    ? FileChannel.open(
                            dataOf(file), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)
                    : opener.open(requireNonNull(file.base));
            file.hasData |= isData;
            open.put(key, channel);
        }
        return channel;
    }

    private void close(Inode file) throws IOException {
        close(new Key(file.id, true));
        close(new Key(file.id, false));
    }

    private void close(Key key) throws IOException {
        FileChannel channel = open.remove(key);
        if (channel != null) {
            channel.close();
        }
    }

    private Path dataOf(Inode file) {
        return folder.resolve(Long.toString(file.id));
    }
}

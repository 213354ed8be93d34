package org.favorgrid.worker.fuse;

import static java.util.Objects.requireNonNull;

import com.sun.jna.Memory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.FileStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.store.FileNames;
import org.favorgrid.worker.fuse.FuseFileSystem.FolderEntry;
import org.favorgrid.worker.fuse.FuseFileSystem.OpenFlags;
import org.favorgrid.worker.fuse.FuseFileSystem.Stat;

/**
 * Answers one mount's requests, one at a time, on a thread that ends when the mount does. The messages are those of protocol 7.31 in
 * the kernel's {@code linux/fuse.h}. It speaks that itself because Java 17's libraries for FUSE mount through a setuid helper, into
 * the machine's own namespace, and cannot tell the kernel to drop what it has cached.
 *
 * <p>The kernel may cache names and contents for ever, but never that a name is missing. It may forget a node at any time, and so may
 * the file system, by answering {@link FuseException#STALE}.
 */
public final class FuseServer {
    private static final int LOOKUP = 1;
    private static final int FORGET = 2;
    private static final int GETATTR = 3;
    private static final int SETATTR = 4;
    private static final int READLINK = 5;
    private static final int SYMLINK = 6;
    private static final int MKNOD = 8;
    private static final int MKDIR = 9;
    private static final int UNLINK = 10;
    private static final int RMDIR = 11;
    private static final int RENAME = 12;
    private static final int LINK = 13;
    private static final int OPEN = 14;
    private static final int READ = 15;
    private static final int WRITE = 16;
    private static final int STATFS = 17;
    private static final int RELEASE = 18;
    private static final int INIT = 26;
    private static final int OPENDIR = 27;
    private static final int READDIR = 28;
    private static final int RELEASEDIR = 29;
    private static final int CREATE = 35;
    private static final int INTERRUPT = 36;
    private static final int BATCH_FORGET = 42;
    private static final int RENAME2 = 45;

    private static final int NOTIFY_INVAL_INODE = 2;
    private static final int NOTIFY_INVAL_ENTRY = 3;

    /** ASYNC_READ, ATOMIC_O_TRUNC, BIG_WRITES and MAX_PAGES. */
    private static final int FEATURES = 1 | 1 << 3 | 1 << 5 | 1 << 22;

    private static final int WRITEBACK_CACHE = 1 << 16;
    private static final int KEEP_CACHE = 2;
    private static final int SETS_MODE = 1;
    private static final int SETS_SIZE = 1 << 3;
    private static final int SETS_MODIFIED = 1 << 5;
    private static final int RENAME_NOREPLACE = 1;

    private static final int REQUEST_HEADER = 40;
    private static final int REPLY_HEADER = 16;
    private static final int MAX_TRANSFER = 1 << 20;
    private static final int BUFFER_BYTES = MAX_TRANSFER + 8192;
    private static final int MAX_NAME_BYTES = 255;
    private static final int MAX_OPEN_FOLDERS = 4096;
    private static final long NANOS = 1_000_000_000;
    private static final long FOREVER_SECONDS = 1L << 30;

    /** A folder that a program has open, and its names as of its last rewind. */
    private static final class OpenListing {
        final boolean openedAs;
        List<FolderEntry> entries = List.of();

        OpenListing(boolean openedAs) {
            this.openedAs = openedAs;
        }
    }

    private final FuseDevice device;
    private final FuseFileSystem files;
    private final boolean buffersWrites;
    private final Memory requestMemory = new Memory(BUFFER_BYTES);
    private final Memory replyMemory = new Memory(BUFFER_BYTES);
    private final Memory noticeMemory = new Memory(1024);
    private final ByteBuffer in = view(requestMemory);
    private final ByteBuffer out = view(replyMemory);
    private final ByteBuffer notice = view(noticeMemory);
    private final Map<Long, OpenListing> listings = new HashMap<>();
    private final Thread thread = DaemonThreads.named("fuse").newThread(this::serve);
    private long lastHandle;

    private FuseServer(FuseDevice device, FuseFileSystem files, boolean buffersWrites) {
        this.buffersWrites = buffersWrites;
        this.device = device;
        this.files = files;
    }

    /**
     * Serves the mount.
     *
     * @param buffersWrites the kernel gathers writes into whole pages until a file is closed, which saves a request for each. It then
     * reads a page before it writes a part of that, and trusts its own size and time of a file that it knows.
     */
    public static FuseServer start(FuseDevice device, FuseFileSystem files, boolean buffersWrites) {
        var server = new FuseServer(device, files, buffersWrites);
        server.thread.start();
        return server;
    }

    /** Breaks off whatever a request waits for. A process cannot die before its request is answered. */
    public void interrupt() {
        thread.interrupt();
    }

    /** The next use of the node asks for its attributes. Its cached contents stay. */
    public synchronized void expireAttributes(long node) {
        notice.clear().position(REPLY_HEADER).putLong(node).putLong(-1).putLong(0);
        sendNotice(NOTIFY_INVAL_INODE);
    }

    /** The next use of the name looks it up. This waits for requests in that folder, so the caller must not be holding those up. */
    public synchronized void expireName(long folder, String name) {
        byte[] bytes = FileNames.toBytes(name);
        notice.clear()
                .position(REPLY_HEADER)
                .putLong(folder)
                .putInt(bytes.length)
                .putInt(0)
                .put(bytes)
                .put((byte) 0);
        sendNotice(NOTIFY_INVAL_ENTRY);
    }

    private void sendNotice(int code) {
        notice.putInt(0, notice.position()).putInt(4, code).putLong(8, 0);
        device.sendNotice(noticeMemory, notice.position());
    }

    private void serve() {
        try (requestMemory;
                replyMemory) {
            while (device.receive(requestMemory, BUFFER_BYTES)) {
                int opcode = in.clear().getInt(4);
                if (opcode == FORGET || opcode == BATCH_FORGET || opcode == INTERRUPT) {
                    continue;
                }
                in.limit(in.getInt(0)).position(REQUEST_HEADER);
                out.clear().position(REPLY_HEADER);
                int errno = answer(opcode);
                int length = errno == 0 ? out.position() : REPLY_HEADER;
                out.putInt(0, length).putInt(4, -errno).putLong(8, in.getLong(8));
                device.reply(replyMemory, length);
            }
        } finally {
            device.close();
        }
    }

    private int answer(int opcode) {
        try {
            dispatch(opcode, in.getLong(16));
            return 0;
        } catch (FuseException e) {
            return e.errno;
        } catch (RuntimeException e) {
            files.failed(e);
            return FuseException.IO_ERROR.errno;
        }
    }

    private void dispatch(int opcode, long node) throws FuseException {
        switch (opcode) {
            case INIT -> greet();
            case LOOKUP -> putEntry(files.lookUp(node, name(0)));
            case GETATTR -> putAttributes(files.stat(node));
            case SETATTR -> putAttributes(change(node));
            case READLINK -> out.put(FileNames.toBytes(files.readLink(node)));
            case SYMLINK -> putEntry(files.make(node, name(0), FuseFileSystem.LINK | 0777, FileNames.ofBytes(text())));
            case MKNOD -> putEntry(files.make(node, name(16), intAt(0), ""));
            case MKDIR -> putEntry(files.make(node, name(8), FuseFileSystem.FOLDER | (intAt(0) & 07777), ""));
            case UNLINK, RMDIR -> files.remove(node, name(0), opcode == RMDIR);
            case RENAME -> files.rename(node, name(8), longAt(0), name(0));
            case RENAME2 -> {
                // The kernel has checked by itself that nothing is replaced.
                if (intAt(8) != RENAME_NOREPLACE) {
                    throw FuseException.INVALID;
                }
                files.rename(node, name(16), longAt(0), name(0));
            }
            case LINK -> putEntry(files.link(longAt(0), node, name(8)));
            case OPEN -> open(node);
            case CREATE -> {
                Stat made = files.make(node, name(16), intAt(4), "");
                putEntry(made);
                open(made.node());
            }
            case READ -> files.read(node, longAt(8), out.limit(REPLY_HEADER + intAt(16)));
            case WRITE -> {
                files.write(node, longAt(8), in.position(REQUEST_HEADER + 40));
                out.putInt(intAt(16)).putInt(0);
            }
            case RELEASE -> files.release(node);
            case OPENDIR -> openFolder(node);
            case READDIR -> list(node);
            case RELEASEDIR -> listings.remove(longAt(0));
            case STATFS -> putDisk(files.disk());
            // The kernel stops asking, and takes a flush or a sync for done.
            default -> throw FuseException.NOT_IMPLEMENTED;
        }
    }

    private void greet() {
        out.putInt(7)
                .putInt(31)
                .putInt(intAt(8))
                .putInt(intAt(12) & (FEATURES | (buffersWrites ? WRITEBACK_CACHE : 0)));
        out.putShort((short) 16).putShort((short) 12).putInt(MAX_TRANSFER).putInt(1);
        out.putShort((short) (MAX_TRANSFER / 65536 * 16)).put(new byte[34]);
    }

    private Stat change(long node) throws FuseException {
        int sets = intAt(0);
        return files.change(
                node,
                (sets & SETS_SIZE) == 0 ? OptionalLong.empty() : OptionalLong.of(longAt(16)),
                (sets & SETS_MODE) == 0 ? OptionalInt.empty() : OptionalInt.of(intAt(68) & 07777),
                (sets & SETS_MODIFIED) == 0 ? OptionalLong.empty() : OptionalLong.of(longAt(40) * NANOS + intAt(60)));
    }

    private void open(long node) throws FuseException {
        boolean keepsCache = files.open(node, new OpenFlags(intAt(0)));
        out.putLong(0).putInt(keepsCache ? KEEP_CACHE : 0).putInt(0);
    }

    private void openFolder(long node) throws FuseException {
        if (listings.size() == MAX_OPEN_FOLDERS) {
            throw FuseException.TOO_MANY_OPEN;
        }
        listings.put(++lastHandle, new OpenListing(files.openFolder(node, in.getInt(32))));
        out.putLong(lastHandle).putLong(0);
    }

    private void list(long node) throws FuseException {
        OpenListing listing = requireNonNull(listings.get(longAt(0)));
        long from = longAt(8);
        if (from == 0) {
            listing.entries = files.list(node, listing.openedAs);
        }
        out.limit(REPLY_HEADER + intAt(16));
        for (long at = from; at >= 0 && at < listing.entries.size() + 2; at++) {
            FolderEntry entry = at < 2
                    ? new FolderEntry(at == 0 ? "." : "..", FuseFileSystem.FOLDER)
                    : listing.entries.get((int) at - 2);
            byte[] name = FileNames.toBytes(entry.name());
            int padding = -name.length & 7;
            if (out.remaining() < 24 + name.length + padding) {
                return;
            }
            // Programs skip an entry whose inode is zero, and ask stat for the true one.
            out.putLong(at + 1).putLong(at + 1).putInt(name.length).putInt(entry.type() >> 12);
            out.put(name).put(new byte[padding]);
        }
    }

    private void putEntry(Stat stat) {
        out.putLong(stat.node()).putLong(0).putLong(FOREVER_SECONDS);
        out.putLong(stat.cached() ? FOREVER_SECONDS : 0).putLong(0);
        putStat(stat);
    }

    private void putAttributes(Stat stat) {
        out.putLong(stat.cached() ? FOREVER_SECONDS : 0).putLong(0);
        putStat(stat);
    }

    /** Everything belongs to the root of the mount's namespace, who is the user that tasks run as. */
    private void putStat(Stat stat) {
        long[] times = {stat.modified(), stat.modified(), stat.changed()};
        out.putLong(stat.inode()).putLong(stat.size()).putLong((stat.size() + 4095) / 4096 * 8);
        for (long time : times) {
            out.putLong(Math.floorDiv(time, NANOS));
        }
        for (long time : times) {
            out.putInt((int) Math.floorMod(time, NANOS));
        }
        // Programs size their buffers by the block size, and each write may be a request.
        out.putInt(stat.mode())
                .putInt(stat.links())
                .putLong(0)
                .putInt(0)
                .putInt(64 * 1024)
                .putInt(0);
    }

    private void putDisk(FileStore disk) throws FuseException {
        try {
            long free = disk.getUsableSpace() / 4096;
            out.putLong(disk.getTotalSpace() / 4096)
                    .putLong(free)
                    .putLong(free)
                    .putLong(0)
                    .putLong(0);
            out.putInt(4096).putInt(MAX_NAME_BYTES).putInt(4096).put(new byte[28]);
        } catch (IOException e) {
            throw FuseException.IO_ERROR;
        }
    }

    private int intAt(int offset) {
        return in.getInt(REQUEST_HEADER + offset);
    }

    private long longAt(int offset) {
        return in.getLong(REQUEST_HEADER + offset);
    }

    /** The next name, after so many other bytes. */
    private String name(int skipped) throws FuseException {
        in.position(in.position() + skipped);
        byte[] name = text();
        if (name.length > MAX_NAME_BYTES) {
            throw FuseException.NAME_TOO_LONG;
        }
        return FileNames.ofBytes(name);
    }

    private byte[] text() {
        int end = in.position();
        while (in.get(end) != 0) {
            end++;
        }
        byte[] text = new byte[end - in.position()];
        in.get(text).get();
        return text;
    }

    private static ByteBuffer view(Memory memory) {
        return memory.getByteBuffer(0, memory.size()).order(ByteOrder.nativeOrder());
    }
}

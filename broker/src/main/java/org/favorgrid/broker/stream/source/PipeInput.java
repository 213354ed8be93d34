package org.favorgrid.broker.stream.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Reads lines from a pipe on standard input. It peeks with tee(2), which takes nothing, and moves bytes into a file
 * with splice(2). So whenever this process is killed, each byte is either still in the pipe or in that file.
 */
final class PipeInput implements LineInput {
    private static final int PEEK_BYTES = 64 * 1024;
    private static final int POLL_MILLIS = 100;

    /** An incomplete line is checked again this often, since no event reports that its rest has arrived. */
    private static final int PARTIAL_LINE_MILLIS = 10;

    /** The time that a blocked writer is given to notice that the pipe has no reader. */
    private static final int WRITER_MILLIS = 100;

    /**
     * The capacity that marks a named pipe as one that has been read before. It is twice the capacity of a new pipe.
     */
    private static final int MARKED_BYTES = 128 * 1024;

    private static final int O_RDONLY = 0;
    private static final int O_WRONLY = 1;
    private static final int O_NONBLOCK = 04000;
    private static final int SPLICE_F_NONBLOCK = 2;
    private static final short POLLIN = 1;
    private static final short POLLHUP = 16;
    private static final short POLLRDHUP = 0x2000;
    private static final int F_SETPIPE_SZ = 1031;
    private static final int F_GETPIPE_SZ = 1032;
    private static final int EINVAL = 22;

    private static final class Libc {
        static {
            Native.register(Libc.class, "c");
        }

        static native int pipe(int[] ends);

        static native int open(byte[] path, int flags);

        static native int close(int descriptor);

        static native int fcntl(int descriptor, int command, int argument);

        static native int poll(Pointer descriptors, long count, int millis);

        static native long read(int descriptor, byte[] into, long count);

        static native long tee(int from, int to, long count, int flags);

        static native long splice(int from, @Nullable Pointer unused, int to, long[] position, long count, int flags);
    }

    private final int[] mirror = new int[2];
    private final String nameAsFound;
    private final String name;
    private int pipe;
    private boolean stopped;

    /**
     * Works out the name by which a later run can recognize the pipe. A named pipe that everyone has closed starts anew
     * under the same inode, and may be given the same lines again. Its capacity is reset too, so this enlarges it, and
     * a larger capacity then shows that the pipe has been held open.
     */
    PipeInput(Path input) throws IOException {
        check(Libc.pipe(mirror), "make a pipe");
        String inode =
                Files.readAllLines(Path.of("/proc/sys/kernel/random/boot_id")).get(0) + "/"
                        + Files.getAttribute(input, "unix:dev") + "/" + Files.getAttribute(input, "unix:ino") + "/";
        int capacity = Libc.fcntl(0, F_GETPIPE_SZ, 0);
        nameAsFound = inode + capacity;
        if (capacity < MARKED_BYTES && Files.readSymbolicLink(input).isAbsolute()) {
            Libc.fcntl(0, F_SETPIPE_SZ, MARKED_BYTES);
        }
        name = inode + Libc.fcntl(0, F_GETPIPE_SZ, 0);
    }

    /** Whether standard input has no writer any more. It works for a socket too. */
    static boolean isStandardInputClosed() {
        return hasNoWriter(0, POLLRDHUP, 0);
    }

    @Override
    public boolean isClosed() {
        return isStandardInputClosed();
    }

    @Override
    public Optional<String> pipe() {
        return Optional.of(name);
    }

    @Override
    public boolean continues(String earlier) {
        return earlier.equals(nameAsFound);
    }

    @Override
    public byte[] peek(int known) throws IOException, InterruptedException {
        while (true) {
            byte[] waiting;
            synchronized (this) {
                // This is checked before the peek, so that a writer's last bytes are not missed.
                boolean isOver = stopped || hasNoWriter(pipe, POLLIN, POLL_MILLIS);
                waiting = new byte[(int) Math.max(0, Libc.tee(pipe, mirror[1], PEEK_BYTES, SPLICE_F_NONBLOCK))];
                check(waiting.length == 0 ? 0 : Libc.read(mirror[0], waiting, waiting.length), "read standard input");
                if (isOver || waiting.length > known) {
                    return waiting;
                }
            }
            Thread.sleep(waiting.length == 0 ? 0 : PARTIAL_LINE_MILLIS);
        }
    }

    @Override
    public synchronized void moveTo(Path file, int bytes) throws IOException {
        int target = (int) check(open(file.toString(), O_WRONLY), "open " + file);
        try {
            long[] position = {file.toFile().length()};
            for (long left = bytes; left > 0; ) {
                long moved = Libc.splice(pipe, null, target, position, left, SPLICE_F_NONBLOCK);
                left -= moved < 0 && Native.getLastError() == EINVAL
                        ? copy(file, (int) left)
                        : check(moved == 0 ? -1 : moved, "write to " + file);
            }
        } finally {
            Libc.close(target);
        }
    }

    /**
     * Ends the pipe's writer, and keeps the bytes that are in the pipe. Draining a full pipe would let its writer fill
     * it again, and those bytes would be lost. So the pipe is first left without a reader for a moment, which ends the
     * writer as this process's exit would. Meanwhile this process holds a writing end open, which keeps the bytes.
     */
    @Override
    public synchronized boolean stop(boolean isClosed) throws IOException {
        stopped = true;
        int holder = open("/proc/self/fd/0", O_WRONLY | O_NONBLOCK);
        if (holder >= 0) {
            System.in.close();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(WRITER_MILLIS));
            pipe = (int) check(open("/proc/self/fd/" + holder, O_RDONLY | O_NONBLOCK), "open standard input again");
            Libc.close(holder);
        }
        return isClosed;
    }

    /** Moves bytes by reading and writing them, for the few file systems that do not support splice(2). */
    private long copy(Path file, int bytes) throws IOException {
        byte[] buffer = new byte[bytes];
        int read = (int) check(Libc.read(pipe, buffer, bytes), "read standard input");
        try (var out = new FileOutputStream(file.toFile(), true)) {
            out.write(buffer, 0, read);
        }
        return read;
    }

    /**
     * Returns whether the descriptor has no writer. It first waits up to the given time for that, or for the given
     * event.
     */
    private static boolean hasNoWriter(int descriptor, short event, int millis) {
        try (var polled = new Memory(8)) {
            polled.setInt(0, descriptor);
            polled.setShort(4, event);
            return Libc.poll(polled, 1, millis) > 0 && (polled.getShort(6) & (POLLHUP | POLLRDHUP)) != 0;
        }
    }

    private static int open(String path, int flags) {
        return Libc.open((path + "\0").getBytes(UTF_8), flags);
    }

    private static long check(long result, String what) throws IOException {
        if (result < 0) {
            throw new IOException("cannot " + what + " (error " + Native.getLastError() + ")");
        }
        return result;
    }
}

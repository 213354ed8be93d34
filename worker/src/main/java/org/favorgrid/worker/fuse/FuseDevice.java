package org.favorgrid.worker.fuse;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.Texts;

/**
 * The descriptor of /dev/fuse through which one mount is served. The kernel wants it opened in the mount's own user namespace,
 * which a JVM cannot enter. So a shell in there opens it and mounts, and this process takes it from that shell with
 * {@code pidfd_getfd} (Linux 5.6). Where that is missing or forbidden, the shell sends it through a {@link DescriptorSocket},
 * which takes longer. No setuid helper is needed, and the mount goes when the namespace's last process does.
 *
 * <p>No thread of this process may use the mount. If the process were killed while one waited, nothing would ever answer it.
 */
public final class FuseDevice {
    static final Path NODE = Path.of("/dev/fuse");

    private static final String MOUNTED = "mounted";
    private static final String SENT = "sent";
    private static final int SHELLS_DESCRIPTOR = 7;
    private static final String MOUNT = "exec 7<>/dev/fuse && command -p mount -n -i -c -t fuse"
            + " -o fd=7,rootmode=40000,user_id=0,group_id=0,allow_other,default_permissions favor \"$1\" >&2"
            + " && echo " + MOUNTED
            + " && read -r -d '' __favor_script && eval \"$__favor_script\" && shift && exec \"$@\" 7>&-";

    // These numbers are the same on all architectures.
    private static final long PIDFD_OPEN = 434;
    private static final long PIDFD_GETFD = 438;
    private static final int ENOENT = 2;
    private static final int EINTR = 4;
    private static final int EAGAIN = 11;

    private static final class Libc {
        static {
            Native.register(Libc.class, "c");
        }

        static native long syscall(long number, long first, long second, long third);

        static native long read(int descriptor, Pointer into, long count);

        static native long write(int descriptor, Pointer bytes, long count);

        static native int close(int descriptor);
    }

    /** Negative once it is closed, since the number may then be another file's. */
    private int descriptor;

    private FuseDevice(int descriptor) {
        this.descriptor = descriptor;
    }

    /** Why no mount can work here, as far as that is quick to tell. */
    public static Optional<String> whyUnusable() {
        return !Files.exists(NODE)
                ? Optional.of("there is no /dev/fuse")
                : Files.isWritable(NODE) ? Optional.empty() : Optional.of("this user may not open /dev/fuse");
    }

    /** Put before a command, this runs it with the mount in place, once {@link #takeFrom} has been called. Root needs no user namespace. */
    public static List<String> mountCommand(Path mountPoint, boolean isRoot) {
        // With -p, bash reads no start-up file and passes exported functions on untouched.
        return List.of("unshare", isRoot ? "-m" : "-Urm", "bash", "-p", "-c", MOUNT, "bash", mountPoint.toString());
    }

    /** The process was started with {@link #mountCommand}, and nothing has been read from it or written to it. */
    public static FuseDevice takeFrom(Process shell) throws IOException {
        expect(shell, MOUNTED);
        FuseDevice device;
        try {
            long process = Libc.syscall(PIDFD_OPEN, shell.pid(), 0, 0);
            long taken = process < 0 ? -1 : Libc.syscall(PIDFD_GETFD, process, SHELLS_DESCRIPTOR, 0);
            Libc.close((int) process);
            if (taken < 0) {
                return receiveFrom(shell);
            }
            device = new FuseDevice((int) taken);
        } catch (LinkageError e) {
            throw new IOException("the native library JNA cannot be loaded: " + e.getMessage(), e);
        }
        try {
            tell(shell, "");
        } catch (IOException e) {
            device.close();
            throw e;
        }
        return device;
    }

    private static FuseDevice receiveFrom(Process shell) throws IOException {
        try (DescriptorSocket socket = DescriptorSocket.open()) {
            tell(shell, socket.sendCommand(SHELLS_DESCRIPTOR) + " && echo " + SENT);
            expect(shell, SENT);
            return new FuseDevice(socket.receive());
        }
    }

    /** Has the shell run this, and then go on to its command. */
    private static void tell(Process shell, String script) throws IOException {
        shell.getOutputStream().write((script + "\0").getBytes(UTF_8));
        shell.getOutputStream().flush();
    }

    private static void expect(Process shell, String word) throws IOException {
        byte[] said = shell.getInputStream().readNBytes(word.length() + 1);
        if (!new String(said, UTF_8).equals(word + "\n")) {
            throw new IOException(Texts.brief(new String(shell.getErrorStream().readNBytes(1000), UTF_8).strip(), 300));
        }
    }

    /** Waits for a request. Returns false once the mount has gone. Only the thread that closes this may call it. */
    boolean receive(Pointer into, int room) {
        while (Libc.read(descriptor, into, room) < 0) {
            int errno = Native.getLastError();
            if (errno != EINTR && errno != EAGAIN && errno != ENOENT) {
                return false;
            }
        }
        return true;
    }

    /** It fails only if the kernel has given the request up, or never knew the node, and neither matters. */
    void reply(Pointer message, int length) {
        Libc.write(descriptor, message, length);
    }

    /** Sends the kernel a notice. Any thread may call it. */
    synchronized void sendNotice(Pointer message, int length) {
        if (descriptor >= 0) {
            reply(message, length);
        }
    }

    public synchronized void close() {
        Libc.close(descriptor);
        descriptor = -1;
    }
}

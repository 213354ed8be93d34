package org.favorgrid.worker.fuse;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.store.FileTrees;

/**
 * A socket in a private folder, through which a shell hands one of its descriptors to this process. No program that every system
 * has can send one, so the shell runs {@link #main} in a small JVM.
 */
public final class DescriptorSocket implements Closeable {
    private static final String NAME = "socket";

    private static final short AF_UNIX = 1;
    private static final int SOCK_DGRAM = 2;
    private static final int CLOEXEC = 0x80000;
    private static final int SOL_SOCKET = 1;
    private static final int SCM_RIGHTS = 1;
    private static final int MSG_DONTWAIT = 0x40;
    private static final int MSG_CMSG_CLOEXEC = 0x40000000;

    // One block holds a struct msghdr, its struct cmsghdr, and the descriptor in that, as 64-bit systems lay them out.
    private static final int CONTROL_POINTER_AT = 32;
    private static final int CONTROL_SIZE_AT = 40;
    private static final int CONTROL_AT = 56;
    private static final int DESCRIPTOR_AT = CONTROL_AT + 16;
    private static final int MESSAGE_BYTES = DESCRIPTOR_AT + 8;

    private static final List<String> SMALL_JVM = List.of(
            "-XX:+UseSerialGC",
            "-Xint",
            "-Xmx32m",
            "-XX:CompressedClassSpaceSize=16m",
            "-XX:-UsePerfData",
            "-Xlog:disable",
            "--enable-native-access=ALL-UNNAMED",
            // Without this, JNA runs ldconfig.
            "-Djna.platform.library.path=/usr/lib64");

    private static final class Libc {
        static {
            Native.register(Libc.class, "c");
        }

        static native int open(byte[] path, int flags);

        static native int socket(int domain, int type, int protocol);

        static native int bind(int socket, Pointer address, int length);

        static native int connect(int socket, Pointer address, int length);

        static native long sendmsg(int socket, Pointer message, int flags);

        static native long recvmsg(int socket, Pointer message, int flags);

        static native int close(int descriptor);
    }

    private final Path folder;
    private final int socket;

    private DescriptorSocket(Path folder, int socket) {
        this.folder = folder;
        this.socket = socket;
    }

    static DescriptorSocket open() throws IOException {
        Path folder = Files.createTempDirectory("favor-mount").toAbsolutePath();
        var opened = new DescriptorSocket(folder, Libc.socket(AF_UNIX, SOCK_DGRAM | CLOEXEC, 0));
        // A socket's path may have only 107 bytes, and the folder's may be longer.
        int shortcut = Libc.open((folder + "\0").getBytes(UTF_8), CLOEXEC);
        try (Memory address = address("/proc/self/fd/" + shortcut + "/" + NAME)) {
            check(Libc.bind(opened.socket, address, (int) address.size()), "make a socket in " + folder);
            return opened;
        } catch (IOException e) {
            opened.close();
            throw e;
        } finally {
            Libc.close(shortcut);
        }
    }

    /** Returns the bash command that sends this descriptor of the shell's. It reads nothing, and prints only errors. */
    String sendCommand(int descriptor) {
        List<String> words = new ArrayList<>(List.of(
                "LC_ALL=C.UTF-8",
                "MALLOC_ARENA_MAX=1",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djna.boot.library.path=" + System.getProperty("jna.boot.library.path", ""),
                "-Djna.tmpdir=" + folder));
        words.addAll(SMALL_JVM);
        words.addAll(List.of(
                "-cp",
                source(DescriptorSocket.class) + ":" + source(Native.class),
                DescriptorSocket.class.getName(),
                Integer.toString(descriptor)));
        return "(builtin cd " + Texts.quoted(folder.toString()) + " && command -p env -i "
                + words.stream().map(Texts::quoted).collect(Collectors.joining(" ")) + ") </dev/null >&2";
    }

    /** Returns the descriptor, once {@link #sendCommand} has succeeded. */
    int receive() throws IOException {
        try (Memory message = message(-1)) {
            check(Libc.recvmsg(socket, message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC), "receive a descriptor");
            if (message.getInt(DESCRIPTOR_AT) < 0) {
                throw new IOException("the kernel dropped a descriptor, as it does when too many files are open");
            }
            return message.getInt(DESCRIPTOR_AT);
        }
    }

    @Override
    public void close() {
        Libc.close(socket);
        FileTrees.deleteQuietly(folder);
    }

    /** Sends the descriptor whose number is the argument to the socket in the current folder. */
    public static void main(String[] arguments) {
        try (Memory address = address(NAME);
                Memory message = message(Integer.parseInt(arguments[0]))) {
            int socket = Libc.socket(AF_UNIX, SOCK_DGRAM, 0);
            check(Libc.connect(socket, address, (int) address.size()), "connect to the worker");
            check(Libc.sendmsg(socket, message, 0), "send a descriptor");
        } catch (IOException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
    }

    private static Memory address(String path) {
        var address = new Memory(Short.BYTES + path.length() + 1L);
        address.setShort(0, AF_UNIX);
        address.setString(Short.BYTES, path, "US-ASCII");
        return address;
    }

    private static Memory message(int descriptor) {
        var message = new Memory(MESSAGE_BYTES);
        message.clear();
        message.setPointer(CONTROL_POINTER_AT, message.share(CONTROL_AT));
        message.setLong(CONTROL_SIZE_AT, MESSAGE_BYTES - CONTROL_AT);
        message.setLong(CONTROL_AT, DESCRIPTOR_AT + Integer.BYTES - CONTROL_AT);
        message.setInt(CONTROL_AT + 8, SOL_SOCKET);
        message.setInt(CONTROL_AT + 12, SCM_RIGHTS);
        message.setInt(DESCRIPTOR_AT, descriptor);
        return message;
    }

    private static void check(long result, String action) throws IOException {
        if (result < 0) {
            throw new IOException("cannot " + action + ": error " + Native.getLastError());
        }
    }

    /** Returns the jar or folder that a class came from. */
    private static String source(Class<?> type) {
        return URI.create(
                        type.getProtectionDomain().getCodeSource().getLocation().toString())
                .getSchemeSpecificPart();
    }
}

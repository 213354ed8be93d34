package org.favorgrid.worker.detect;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.IOUtils;
import org.favorgrid.worker.machine.MachineFacts;

/**
 * A minimal X client, with the three requests that give a display's idle time. Xlib cannot be used, since it ends the
 * process when a server goes away, as one does at each logout.
 */
final class XConnection {
    private static final String AUTHORIZATION = "MIT-MAGIC-COOKIE-1";
    private static final String EXTENSION = "MIT-SCREEN-SAVER";
    private static final byte QUERY_EXTENSION = 98;
    private static final byte QUERY_INFO = 1;
    private static final int FAMILY_LOCAL = 256;
    private static final int FAMILY_WILD = 65_535;

    private final SocketChannel channel;
    private int rootWindow;
    private byte extension;

    private XConnection(SocketChannel channel) {
        this.channel = channel;
    }

    /** The cookie may be empty. */
    static XConnection open(Path socket, byte[] cookie) throws IOException {
        var connection = new XConnection(SocketChannel.open(UnixDomainSocketAddress.of(socket)));
        try {
            connection.greet(cookie);
            connection.findExtension();
            return connection;
        } catch (IOException | IndexOutOfBoundsException e) {
            connection.close();
            throw e instanceof IOException io ? io : new IOException("it does not speak the X protocol", e);
        }
    }

    /** The display's cookie in an Xauthority file, or nothing. */
    static byte[] cookie(Path file, int display, boolean orUnnumbered) throws IOException {
        try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            while (true) {
                int family = in.readUnsignedShort();
                String host = new String(field(in), ISO_8859_1);
                String number = new String(field(in), ISO_8859_1);
                String kind = new String(field(in), ISO_8859_1);
                byte[] cookie = field(in);
                // A home folder on a file server holds the cookies of every machine's :0.
                if ((family == FAMILY_WILD || (family == FAMILY_LOCAL && host.equals(MachineFacts.hostName())))
                        && (number.isEmpty() ? orUnnumbered : number.equals(Integer.toString(display)))
                        && kind.equals(AUTHORIZATION)) {
                    return cookie;
                }
            }
        } catch (EOFException e) {
            return new byte[0];
        }
    }

    long idleMillis() throws IOException {
        ByteBuffer info = ask(ByteBuffer.allocate(8)
                .put(extension)
                .put(QUERY_INFO)
                .putShort((short) 2)
                .putInt(rootWindow));
        return Integer.toUnsignedLong(info.getInt(16));
    }

    void close() {
        IOUtils.closeQuietly(channel);
    }

    private void greet(byte[] cookie) throws IOException {
        byte[] kind = cookie.length == 0 ? cookie : AUTHORIZATION.getBytes(ISO_8859_1);
        // Big-endian, version 11.0.
        send(ByteBuffer.allocate(12 + padded(kind.length) + padded(cookie.length))
                .putShort(0, (short) ('B' << 8))
                .putShort(2, (short) 11)
                .putShort(6, (short) kind.length)
                .putShort(8, (short) cookie.length)
                .put(12, kind)
                .put(12 + padded(kind.length), cookie));
        ByteBuffer head = receive(8);
        ByteBuffer setup = receive(4 * Short.toUnsignedInt(head.getShort(6)));
        if (head.get(0) != 1) {
            throw new IOException(
                    "it does not let this user in; set XAUTHORITY, or allow the user with xhost +si:localuser:NAME");
        }
        int vendorBytes = padded(Short.toUnsignedInt(setup.getShort(16)));
        int formatBytes = 8 * Byte.toUnsignedInt(setup.get(21));
        rootWindow = setup.getInt(32 + vendorBytes + formatBytes);
    }

    private void findExtension() throws IOException {
        byte[] name = EXTENSION.getBytes(ISO_8859_1);
        int size = 8 + padded(name.length);
        ByteBuffer answer = ask(ByteBuffer.allocate(size)
                .put(0, QUERY_EXTENSION)
                .putShort(2, (short) (size / 4))
                .putShort(4, (short) name.length)
                .put(8, name));
        if (answer.get(8) == 0) {
            throw new IOException("it lacks the " + EXTENSION + " extension");
        }
        extension = answer.get(9);
    }

    private ByteBuffer ask(ByteBuffer request) throws IOException {
        send(request);
        while (true) {
            // 0 is an error and 1 a reply. The rest are events, which every client gets when the keyboard changes.
            ByteBuffer packet = receive(32);
            if (packet.get(0) == 0) {
                throw new IOException("it answered with X error " + packet.get(1));
            }
            if (packet.get(0) == 1) {
                return packet;
            }
        }
    }

    private void send(ByteBuffer whole) throws IOException {
        channel.write(whole.clear());
    }

    private ByteBuffer receive(int size) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(size);
        while (bytes.hasRemaining()) {
            if (channel.read(bytes) < 0) {
                throw new EOFException("it hung up");
            }
        }
        return bytes;
    }

    private static byte[] field(DataInputStream in) throws IOException {
        return in.readNBytes(in.readUnsignedShort());
    }

    private static int padded(int length) {
        return (length + 3) & ~3;
    }
}

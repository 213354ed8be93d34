package org.favorgrid.worker.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOFunction;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;
import oshi.util.FileUtil;

/**
 * One end of a worker's control socket, which only those can use who may open its file. On Linux that file is a Unix socket. On Windows it
 * holds a loopback port, and a secret that each request must begin with.
 */
record ControlEndpoint<T>(T channel, String secret) {
    private static final Pattern PORT_AND_SECRET = Pattern.compile("([0-9]{1,5}) (\\S+)");

    static ControlEndpoint<ServerSocketChannel> listen(Path file) throws IOException {
        Files.deleteIfExists(file);
        if (ThisSystem.IS_WINDOWS) {
            var server = ServerSocketChannel.open(StandardProtocolFamily.INET).bind(loopback(0));
            String secret = UUID.randomUUID().toString();
            Files.writeString(file, server.socket().getLocalPort() + " " + secret);
            return new ControlEndpoint<>(server, secret);
        }
        ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        withAddress(file, server::bind);
        FileTrees.setMode(file, 0600);
        return new ControlEndpoint<>(server, "");
    }

    /** Empty if no worker listens. */
    static Optional<ControlEndpoint<SocketChannel>> connect(Path file) throws IOException {
        try {
            if (!ThisSystem.IS_WINDOWS) {
                return Optional.of(new ControlEndpoint<>(withAddress(file, SocketChannel::open), ""));
            }
            Matcher written = PORT_AND_SECRET.matcher(new String(Files.readAllBytes(file), UTF_8));
            return written.matches()
                    ? Optional.of(new ControlEndpoint<>(
                            SocketChannel.open(loopback(Integer.parseInt(written.group(1)))), written.group(2)))
                    : Optional.empty();
        } catch (SocketException | NoSuchFileException e) {
            return Optional.empty();
        }
    }

    private static InetSocketAddress loopback(int port) throws IOException {
        return new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port);
    }

    /** A socket's path may have only 107 bytes, so it goes by way of a descriptor of its folder. */
    @SuppressWarnings("try") // the folder is only held open
    private static <T> T withAddress(Path file, IOFunction<UnixDomainSocketAddress, T> use) throws IOException {
        Path real = file.resolveSibling(".").toRealPath();
        try (FileChannel held = FileChannel.open(real)) {
            for (Path descriptor : FileTrees.children(Path.of("/proc/self/fd"))) {
                if (real.toString().equals(FileUtil.readSymlinkTarget(descriptor.toFile()))) {
                    return use.apply(UnixDomainSocketAddress.of(descriptor.resolve(FileNames.of(file))));
                }
            }
        }
        throw new IOException("/proc does not show this process's files");
    }
}

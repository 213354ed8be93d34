package org.favorgrid.worker.detect;

import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.favorgrid.base.Texts;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.owner.DetectorKind;
import org.favorgrid.worker.owner.DetectorReading;

/** Asks each of the machine's X displays how long ago a key or the mouse was last used. */
final class X11Detector implements OwnerDetector {
    /** An X server logs each refusal. */
    private static final long RETRY_MILLIS = 5000;

    private final Path sockets;
    private final List<Integer> named;
    private final Map<String, String> environment;
    private final Map<Integer, XConnection> connections = new HashMap<>();
    private String refusal = "";
    private long retryAt = DetectorReading.NEVER;

    X11Detector(Path sockets, List<Integer> named, Map<String, String> environment) {
        this.sockets = sockets;
        this.named = named;
        this.environment = environment;
    }

    @Override
    public DetectorKind kind() {
        return DetectorKind.X11;
    }

    @Override
    public DetectorReading read(long now) throws IOException {
        if (now < retryAt) {
            throw new IOException(refusal);
        }
        Set<Integer> displays = new TreeSet<>(named.isEmpty() ? found() : named);
        displays.addAll(connections.keySet());
        long last = DetectorReading.NEVER;
        for (int display : displays) {
            try {
                last = Math.max(last, lastInput(display, now));
            } catch (IOException e) {
                refusal =
                        "display :" + display + " cannot be asked: " + Texts.brief(String.valueOf(e.getMessage()), 200);
                retryAt = now + RETRY_MILLIS;
                throw new IOException(refusal, e);
            }
        }
        return last == DetectorReading.NEVER
                ? new DetectorReading.Absent("there is no X display")
                : new DetectorReading.Input(last);
    }

    @Override
    public void close() {
        connections.values().forEach(XConnection::close);
    }

    private long lastInput(int display, long now) throws IOException {
        XConnection kept = connections.get(display);
        if (kept != null) {
            try {
                return now - kept.idleMillis();
            } catch (IOException e) {
                // A server hangs up at each logout, which says nothing about the next one.
                connections.remove(display);
                kept.close();
            }
        }
        Path socket = sockets.resolve("X" + display);
        try {
            if (named.isEmpty() && !Files.exists(socket)) {
                return DetectorReading.NEVER;
            }
            XConnection fresh = XConnection.open(socket, cookie(display));
            connections.put(display, fresh);
            return now - fresh.idleMillis();
        } catch (ConnectException e) {
            // Nobody listens: a server that was killed leaves its socket behind.
            if (named.isEmpty()) {
                return DetectorReading.NEVER;
            }
            throw e;
        }
    }

    private List<Integer> found() throws IOException {
        return !Files.exists(sockets)
                ? List.of()
                : FileTrees.children(sockets).stream()
                        .map(socket -> socket.getFileName().toString())
                        .filter(name -> name.matches("X[0-9]{1,5}"))
                        .map(name -> Integer.valueOf(name.substring(1)))
                        .toList();
    }

    private byte[] cookie(int display) throws IOException {
        Path file =
                Path.of(environment.getOrDefault("XAUTHORITY", environment.getOrDefault("HOME", "") + "/.Xauthority"));
        // Anyone can open a display, so a cookie that names none goes only to the worker's own.
        boolean own = named.contains(display)
                || environment.getOrDefault("DISPLAY", "").matches("(unix)?:" + display + "(\\.[0-9]+)?");
        return Files.isReadable(file) ? XConnection.cookie(file, display, own) : new byte[0];
    }
}

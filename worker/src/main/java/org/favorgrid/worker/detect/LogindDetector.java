package org.favorgrid.worker.detect;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.favorgrid.store.ExternalProgram;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.owner.DetectorKind;
import org.favorgrid.worker.owner.DetectorReading;

/**
 * Asks logind whether the desktops on this machine have said that they are idle. KDE never says so, but does say when its screen
 * is locked, so a desktop that has never given the idle hint counts as idle for as long as it has been seen locked.
 */
public final class LogindDetector implements OwnerDetector {
    private static final long ANSWER_MILLIS = 10_000;

    /** Each question starts a program, so they are rare unless an idle desktop could wake. */
    private static final long SLOW_POLL_MILLIS = 5000;

    private static final List<String> PROPERTIES =
            List.of("Id", "Type", "Class", "State", "IdleHint", "IdleSinceHint", "LockedHint");

    /** One login. It has a compositor if some program has taken control of its seat's screen and input devices. */
    private record Session(Map<String, String> properties, boolean hasCompositor) {
        String id() {
            return properties.getOrDefault("Id", "");
        }

        boolean is(String property, String... values) {
            return List.of(values).contains(properties.getOrDefault(property, ""));
        }

        /** KDE that is started from a text console leaves the session's type as tty. */
        boolean isGraphical() {
            return is("Type", "x11", "wayland", "mir") || hasCompositor;
        }

        /** The hint of a tty session comes from its console, which a compositor's input does not pass through. */
        boolean givesIdleHint() {
            return !is("Type", "tty") && (is("IdleHint", "yes") || !is("IdleSinceHint", "0"));
        }

        boolean isIdle() {
            return is(givesIdleHint() ? "IdleHint" : "LockedHint", "yes");
        }

        /** Says whether a person is logged in here, unlike at a login screen or in a session that is closing. */
        boolean isSomeones() {
            return is("Class", "user", "user-early", "user-light", "user-early-light") && !is("State", "closing");
        }

        /**
         * Says whether it is the session on the screen. One in the background gets no input, and its idle hint stays as
         * it was.
         */
        boolean isAtTheScreen() {
            return isGraphical() && isSomeones() && !is("State", "online");
        }
    }

    private final Path root;
    private final List<String> loginctl;
    private List<String> ids = List.of();
    private List<Session> sessions = List.of();
    private final Map<String, Long> idleSince = new HashMap<>();
    private long askAt = DetectorReading.NEVER;

    LogindDetector(Path root, List<String> loginctl) {
        this.root = root;
        this.loginctl = loginctl;
    }

    /** Whether someone is logged in, by logind where it runs and otherwise by who(1). */
    public static boolean isAnyoneLoggedIn() throws IOException {
        var logind = new LogindDetector(Path.of("/"), List.of("loginctl"));
        return logind.runs()
                ? logind.ask(logind.ids()).stream().anyMatch(Session::isSomeones)
                : !ExternalProgram.output(new ProcessBuilder("who"), ANSWER_MILLIS)
                        .isBlank();
    }

    @Override
    public DetectorKind kind() {
        return DetectorKind.LOGIND;
    }

    @Override
    public DetectorReading read(long now) throws IOException {
        if (!runs()) {
            return Files.exists(root.resolve("run/seatd.sock"))
                    ? new DetectorReading.Broken("seatd runs without logind, so a Wayland desktop would go unseen")
                    : new DetectorReading.Absent("logind does not run");
        }
        List<String> present = ids();
        if (now >= askAt || !present.equals(ids)) {
            try {
                sessions = ask(present);
            } catch (IOException e) {
                if (present.equals(ids())) {
                    throw e;
                }
                // A session ended as we asked about it.
                sessions = ask(ids());
            }
            ids = present;
            List<String> idle =
                    sessions.stream().filter(Session::isIdle).map(Session::id).toList();
            idleSince.keySet().retainAll(idle);
            idle.forEach(id -> idleSince.putIfAbsent(id, now));
            boolean couldWake = sessions.stream()
                    .anyMatch(each ->
                            each.isGraphical() && each.isSomeones() && (each.isIdle() || !each.isAtTheScreen()));
            askAt = couldWake ? now : now + SLOW_POLL_MILLIS;
        }
        return sessions.stream().anyMatch(Session::isGraphical)
                ? new DetectorReading.Desktops(lastInput(true, now), lastInput(false, now))
                : new DetectorReading.Input(DetectorReading.NEVER);
    }

    private long lastInput(boolean onX11, long now) {
        return sessions.stream()
                .filter(session -> session.isAtTheScreen() && session.is("Type", "x11") == onX11)
                .mapToLong(session ->
                        session.givesIdleHint() ? now - idleMillis(session) : idleSince.getOrDefault(session.id(), now))
                .max()
                .orElse(DetectorReading.NEVER);
    }

    private static long idleMillis(Session session) {
        String micros = session.properties().getOrDefault("IdleSinceHint", "");
        return session.is("IdleHint", "yes") && micros.matches("[0-9]{1,18}")
                ? Math.max(0, System.currentTimeMillis() - Long.parseLong(micros) / 1000)
                : 0;
    }

    /**
     * Says whether logind runs. Its folders exist once it is installed, so this looks for a seat or a session in them.
     */
    private boolean runs() throws IOException {
        return Files.exists(root.resolve("run/systemd/seats/seat0")) || !ids().isEmpty();
    }

    private List<String> ids() throws IOException {
        Path folder = root.resolve("run/systemd/sessions");
        return !Files.exists(folder)
                ? List.of()
                : FileTrees.children(folder).stream()
                        .map(file -> file.getFileName().toString())
                        .filter(name -> name.chars().allMatch(Character::isLetterOrDigit))
                        .sorted()
                        .toList();
    }

    /** Reads logind's own record of the session, since no property says this. */
    private boolean hasCompositor(String id) {
        try {
            return Files.readString(root.resolve("run/systemd/sessions").resolve(id), ISO_8859_1)
                    .contains("\nCONTROLLER=");
        } catch (IOException ended) {
            return false;
        }
    }

    private List<Session> ask(List<String> about) throws IOException {
        if (about.isEmpty()) {
            return List.of();
        }
        List<String> command = new ArrayList<>(loginctl);
        command.add("show-session");
        PROPERTIES.forEach(property -> command.add("--property=" + property));
        command.addAll(about);
        String answer;
        try {
            answer = ExternalProgram.output(new ProcessBuilder(command), ANSWER_MILLIS);
        } catch (IOException e) {
            throw new IOException("loginctl " + e.getMessage(), e);
        }
        List<Session> found = Arrays.stream(answer.strip().split("\n\n", -1))
                .map(block -> block.lines()
                        .map(line -> line.split("=", 2))
                        .filter(pair -> pair.length == 2)
                        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (first, second) -> second)))
                .filter(properties -> properties.containsKey("Type"))
                .map(properties -> new Session(properties, hasCompositor(properties.getOrDefault("Id", ""))))
                .toList();
        if (found.size() != about.size()) {
            throw new IOException("loginctl did not describe every session");
        }
        return found;
    }
}

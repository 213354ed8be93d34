package org.favorgrid.cli.rig;

import com.sun.jna.platform.win32.User32;
import com.sun.jna.platform.win32.WinDef;
import com.sun.jna.platform.win32.WinUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A fresh Windows machine under Debian's Wine, with the release's zip unpacked in Program Files. */
public final class WineDesktop implements AutoCloseable {
    /** Names a conda environment for Windows that has Java 17 and zstd. {@code ./run-tests} makes one. */
    public static final String PROGRAMS = "FAVOR_TEST_WINDOWS";

    private static final String WINE = "/usr/lib/wine/wine64";
    private static final String SERVER = "/usr/lib/wine/wineserver64";
    private static final String INSTALLED = "C:\\Program Files\\FavorGrid\\";

    /** Moves the mouse until it is killed. */
    public static final class Owner {
        public static void main(String[] arguments) throws InterruptedException {
            var input = new WinUser.INPUT();
            input.type = new WinDef.DWORD(WinUser.INPUT.INPUT_MOUSE);
            input.input.setType("mi");
            input.input.mi.dx = new WinDef.LONG(1);
            input.input.mi.dwFlags = new WinDef.DWORD(1); // MOUSEEVENTF_MOVE
            while (User32.INSTANCE
                            .SendInput(new WinDef.DWORD(1), new WinUser.INPUT[] {input}, input.size())
                            .intValue()
                    == 1) {
                Thread.sleep(100);
            }
        }
    }

    /** The folder of favor.cmd. */
    public final Path installed;

    private final Rig rig;
    private final Path prefix;

    public WineDesktop(Rig rig, Path zip) throws IOException {
        this.rig = rig;
        prefix = Files.createDirectories(rig.root().resolve("wine"));
        installed = prefix.resolve("drive_c/Program Files/FavorGrid");
        rig.closeLater(this);
        // Otherwise the machine would shut down with its last program.
        start(List.of(SERVER, "--persistent")).succeeds();
        run("wineboot").succeeds();
        start(List.of("unzip", "-q", zip.toString(), "-d", installed.getParent().toString()))
                .succeeds();
        Files.createSymbolicLink(installed.resolve("runtime"), program("lib/jvm"));
    }

    public static Path program(String path) {
        return Path.of(System.getenv(PROGRAMS), "Library", path);
    }

    /** Returns the name by which Windows programs reach a file of this machine. */
    public static String name(Path file) {
        return "Z:" + file.toString().replace('/', '\\');
    }

    public Running favor(String... arguments) throws IOException {
        return run(Stream.concat(Stream.of("cmd", "/c", INSTALLED + "favor.cmd"), Stream.of(arguments))
                .toArray(String[]::new));
    }

    public Running run(String... command) throws IOException {
        return start(Stream.concat(Stream.of(WINE), Stream.of(command)).toList());
    }

    /** Starts the {@link Owner}. */
    public Running ownerReturns() throws IOException {
        Path classes = Path.of(
                Owner.class.getProtectionDomain().getCodeSource().getLocation().getPath());
        return run(
                INSTALLED + "runtime\\bin\\java.exe",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                INSTALLED + "lib\\favor.jar;" + name(classes),
                Owner.class.getName());
    }

    @Override
    public void close() throws IOException {
        start(List.of(SERVER, "--kill")).exitStatus();
        start(List.of(SERVER, "--wait")).succeeds();
    }

    private Running start(List<String> command) throws IOException {
        var builder = new ProcessBuilder(command).directory(prefix.toFile());
        builder.environment().clear();
        builder.environment()
                .putAll(Map.of(
                        "WINEPREFIX",
                        prefix.toString(),
                        "HOME",
                        prefix.toString(),
                        "WINEDEBUG",
                        "-all",
                        // It would fetch Mono and Gecko, and make menus.
                        "WINEDLLOVERRIDES",
                        "mscoree,mshtml,winemenubuilder.exe=",
                        "LC_ALL",
                        "C.UTF-8",
                        "FAVOR_JAVA_OPTS",
                        rig.javaOptions()));
        return rig.start(builder, "");
    }
}

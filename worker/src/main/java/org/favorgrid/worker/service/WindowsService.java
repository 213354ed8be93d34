package org.favorgrid.worker.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.platform.win32.Advapi32;
import com.sun.jna.platform.win32.Advapi32Util;
import com.sun.jna.platform.win32.W32Service;
import com.sun.jna.platform.win32.W32ServiceManager;
import com.sun.jna.platform.win32.Win32Exception;
import com.sun.jna.platform.win32.WinError;
import com.sun.jna.platform.win32.WinReg;
import com.sun.jna.platform.win32.Winsvc;
import com.sun.jna.ptr.PointerByReference;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.base.windows.ServiceAccount;
import org.favorgrid.base.windows.Win32;
import org.favorgrid.base.windows.WindowsMachine;
import org.favorgrid.base.windows.WindowsSecurity;
import org.favorgrid.store.ExternalProgram;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.detect.InputReporter;
import org.favorgrid.worker.sandbox.Sandbox;
import org.slf4j.LoggerFactory;

/**
 * Installs the worker as a Windows service, through Apache's procrun. It runs under a virtual account, which has no password and is no
 * other service's, and it keeps only the privilege that every user has.
 */
public final class WindowsService {
    private static final String NAME = WindowsMachine.SERVICE;
    private static final int RESTART_MILLIS = 30_000;
    private static final int STOP_SECONDS = 40;
    private static final long PROCRUN_MILLIS = 120_000;
    private static final long ENROL_MILLIS = 60_000;
    private static final long POLL_MILLIS = 250;

    /** The line with which the worker gives up. */
    private static final Pattern LOGGED_ERROR = Pattern.compile("(?m)^favor: (.+)\\R");

    /** Where procrun keeps the service's options. */
    private static final String PROCRUN_KEY = "SOFTWARE\\WOW6432Node\\Apache Software Foundation\\Procrun 2.0\\" + NAME;

    /** Windows runs no longer command at sign-in. */
    private static final int RUN_CHARS = 260;

    // SERVICE_CONFIG_REQUIRED_PRIVILEGES_INFO and SC_ACTION_RESTART
    private static final int REQUIRED_PRIVILEGES = 6;
    private static final int RESTART = 1;

    private final Path home = WindowsMachine.serviceHome();
    private final Path java = Path.of(System.getProperty("java.home"), "bin");
    private final Path jar =
            Path.of(System.getProperty("java.class.path")).toAbsolutePath().normalize();

    public Path settingsFile() {
        return home.resolve("worker.toml");
    }

    public Path logFolder() {
        return home.resolve("logs");
    }

    /**
     * Installs the service and starts it. If it does not start, it is removed again, and the earlier settings are put back.
     *
     * @param settings the text of a new worker.toml. An earlier one is kept as worker.toml.old.
     * @return whether it has a key of its lab. Otherwise it still tries to reach the peer.
     */
    public boolean install(Optional<String> settings, Class<?> main) throws IOException, InterruptedException {
        requireAdministrator();
        if (WindowsMachine.hasService()) {
            throw new FavorException("the service " + NAME
                    + " is installed already. Run `favor worker uninstall` first, which keeps its key and settings.");
        }
        requireProtected(jar, "Move FavorGrid's folder there.");
        requireProtected(java, "Install Java for all users, or copy it into the folder `runtime` beside favor.cmd.");
        if (String.join(" ", reporter("\"")).length() > RUN_CHARS) {
            throw new FavorException(
                    "the paths of FavorGrid and Java are too long for Windows to start them at sign-in. Use shorter ones.");
        }
        prepareHome();
        Path earlier = home.resolve("worker.toml.old");
        boolean replaces = settings.isPresent() && Files.exists(settingsFile());
        if (replaces) {
            Files.move(settingsFile(), earlier, REPLACE_EXISTING);
        }
        try {
            if (settings.isPresent()) {
                Files.writeString(settingsFile(), settings.get());
            }
            checkSettings();
            return start(main);
        } catch (IOException | RuntimeException e) {
            if (replaces) {
                Files.move(earlier, settingsFile(), REPLACE_EXISTING);
            } else if (settings.isPresent()) {
                Files.deleteIfExists(settingsFile());
            }
            throw e;
        }
    }

    /** Stops and removes the service. Its key and settings stay. */
    public void uninstall() throws IOException {
        requireAdministrator();
        if (!WindowsMachine.hasService()) {
            throw new FavorException("the service " + NAME + " is not installed, so there is nothing to remove.");
        }
        remove();
    }

    /** Each session's reporter ends when its value goes. */
    private static void remove() throws IOException {
        if (Advapi32Util.registryValueExists(WinReg.HKEY_LOCAL_MACHINE, InputReporter.RUN_KEY, NAME)) {
            Advapi32Util.registryDeleteValue(WinReg.HKEY_LOCAL_MACHINE, InputReporter.RUN_KEY, NAME);
        }
        try (var manager = new W32ServiceManager(Winsvc.SC_MANAGER_CONNECT);
                W32Service service = manager.openService(NAME, Winsvc.SERVICE_ALL_ACCESS)) {
            try {
                service.stopService(TimeUnit.SECONDS.toMillis(STOP_SECONDS));
            } catch (RuntimeException e) {
                LoggerFactory.getLogger(WindowsService.class)
                        .warn("cannot stop the service, so it may stay until Windows restarts: {}", e.getMessage());
            }
            Win32.check(Advapi32.INSTANCE.DeleteService(service.getHandle()), "cannot remove the service");
        }
        Win32.SECURITY.RegDeleteTree(WinReg.HKEY_LOCAL_MACHINE, PROCRUN_KEY);
    }

    /** The service may read its settings, and write only its own state and its log. */
    private void prepareHome() throws IOException {
        String account = ServiceAccount.sid(NAME);
        WindowsSecurity.createFolder(
                home, "O:BA" + WindowsSecurity.FOR_ADMINISTRATORS + "(A;OICI;FRFX;;;" + account + ")");
        // Any user may make a folder in ProgramData, and add files to one that inherits its list.
        if (!WindowsSecurity.isOnlyFor(home, account)) {
            throw new FavorException(
                    home
                            + " is open to other users, so what it holds cannot be trusted. Move it away, and pass its worker.toml to --config.");
        }
        for (Path part : List.of(home.resolve("worker"), logFolder())) {
            WindowsSecurity.createFolder(part, WindowsSecurity.FOR_ADMINISTRATORS + "(A;OICI;FA;;;" + account + ")");
        }
    }

    private void checkSettings() throws IOException {
        if (Files.notExists(settingsFile())) {
            throw WorkerEnroller.onNoLab();
        }
        if (!WorkerSettings.read(WorkerOverrides.NONE, home).noSandbox) {
            throw Sandbox.noneOnWindows();
        }
    }

    private boolean start(Class<?> main) throws IOException, InterruptedException {
        register(main);
        try (var manager = new W32ServiceManager(Winsvc.SC_MANAGER_CONNECT);
                W32Service service = manager.openService(NAME, Winsvc.SERVICE_ALL_ACCESS)) {
            restrict(service);
            Advapi32Util.registrySetStringValue(
                    WinReg.HKEY_LOCAL_MACHINE, InputReporter.RUN_KEY, NAME, String.join(" ", reporter("\"")));
            // Otherwise this session would report nothing until its next sign-in.
            new ProcessBuilder(reporter(""))
                    .directory(Win32.systemFolder().toFile())
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD)
                    .start();
            return startAndAwaitKey(service);
        } catch (IOException | RuntimeException e) {
            remove();
            throw new FavorException(
                    "the service did not start, and is removed again: " + Texts.sentence(String.valueOf(e.getMessage()))
                            + " Its logs are in " + logFolder() + ".",
                    e);
        }
    }

    /** A worker opens its control socket once it has a key. One that the peer refuses exits. */
    private boolean startAndAwaitKey(W32Service service) throws IOException, InterruptedException {
        String earlier = newestLog();
        Win32.check(Advapi32.INSTANCE.StartService(service.getHandle(), 0, null), "Windows refuses to start it");
        for (long start = EventLoop.now(); EventLoop.now() - start < ENROL_MILLIS; Thread.sleep(POLL_MILLIS)) {
            boolean stopped = service.queryStatus().dwCurrentState == Winsvc.SERVICE_STOPPED;
            String log = newestLog();
            Matcher error = LOGGED_ERROR.matcher(log);
            if (error.find(log.startsWith(earlier) ? earlier.length() : 0)) {
                throw new IOException(error.group(1));
            } else if (stopped) {
                throw new IOException("it stopped without saying why");
            } else if (ControlSocket.ask(home.resolve("worker"), ControlSocket.Request.STATUS)
                    .isPresent()) {
                return true;
            }
        }
        return false;
    }

    /** Procrun names each log for the day on which the service started. */
    private String newestLog() throws IOException {
        Optional<Path> newest = FileTrees.children(logFolder()).stream()
                .filter(log -> FileNames.of(log).startsWith(NAME + "-stderr"))
                .max(Comparator.naturalOrder());
        return newest.isPresent() ? new String(Files.readAllBytes(newest.get()), UTF_8) : "";
    }

    /** Procrun takes each option as a variable too, which needs no quoting. */
    private void register(Class<?> main) throws IOException {
        var procrun = new ProcessBuilder(jar.resolveSibling("prunsrv.exe").toString(), "//IS//" + NAME);
        procrun.environment()
                .putAll(Map.ofEntries(
                        Map.entry("PR_DISPLAYNAME", "FavorGrid worker"),
                        Map.entry("PR_DESCRIPTION", "Runs the lab's tasks while this machine is idle."),
                        Map.entry("PR_STARTUP", "auto"),
                        Map.entry("PR_SERVICEUSER", "NT SERVICE\\" + NAME),
                        Map.entry("PR_JVM", java.resolve("server/jvm.dll").toString()),
                        Map.entry("PR_CLASSPATH", jar.toString()),
                        Map.entry(
                                "PR_JVMOPTIONS",
                                "-Xrs;--enable-native-access=ALL-UNNAMED;-XX:+UseSerialGC;-XX:-UsePerfData;-Dfile.encoding=UTF-8;-Djdk.tls.maxCertificateChainLength=33;-Djdk.serialFilter=!*;-D"
                                        + WindowsMachine.IN_SERVICE + "=true"),
                        Map.entry("PR_JVMMS", "64"),
                        Map.entry("PR_STARTMODE", "jvm"),
                        Map.entry("PR_STARTCLASS", main.getName()),
                        Map.entry("PR_STARTPARAMS", "worker"),
                        Map.entry("PR_STARTPATH", home.toString()),
                        Map.entry("PR_STOPMODE", "jvm"),
                        Map.entry("PR_STOPCLASS", System.class.getName()),
                        Map.entry("PR_STOPMETHOD", "exit"),
                        Map.entry("PR_STOPTIMEOUT", Integer.toString(STOP_SECONDS)),
                        Map.entry("PR_LOGPATH", logFolder().toString()),
                        Map.entry("PR_LOGLEVEL", "Warn"),
                        // A log with a fixed name would be emptied at each restart, and the cause of that lost.
                        Map.entry("PR_STDERROR", "auto")));
        try {
            ExternalProgram.output(procrun, PROCRUN_MILLIS);
        } catch (IOException e) {
            throw new FavorException(
                    "prunsrv.exe " + FileTrees.describe(e) + ". Check that all of the zip was unpacked.", e);
        }
    }

    /** A service's account could otherwise impersonate others, which tasks could use to take over the machine. */
    private static void restrict(W32Service service) throws IOException {
        String kept = "SeChangeNotifyPrivilege\0";
        try (var names = new Memory((kept.length() + 1L) * Character.BYTES)) {
            names.setWideString(0, kept);
            // Every Windows since Vista knows this setting. Wine does not, and has no privileges to take.
            Win32.check(
                    Win32.SECURITY.ChangeServiceConfig2(
                                    service.getHandle(), REQUIRED_PRIVILEGES, new PointerByReference(names))
                            || Native.getLastError() == WinError.ERROR_INVALID_LEVEL,
                    "cannot take away its privileges");
        }
        var restart = new Winsvc.SC_ACTION();
        restart.type = RESTART;
        restart.delay = RESTART_MILLIS;
        service.setFailureActions(List.of(restart), 0, null, null);
    }

    private List<String> reporter(String quote) {
        return List.of(
                quote + java.resolve("javaw.exe") + quote,
                "-Xmx16m",
                "-Xint",
                "-XX:+UseSerialGC",
                "-cp",
                quote + jar + quote,
                InputReporter.class.getName());
    }

    private static void requireAdministrator() {
        try (var manager = new W32ServiceManager()) {
            manager.open(Winsvc.SC_MANAGER_CREATE_SERVICE);
        } catch (Win32Exception e) {
            throw new FavorException(
                    "only an administrator can change services. Open the prompt with \"Run as administrator\".", e);
        }
    }

    /** Its code runs in every user's session, so a task must not be able to change it. In most other folders any account may. */
    private static void requireProtected(Path program, String remedy) {
        Path programs = WindowsMachine.programFiles();
        if (!program.startsWith(programs)) {
            throw new FavorException(program + " is not in " + programs
                    + ", where the service can read it and tasks cannot change it. " + remedy);
        }
    }
}

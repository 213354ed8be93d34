package org.favorgrid.worker.service;

import com.sun.jna.Memory;
import com.sun.jna.platform.win32.Advapi32Util;
import com.sun.jna.platform.win32.W32Service;
import com.sun.jna.platform.win32.W32ServiceManager;
import com.sun.jna.platform.win32.Win32Exception;
import com.sun.jna.platform.win32.WinReg;
import com.sun.jna.platform.win32.Winsvc;
import com.sun.jna.ptr.PointerByReference;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.windows.ServiceAccount;
import org.favorgrid.base.windows.Win32;
import org.favorgrid.base.windows.WindowsMachine;
import org.favorgrid.base.windows.WindowsSecurity;
import org.favorgrid.identity.Invitation;
import org.favorgrid.store.ExternalProgram;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.detect.InputReporter;
import org.favorgrid.worker.sandbox.Sandbox;

/**
 * Installs the worker as a Windows service, through Apache's procrun. It runs under a virtual account, which has no password and is no
 * other service's, and it keeps only the privilege that every user has.
 */
public final class WindowsService {
    /** The system property that is true in the service's own process. */
    public static final String PROPERTY = "favor.service";

    private static final String NAME = WindowsMachine.SERVICE;
    private static final int RESTART_MILLIS = 30_000;
    private static final int STOP_SECONDS = 40;
    private static final long PROCRUN_MILLIS = 120_000;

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

    public Path logFile() {
        return home.resolve("logs/worker.log");
    }

    /** Installs the service and starts it. The options are written to its worker.toml, which must not exist if there are any. */
    public void install(Optional<Invitation> invitation, boolean noSandbox, boolean dedicated, Class<?> main)
            throws IOException {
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
        prepareHome(invitation, noSandbox, dedicated);
        register(main);
        try (var manager = new W32ServiceManager(Winsvc.SC_MANAGER_CONNECT);
                W32Service service = manager.openService(NAME, Winsvc.SERVICE_ALL_ACCESS)) {
            restrict(service);
            Advapi32Util.registrySetStringValue(
                    WinReg.HKEY_LOCAL_MACHINE, InputReporter.RUN_KEY, NAME, String.join(" ", reporter("\"")));
            service.startService();
        } catch (IOException | RuntimeException e) {
            uninstall();
            throw new FavorException(
                    "the service could not be started: " + e.getMessage() + ". See "
                            + logFile().getParent() + ".",
                    e);
        }
        // Otherwise this session would report nothing until its next sign-in.
        new ProcessBuilder(reporter(""))
                .directory(Win32.systemFolder().toFile())
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.DISCARD)
                .start();
    }

    /** Stops and removes the service. Its key and settings stay. */
    public void uninstall() throws IOException {
        requireAdministrator();
        if (Advapi32Util.registryValueExists(WinReg.HKEY_LOCAL_MACHINE, InputReporter.RUN_KEY, NAME)) {
            Advapi32Util.registryDeleteValue(WinReg.HKEY_LOCAL_MACHINE, InputReporter.RUN_KEY, NAME);
        }
        if (!WindowsMachine.hasService()) {
            throw new FavorException("the service " + NAME + " is not installed, so there is nothing to remove.");
        }
        procrun("//DS//", Map.of());
    }

    /** The service may read its settings, and write only its own state and its log. */
    private void prepareHome(Optional<Invitation> invitation, boolean noSandbox, boolean dedicated) throws IOException {
        String account = ServiceAccount.sid(NAME);
        WindowsSecurity.createFolder(
                home, "O:BA" + WindowsSecurity.FOR_ADMINISTRATORS + "(A;OICI;FRFX;;;" + account + ")");
        if (!WindowsSecurity.belongsToAdministrators(home)) {
            throw new FavorException(
                    home + " was not made by this command, so what it holds cannot be trusted. Move it away.");
        }
        for (String part : List.of("worker", "logs")) {
            WindowsSecurity.createFolder(
                    home.resolve(part), WindowsSecurity.FOR_ADMINISTRATORS + "(A;OICI;FA;;;" + account + ")");
        }
        if (Files.exists(settingsFile())) {
            if (invitation.isPresent() || noSandbox || dedicated) {
                throw new FavorException(
                        settingsFile() + " exists already. Change it there, and run this without options.");
            }
        } else if (invitation.isEmpty()) {
            throw new FavorException(
                    "this machine is on no lab yet. Run `favor peer invite worker NAME` on the peer, and pass that to --join.");
        } else if (noSandbox) {
            Files.writeString(
                    settingsFile(),
                    "invitation = \"%s\"%nno_sandbox = true%ndedicated = %s%n"
                            .formatted(invitation.get().token(), dedicated));
        }
        if (!WorkerSettings.read(WorkerOverrides.NONE, home).noSandbox) {
            throw Sandbox.noneOnWindows();
        }
    }

    /** Procrun takes each option as a variable too, which needs no quoting. */
    private void register(Class<?> main) throws IOException {
        procrun(
                "//IS//",
                Map.ofEntries(
                        Map.entry("PR_DISPLAYNAME", "FavorGrid worker"),
                        Map.entry("PR_DESCRIPTION", "Runs the lab's tasks while this machine is idle."),
                        Map.entry("PR_STARTUP", "auto"),
                        Map.entry("PR_SERVICEUSER", "NT SERVICE\\" + NAME),
                        Map.entry("PR_JVM", java.resolve("server/jvm.dll").toString()),
                        Map.entry("PR_CLASSPATH", jar.toString()),
                        Map.entry(
                                "PR_JVMOPTIONS",
                                "-Xrs;-XX:+UseSerialGC;-XX:-UsePerfData;-Dfile.encoding=UTF-8;-Djdk.tls.maxCertificateChainLength=33;-Djdk.serialFilter=!*;-D"
                                        + PROPERTY + "=true"),
                        Map.entry("PR_JVMMS", "64"),
                        Map.entry("PR_STARTMODE", "jvm"),
                        Map.entry("PR_STARTCLASS", main.getName()),
                        Map.entry("PR_STARTPARAMS", "worker"),
                        Map.entry("PR_STARTPATH", home.toString()),
                        Map.entry("PR_STOPMODE", "jvm"),
                        Map.entry("PR_STOPCLASS", System.class.getName()),
                        Map.entry("PR_STOPMETHOD", "exit"),
                        Map.entry("PR_STOPTIMEOUT", Integer.toString(STOP_SECONDS)),
                        Map.entry("PR_LOGPATH", String.valueOf(logFile().getParent())),
                        Map.entry("PR_STDERROR", logFile().toString())));
    }

    /** A service's account could otherwise impersonate others, which tasks could use to take over the machine. */
    private static void restrict(W32Service service) throws IOException {
        String kept = "SeChangeNotifyPrivilege\0";
        try (var names = new Memory((kept.length() + 1L) * Character.BYTES)) {
            names.setWideString(0, kept);
            Win32.check(
                    Win32.SECURITY.ChangeServiceConfig2(
                            service.getHandle(), REQUIRED_PRIVILEGES, new PointerByReference(names)),
                    "cannot take away its privileges");
        }
        var restart = new Winsvc.SC_ACTION();
        restart.type = RESTART;
        restart.delay = RESTART_MILLIS;
        service.setFailureActions(List.of(restart), 0, null, null);
        service.setFailureActionsFlag(true);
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

    private void procrun(String command, Map<String, String> options) throws IOException {
        var builder = new ProcessBuilder(jar.resolveSibling("prunsrv.exe").toString(), command + NAME);
        builder.environment().putAll(options);
        try {
            ExternalProgram.output(builder, PROCRUN_MILLIS);
        } catch (IOException e) {
            throw new FavorException(
                    "prunsrv.exe " + FileTrees.describe(e) + ". Check that all of the zip was unpacked.", e);
        }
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
        Path programs = Path.of(Objects.requireNonNullElse(System.getenv("ProgramFiles"), "C:\\Program Files"));
        if (!program.startsWith(programs)) {
            throw new FavorException(program + " is not in " + programs
                    + ", where the service can read it and tasks cannot change it. " + remedy);
        }
    }
}

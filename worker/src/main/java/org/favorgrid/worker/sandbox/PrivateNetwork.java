package org.favorgrid.worker.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.loop.EventLoop;

/**
 * A network namespace for one sandbox, which pasta connects to the machine's network and to its loopback services. Abstract Unix sockets
 * belong to a namespace, so the machine's, such as the X server's, are out of reach.
 *
 * <p>Pasta lasts as long as the shell that it starts in the namespace. That shell waits on a pipe from this process, so both end with it.
 */
public final class PrivateNetwork implements AutoCloseable {
    /** How to mend what {@link #whyUnusable} has found. */
    public static final String REMEDY = "Install the package passt, or put its static build on PATH as pasta, and let"
            + " this user open /dev/net/tun. Or drop --allow-network.";

    // These are link-local, so they hide none of a lab's addresses, nor the machine's own.
    private static final String ADDRESS = "169.254.2.1";
    private static final String GATEWAY = "169.254.2.2";
    private static final String RESOLVER = "169.254.2.3";

    /** Pasta cannot learn an address from every kind of interface, such as a VPN's. */
    private static final String GATEWAY_MAC = "02:00:00:00:00:01";

    private static final String READY = "the network is ready";
    private static final long START_SECONDS = 60;
    private static final int MAX_COMPLAINT_CHARS = 300;

    private static final Path TABLES = Path.of("/proc/net");

    /** Listing the machine's sockets can take longer than a short task does. */
    private static final long COMPARE_MILLIS = 1000;

    private final Process pasta;
    private final long shell;
    private final ListeningPorts forwarded;

    /** When the machine was last seen to have no other ports. */
    private long comparedAt = EventLoop.now();

    private PrivateNetwork(Process pasta, long shell, ListeningPorts forwarded) {
        this.forwarded = forwarded;
        this.pasta = pasta;
        this.shell = shell;
    }

    /** Says why no such network can be made here, if that is so. */
    public static Optional<String> whyUnusable() {
        try {
            start().close();
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of("tasks get the network through pasta, which keeps them from the X server's and other"
                    + " abstract sockets, and it does not work here: " + e.getMessage());
        }
    }

    /** Returns once the network can be used. */
    public static PrivateNetwork start() throws IOException {
        Path program = ProgramLookup.onPath("pasta").orElseThrow(() -> new IOException("pasta is not installed"));
        ListeningPorts ports = ListeningPorts.read(TABLES);
        Process pasta = new ProcessBuilder(command(program, ports))
                .redirectErrorStream(true)
                .start();
        var complaint = new CompletableFuture<Optional<String>>();
        DaemonThreads.start("pasta", () -> readMessages(pasta, complaint));
        Optional<String> failure = complaint
                .completeOnTimeout(Optional.of("no answer within a minute"), START_SECONDS, TimeUnit.SECONDS)
                .join();
        Optional<ProcessHandle> shell = pasta.children().findFirst();
        if (failure.isPresent() || shell.isEmpty()) {
            stop(pasta);
            throw new IOException("pasta failed: " + failure.orElse("it ended at once"));
        }
        return new PrivateNetwork(pasta, shell.get().pid(), ports);
    }

    /** Rewrites resolv.conf for use inside, where a resolver on a loopback address, such as systemd's, has another address. */
    static String resolverSettings(String machines) {
        return machines.replaceAll("(?m)^nameserver[ \t]+127\\.\\S+", "nameserver " + RESOLVER);
    }

    /** Put before a command, this runs it in the namespace. Only root can enter that without its user namespace. */
    public List<String> commandPrefix() {
        List<String> prefix = new ArrayList<>(List.of("nsenter", "--target", Long.toString(shell), "--net"));
        prefix.addAll(MountProbe.IS_ROOT ? List.of() : List.of("--user", "--preserve-credentials"));
        return prefix;
    }

    /** Says whether it still works, and leads to each service that the machine has. */
    public boolean isCurrent() throws IOException {
        if (EventLoop.now() - comparedAt >= COMPARE_MILLIS) {
            if (!forwarded.includes(ListeningPorts.read(TABLES))) {
                return false;
            }
            comparedAt = EventLoop.now();
        }
        return pasta.isAlive();
    }

    @Override
    public void close() {
        stop(pasta);
    }

    private static List<String> command(Path program, ListeningPorts ports) throws IOException {
        List<String> command = new ArrayList<>(List.of(program.toString(), "--quiet", "--foreground", "--config-net"));
        command.addAll(List.of("--address", ADDRESS, "--netmask", "24", "--gateway", GATEWAY, "--no-map-gw"));
        command.addAll(List.of("--mac-addr", GATEWAY_MAC, "--ns-ifname", "eth0", "--dns-forward", RESOLVER));
        // Pasta could find the ports itself, with "auto". But Debian 12's then opens a task's ports to the whole
        // network.
        command.addAll(List.of("--tcp-ns", listed(ports.tcp()), "--udp-ns", listed(ports.udp())));
        command.addAll(List.of("--tcp-ports", "none", "--udp-ports", "none"));
        // Pasta takes its settings from the interface of the default route, which a closed lab network may lack.
        command.addAll(hasDefaultRoute() ? List.of() : List.of("--interface", "lo", "--ipv4-only"));
        command.addAll(MountProbe.IS_ROOT ? List.of("--runas", "0:0") : List.of());
        command.addAll(List.of("--", "/bin/sh", "-c", "echo " + READY + "; read _"));
        return command;
    }

    private static String listed(List<Integer> ports) {
        return ports.isEmpty() ? "none" : StringUtils.join(ports, ',');
    }

    private static boolean hasDefaultRoute() throws IOException {
        return hasLine("/proc/net/route", "\\S+\t0{8}\t.*") || hasLine("/proc/net/ipv6_route", "0{32} 00 .*(?<! lo)");
    }

    private static boolean hasLine(String file, String pattern) throws IOException {
        return Files.exists(Path.of(file))
                && Files.readAllLines(Path.of(file)).stream().anyMatch(line -> line.matches(pattern));
    }

    /** Reports pasta's last words if it never gets ready. It reads on after that, or pasta would block on the pipe. */
    private static void readMessages(Process pasta, CompletableFuture<Optional<String>> complaint) {
        String said = "";
        try (BufferedReader lines = pasta.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.endsWith(READY)) {
                    complaint.complete(Optional.empty());
                    lines.transferTo(Writer.nullWriter());
                } else if (!line.endsWith("to syslog")) {
                    said = StringUtils.right(said + " " + line, MAX_COMPLAINT_CHARS);
                }
            }
        } catch (IOException closed) {
            // Then pasta has been stopped.
        }
        complaint.complete(Optional.of(Texts.printable(said.strip())));
    }

    private static void stop(Process pasta) {
        pasta.children().forEach(ProcessHandle::destroyForcibly);
        pasta.destroyForcibly();
    }
}

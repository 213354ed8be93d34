package org.favorgrid.cli.doctor;

import static org.favorgrid.cli.doctor.Finding.Check.CERTIFICATES;
import static org.favorgrid.cli.doctor.Finding.Check.PORTS;
import static org.favorgrid.cli.doctor.Finding.Check.REACHABILITY;
import static org.favorgrid.cli.doctor.Finding.Check.SETTINGS;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.favorgrid.cli.lab.Operator;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.Settings;
import org.favorgrid.peer.lab.WebSettings;
import org.favorgrid.peer.members.KnownLabs;
import org.favorgrid.peer.members.Register;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.FavorException;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.FolderLock;
import org.favorgrid.transport.keys.Authority;
import org.favorgrid.transport.keys.Credentials;
import org.favorgrid.transport.link.Hello;
import org.favorgrid.transport.link.Ports;
import org.favorgrid.transport.loop.Daemons;
import org.favorgrid.web.Https;

/** The checks of a lab's peer: its files, its ports, and its way to the other labs. */
record PeerChecks(LabFolder folder, Findings findings) {
    private static final int CONNECT_MILLIS = 5000;
    private static final int LABS_AT_ONCE = 32;

    void all() {
        findings.attempt(SETTINGS, () -> {
            Authority authority = folder.authority();
            findings.add(MemberChecks.exposure(folder.authorityFile())
                    .orElse(CERTIFICATES.ok("the key of lab " + authority.lab().name() + " is private")));
            Settings settings = folder.settings();
            findings.add(SETTINGS.ok(folder.settingsFile() + " is valid"));
            settings.web().flatMap(WebSettings::tls).ifPresent(this::pagesCertificate);
            Credentials self = authority.issue(Role.PEER, authority.lab().name(), settings.advertise());
            List<KnownLabs.Lab> labs = register();
            if (FolderLock.isHeld(folder.root())) {
                running(settings, self);
            } else {
                stopped(settings);
            }
            others(labs, self);
        });
    }

    /** Returns the labs that this one has not shut out. */
    private List<KnownLabs.Lab> register() {
        try (var operator = new Operator(folder)) {
            Register register = operator.register;
            register.change(tables -> tables.lineage().requireMayRun());
            folder.books().close();
            findings.add(Verdicts.backup(
                    operator.operations.lastBackup(), operator.operations.lastRemoval(), Instant.now()));
            return register.with(tables -> tables.labs().welcome());
        }
    }

    private void pagesCertificate(WebSettings.Tls files) {
        findings.attempt(CERTIFICATES, () -> {
            X509Certificate own = Https.check(files);
            findings.add(Verdicts.certificate(
                    "the pages",
                    own.getNotBefore().toInstant(),
                    own.getNotAfter().toInstant(),
                    Instant.now(),
                    false));
        });
    }

    private void stopped(Settings settings) {
        findings.add(REACHABILITY.problem(
                "the peer is not running", "Start it: `favor peer`, or systemctl start favor-peer."));
        Address listen = settings.listen();
        free(listen.host(), listen.port(), "listen");
        free(listen.host(), listen.port() + 1, "listen");
        settings.web().ifPresent(web -> free(web.listen().host(), web.listen().port(), "web"));
    }

    private void free(String host, int port, String setting) {
        try {
            Ports.bind(host, port, 1).close();
            findings.add(PORTS.ok("port " + port + " of " + host + " is free"));
        } catch (IOException | FavorException e) {
            findings.add(PORTS.problem(
                    "the peer cannot take port %d of %s: %s"
                            .formatted(
                                    port,
                                    host,
                                    e.getCause() == null
                                            ? "the name is unknown"
                                            : e.getCause().getMessage()),
                    "Stop what uses it, or change `%s` in %s.".formatted(setting, folder.settingsFile())));
        }
    }

    private void running(Settings settings, Credentials self) {
        String restart = "Read the peer's log, and start it again if peer.toml has changed.";
        findings.add(whyNot(self, settings.local(), self.lab().id(), ahead -> {})
                .map(why -> PORTS.problem("the peer runs, but " + why, restart))
                .orElse(PORTS.ok("the peer answers at " + settings.local() + " and the next port")));
        settings.web()
                .map(web -> Settings.local(web.listen()))
                .ifPresent(web -> findings.add(
                        isOpen(web.host(), web.port())
                                ? PORTS.ok("the pages' port is open at " + web)
                                : PORTS.warning("no pages are served at " + web, restart)));

        Address advertised = settings.advertise();
        var resolved = new InetSocketAddress(advertised.host(), advertised.port());

        Optional<String> why = whyNot(self, advertised, self.lab().id(), ahead -> {});
        if (why.isPresent()) {
            findings.add(
                    REACHABILITY.warning(
                            "from here, the advertised address does not lead to the peer: " + why.get(),
                            "Correct `advertise`, or forward both ports. Some routers forward only from outside, so try `favor doctor` on a worker."));
        } else if (!resolved.isUnresolved() && resolved.getAddress().isLoopbackAddress()) {
            findings.add(REACHABILITY.warning(
                    "the peer advertises " + advertised + ", which here means loopback",
                    "If other machines are to join, listen on 0.0.0.0 and advertise a name that they know."));
        } else {
            findings.add(REACHABILITY.ok("the advertised address " + advertised + " leads to the peer"));
        }
    }

    private void others(List<KnownLabs.Lab> labs, Credentials self) {
        ExecutorService callers = Executors.newFixedThreadPool(LABS_AT_ONCE, Daemons.named("doctor"));
        try {
            labs.stream()
                    .map(lab -> CompletableFuture.supplyAsync(() -> other(lab, self), callers))
                    .toList()
                    .forEach(call -> call.join().forEach(findings::add));
        } finally {
            callers.shutdown();
        }
    }

    private static List<Finding> other(KnownLabs.Lab lab, Credentials self) {
        String name = "lab " + lab.name();
        List<Finding> found = new ArrayList<>();
        Optional<String> why = whyNot(
                self,
                lab.address(),
                lab.id(),
                ahead -> found.add(Verdicts.clock(name, ahead).atMostWarning()));
        found.add(why.map(
                        reason -> REACHABILITY.warning(
                                "cannot reach " + name + ": " + reason,
                                "Tell its operator, unless `favor peer status` shows it online: two labs trade if either can dial the other."))
                .orElse(REACHABILITY.ok(name + " answers at " + lab.address())));
        return found;
    }

    /** Tries both ports of a peer, and passes on how far our clock is ahead of its. */
    private static Optional<String> whyNot(Credentials self, Address address, LabId lab, Consumer<Duration> clock) {
        try {
            clock.accept(Hello.say(self, address, lab));
        } catch (IOException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
        return isOpen(address.host(), address.port() + 1)
                ? Optional.empty()
                : Optional.of(
                        "port %d of %s, on which labs meet, is closed".formatted(address.port() + 1, address.host()));
    }

    private static boolean isOpen(String host, int port) {
        try (var socket = new Socket(Proxy.NO_PROXY)) {
            socket.connect(new InetSocketAddress(host, port), CONNECT_MILLIS);
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}

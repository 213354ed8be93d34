package org.favorgrid.doctor;

import static org.favorgrid.doctor.Finding.Check.CERTIFICATES;
import static org.favorgrid.doctor.Finding.Check.PORTS;
import static org.favorgrid.doctor.Finding.Check.REACHABILITY;
import static org.favorgrid.doctor.Finding.Check.SETTINGS;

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
import org.favorgrid.base.FavorException;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.lab.PeerSettings;
import org.favorgrid.peer.lab.WebSettings;
import org.favorgrid.peer.members.KnownLabTable;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.FolderLock;
import org.favorgrid.transport.link.AdmissionProbe;
import org.favorgrid.transport.link.Ports;
import org.favorgrid.web.PageCertificate;

/** Checks a peer's files and ports, and whether it can reach the other labs. */
record PeerChecks(LabFolder folder, Findings findings) {
    private static final int CONNECT_MILLIS = 5000;
    private static final int LABS_AT_ONCE = 32;

    void all() {
        findings.attempt(SETTINGS, () -> {
            LabAuthority authority = folder.authority();
            findings.add(MemberChecks.exposure(folder.authorityFile())
                    .orElse(CERTIFICATES.ok("the key of lab " + authority.lab().name() + " is private")));
            PeerSettings settings = folder.settings();
            findings.add(SETTINGS.ok(folder.settingsFile() + " is valid"));
            settings.web().flatMap(WebSettings::tls).ifPresent(this::pagesCertificate);
            Credentials self = authority.issue(Role.PEER, authority.lab().name(), settings.advertise());
            List<KnownLabTable.Lab> labs = memberDatabase();
            if (FolderLock.isHeld(folder.root())) {
                running(settings, self);
            } else {
                stopped(settings);
            }
            others(labs, self);
        });
    }

    /** Returns the labs that this one has not shut out. */
    private List<KnownLabTable.Lab> memberDatabase() {
        try (var operator = new OperatorSession(folder)) {
            MemberDatabase memberDatabase = operator.memberDatabase;
            memberDatabase.change(tables -> tables.epochs().requireMayRun());
            folder.ledger().close();
            findings.add(DoctorThresholds.backup(
                    operator.actions.lastBackup(), operator.actions.lastRemoval(), Instant.now()));
            return memberDatabase.with(tables -> tables.labs().welcome());
        }
    }

    private void pagesCertificate(WebSettings.Tls files) {
        findings.attempt(CERTIFICATES, () -> {
            X509Certificate own = PageCertificate.check(files);
            findings.add(DoctorThresholds.certificate(
                    "the pages",
                    own.getNotBefore().toInstant(),
                    own.getNotAfter().toInstant(),
                    Instant.now(),
                    false));
        });
    }

    private void stopped(PeerSettings settings) {
        findings.add(REACHABILITY.problem(
                "the peer is not running", "Start it: `favor peer`, or systemctl start favor-peer."));
        Address listen = settings.listen();
        free(listen.host(), listen.port(), "listen");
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

    private void running(PeerSettings settings, Credentials self) {
        String restart = "Read the peer's log, and start it again if peer.toml has changed.";
        findings.add(whyNot(self, settings.local(), self.lab().id(), ahead -> {})
                .map(why -> PORTS.problem("the peer runs, but " + why, restart))
                .orElse(PORTS.ok("the peer answers at " + settings.local())));
        settings.web()
                .map(web -> PeerSettings.local(web.listen()))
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
                            "Correct `advertise`, or forward the port. Some routers forward only from outside, so try `favor doctor` on a worker."));
        } else if (!resolved.isUnresolved() && resolved.getAddress().isLoopbackAddress()) {
            findings.add(REACHABILITY.warning(
                    "the peer advertises " + advertised + ", which here means loopback",
                    "If other machines are to join, listen on 0.0.0.0 and advertise a name that they know."));
        } else {
            findings.add(REACHABILITY.ok("the advertised address " + advertised + " leads to the peer"));
        }
    }

    private void others(List<KnownLabTable.Lab> labs, Credentials self) {
        ExecutorService callers = Executors.newFixedThreadPool(LABS_AT_ONCE, DaemonThreads.named("doctor"));
        try {
            labs.stream()
                    .map(lab -> CompletableFuture.supplyAsync(() -> other(lab, self), callers))
                    .toList()
                    .forEach(call -> call.join().forEach(findings::add));
        } finally {
            callers.shutdown();
        }
    }

    private static List<Finding> other(KnownLabTable.Lab lab, Credentials self) {
        String name = "lab " + lab.name();
        List<Finding> found = new ArrayList<>();
        Optional<String> why = whyNot(
                self,
                lab.address(),
                lab.id(),
                ahead -> found.add(DoctorThresholds.clock(name, ahead).atMostWarning()));
        found.add(why.map(
                        reason -> REACHABILITY.warning(
                                "cannot reach " + name + ": " + reason,
                                "Tell its operator, unless `favor peer status` shows it online: two labs trade if either can dial the other."))
                .orElse(REACHABILITY.ok(name + " answers at " + lab.address())));
        return found;
    }

    /** Tries a peer, and passes on how far our clock is ahead of the peer's. */
    private static Optional<String> whyNot(Credentials self, Address address, LabId lab, Consumer<Duration> clock) {
        try {
            clock.accept(AdmissionProbe.say(self, address, lab));
        } catch (IOException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
        return Optional.empty();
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

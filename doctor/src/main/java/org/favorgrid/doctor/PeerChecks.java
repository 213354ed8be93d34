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
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.lab.PeerSettings;
import org.favorgrid.peer.lab.WebSettings;
import org.favorgrid.peer.reach.LabProbe;
import org.favorgrid.peer.reach.ReachReport;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.FolderLock;
import org.favorgrid.transport.link.AdmissionProbe;
import org.favorgrid.transport.link.Ports;
import org.favorgrid.web.PageCertificate;

/** Checks a peer's files and ports, and whether it can reach the other labs. */
record PeerChecks(LabFolder folder, Findings findings) {
    private static final int CONNECT_MILLIS = 5000;

    void all() {
        findings.attempt(SETTINGS, () -> {
            LabAuthority authority = folder.authority();
            findings.add(MemberChecks.exposure(folder.authorityFile())
                    .orElse(CERTIFICATES.ok("the key of lab " + authority.lab().name() + " is private")));
            PeerSettings settings = folder.settings();
            findings.add(SETTINGS.ok(folder.settingsFile() + " is valid"));
            settings.web().flatMap(WebSettings::tls).ifPresent(this::pagesCertificate);
            Credentials self = authority.issue(Role.PEER, authority.lab().name(), settings.advertise());
            try (var operator = new OperatorSession(folder)) {
                databases(operator);
                if (FolderLock.isHeld(folder.root())) {
                    running(settings, self);
                } else {
                    stopped(settings);
                }
                findings.attempt(REACHABILITY, () -> others(operator));
            }
        });
    }

    private void databases(OperatorSession operator) {
        operator.memberDatabase.change(tables -> tables.epochs().requireMayRun());
        folder.ledger().close();
        findings.add(
                DoctorThresholds.backup(operator.actions.lastBackup(), operator.actions.lastRemoval(), Instant.now()));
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
        findings.add(whyNot(self, settings.local())
                .map(why -> PORTS.problem("the peer runs, but " + why, restart))
                .orElse(PORTS.ok("the peer answers at " + settings.local())));
        settings.web()
                .map(web -> PeerSettings.local(web.listen()))
                .ifPresent(web -> findings.add(
                        isOpen(web.host(), web.port())
                                ? PORTS.ok("the pages' port is open at " + web)
                                : PORTS.warning("no pages are served at " + web, restart)));

        settings.advertised().forEach(address -> advertised(address, self));
    }

    private void advertised(Address advertised, Credentials self) {
        var resolved = new InetSocketAddress(advertised.host(), advertised.port());
        Optional<String> why = whyNot(self, advertised);
        if (why.isPresent()) {
            findings.add(
                    REACHABILITY.warning(
                            "from here, the advertised address does not lead to the peer: " + why.get(),
                            "Correct `advertise`, or forward the port. Some routers forward only from outside, and a lab that has a relay needs neither."));
        } else if (!resolved.isUnresolved() && resolved.getAddress().isLoopbackAddress()) {
            findings.add(REACHABILITY.warning(
                    "the peer advertises " + advertised + ", which here means loopback",
                    "If other machines are to join, listen on 0.0.0.0 and advertise a name that they know."));
        } else {
            findings.add(REACHABILITY.ok("the advertised address " + advertised + " leads to the peer"));
        }
    }

    private void others(OperatorSession operator) throws IOException {
        List<LabProbe> probes = operator.probeLabs();
        ReachReport report =
                FolderLock.isHeld(folder.root()) && !probes.isEmpty() ? operator.reach() : ReachReport.NONE;
        String own = "other labs reach this one " + report.self().text();
        if (report.cutOff()) {
            findings.add(REACHABILITY.warning(
                    own, "Open or forward its port, or ask the operator of a reachable lab to relay for it."));
        } else if (!report.self().text().isEmpty()) {
            findings.add(REACHABILITY.ok(own));
        }
        for (LabProbe probe : probes) {
            String name = "lab " + probe.name();
            if (probe.answered()) {
                findings.add(DoctorThresholds.clock(name, Duration.ofSeconds(probe.aheadSeconds()))
                        .atMostWarning());
                findings.add(REACHABILITY.ok(name + " answers " + probe.text()));
            } else {
                findings.add(
                        REACHABILITY.warning(
                                "cannot reach " + name + ": " + probe.text(),
                                "Tell its operator, unless `favor peer status` shows it online: two labs trade if either can reach the other."));
            }
        }
    }

    /** Tries this lab's own peer at an address. */
    private static Optional<String> whyNot(Credentials self, Address address) {
        try {
            AdmissionProbe.say(self, address, self.lab().id());
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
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

package org.favorgrid.doctor;

import static org.favorgrid.doctor.Finding.Check.CERTIFICATES;
import static org.favorgrid.doctor.Finding.Check.REACHABILITY;
import static org.favorgrid.doctor.Finding.Check.SANDBOX;
import static org.favorgrid.doctor.Finding.Check.SETTINGS;
import static org.favorgrid.doctor.Finding.Check.WORKER;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import org.favorgrid.base.system.PrivateFiles;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.MemberChain;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileTrees;
import org.favorgrid.transport.link.AdmissionProbe;
import org.favorgrid.transport.link.PeerClient;
import org.favorgrid.transport.link.PeerLocator;
import org.favorgrid.transport.link.RefusedException;
import org.favorgrid.transport.link.Route;
import org.favorgrid.worker.sandbox.PrivateNetwork;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.service.WorkerInstallation;

/** Checks the key of a user, worker or cluster, and whether it can reach its peer. */
record MemberChecks(FavorHome home, Findings findings) {
    static Optional<Finding> exposure(Path key) throws IOException {
        return FileTrees.isPrivate(key)
                ? Optional.empty()
                : Optional.of(
                        CERTIFICATES.problem(key + " is open to other users", "Run: " + PrivateFiles.remedy(key)));
    }

    void key(String role, Path file) {
        if (home.isOfWindowsService() && !Files.isReadable(file)) {
            findings.add(CERTIFICATES.ok("only the service's account can read the key of the " + role));
            return;
        }
        findings.attempt(CERTIFICATES, () -> {
            Credentials credentials = Credentials.load(file);
            String who = role + " " + credentials.identity().name();
            MemberChain chain = credentials.chain();
            exposure(file).ifPresent(findings::add);
            findings.add(DoctorThresholds.certificate(who, chain.validFrom(), chain.validUntil(), Instant.now(), true));
            reach(who, credentials, file);
        });
    }

    void notEnrolled() {
        findings.add(WORKER.problem(
                "it is on no lab yet",
                "Run `favor peer invite worker NAME` on the peer, and start `favor worker` with that invitation."));
    }

    void worker(MachineChecks machine) {
        if (!home.memberKeys().containsKey("worker")) {
            notEnrolled();
        }
        findings.attempt(SETTINGS, () -> {
            WorkerInstallation worker = WorkerInstallation.of(home);
            machine.disk(worker.workFolder(), true, "Make room, or set work_dir in worker.toml.");
            if (ThisSystem.IS_WINDOWS) {
                findings.add(
                        worker.sandboxed()
                                ? SANDBOX.failed(Sandbox.noneOnWindows())
                                : SANDBOX.ok("Windows has none, so the worker serves only its own lab"));
                process(worker);
                return;
            }
            if (worker.sandboxed()) {
                machine.sandbox(true);
                if (worker.allowsNetwork()) {
                    PrivateNetwork.whyUnusable()
                            .ifPresent(why -> findings.add(SANDBOX.problem(why, PrivateNetwork.REMEDY)));
                }
            } else {
                findings.add(SANDBOX.warning(
                        "the worker runs tasks unconfined, and so serves only its own lab",
                        "Drop no_sandbox once bubblewrap works."));
            }
            machine.mounts();
            worker.shares().stream()
                    .filter(share -> !Files.isReadable(share))
                    .forEach(share -> findings.add(SETTINGS.problem(
                            "the worker cannot read its share " + share, "Mount it, or take it out of worker.toml.")));
            process(worker);
        });
    }

    private void process(WorkerInstallation worker) {
        if (!worker.running()) {
            findings.add(WORKER.problem(
                    "it is not running",
                    "Start it: `favor worker`, or " + (ThisSystem.IS_WINDOWS ? "sc" : "systemctl")
                            + " start favor-worker."));
        } else if (worker.connected()) {
            findings.add(WORKER.ok("it is running and connected"));
        } else {
            findings.add(WORKER.problem(
                    "it is running, but not connected", "Read its log. After `favor follow`, start it again."));
        }
        worker.brokenDetectors()
                .forEach(
                        (name, why) -> findings.add(
                                WORKER.warning(
                                        "its detector " + name + " is broken, which may keep tasks away: " + why,
                                        "Give it access, or leave it out of `detectors` in worker.toml. `favor worker status` says what applies.")));
        worker.failedProbes()
                .forEach((name, why) -> findings.add(WORKER.warning(
                        "its probe " + name + " failed: " + why, "Mend it, and run `favor worker probe`.")));
    }

    private void reach(String who, Credentials credentials, Path keyFile) {
        String peer = "the peer of lab " + credentials.lab().name();
        try {
            AdmissionProbe.Answer answer =
                    AdmissionProbe.ask(new PeerLocator(credentials, keyFile).reach(PeerClient.of(credentials)));
            Route route = answer.route();
            findings.add(REACHABILITY.ok(peer + " at " + route.address() + " accepts " + who
                    + route.proxy().map(proxy -> ", through the proxy " + proxy).orElse("")));
            findings.add(DoctorThresholds.clock(peer, answer.ahead()));
        } catch (RefusedException e) {
            findings.add(
                    REACHABILITY.problem(peer + " refuses " + who + ": " + e.getMessage(), "Ask the lab's operator."));
        } catch (IOException e) {
            findings.add(
                    REACHABILITY.problem(
                            who + " cannot reach " + peer + ": " + e.getMessage(),
                            "Check that the peer runs, and that firewalls let you through to its port. If it has moved, run `favor follow HOST:PORT`."));
        }
    }
}

package org.favorgrid.doctor;

import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.Json;
import org.favorgrid.worker.service.WorkerInstallation;

/** The findings of {@code favor doctor} for one FAVOR_HOME, whose roles are some of "user", "worker", "cluster" and "peer". */
public record DoctorReport(List<String> roles, List<Finding> findings) {
    /** Checks the FAVOR_HOME of this process. If that cannot be opened, this is the one finding. */
    public static DoctorReport ofThisUser() {
        try {
            return of(FavorHome.open());
        } catch (IOException | FavorException e) {
            return new DoctorReport(List.of(), List.of(Finding.Check.DISK.failed(e)));
        }
    }

    public static DoctorReport of(FavorHome home) {
        var findings = new Findings();
        var machine = new MachineChecks(findings);
        var member = new MemberChecks(home, findings);
        Set<String> roles = new LinkedHashSet<>(home.memberKeys().keySet());
        boolean peer = LabFolder.in(home).exists();
        boolean worker = WorkerInstallation.isWanted(home);
        machine.disk(
                home.root(),
                roles.isEmpty() && !worker,
                "Make room, perhaps with `favor clean`, or set another FAVOR_HOME.");
        if (worker) {
            roles.add("worker");
            member.worker(machine);
        } else if (ThisSystem.IS_WINDOWS) {
            roles.add("worker");
            member.notEnrolled();
        } else if (!peer) {
            findings.attempt(Finding.Check.SANDBOX, () -> machine.sandbox(false));
            machine.mounts();
        }
        if (peer) {
            roles.add("peer");
            new PeerChecks(LabFolder.in(home), findings).all();
        }
        home.memberKeys().forEach(member::key);
        return new DoctorReport(List.copyOf(roles), findings.byCheck());
    }

    public long count(Finding.Level level) {
        return findings.stream().filter(finding -> finding.level() == level).count();
    }

    /** Says whether a check failed that needs user namespaces. */
    public boolean lacksNamespaces() {
        return !ThisSystem.IS_WINDOWS
                && findings.stream()
                        .filter(finding -> finding.level() != Finding.Level.OK)
                        .anyMatch(finding ->
                                finding.check() == Finding.Check.SANDBOX || finding.check() == Finding.Check.MOUNTS);
    }

    public String text() {
        var text = new StringBuilder();
        for (Finding finding : findings) {
            text.append("%-8s %-13s %s\n"
                    .formatted(word(finding.level()), word(finding.check()), Texts.brief(finding.found(), 1000)));
            if (!finding.remedy().isEmpty()) {
                text.append("%-22s %s\n".formatted("", Texts.brief(finding.remedy(), 1000)));
            }
        }
        return text
                + "\n%s, %s. Roles: %s."
                        .formatted(
                                Texts.count(count(Finding.Level.PROBLEM), "problem"),
                                Texts.count(count(Finding.Level.WARNING), "warning"),
                                roles.isEmpty()
                                        ? "none, so jobs run on this machine. To check a service, run this as its user"
                                        : String.join(", ", roles));
    }

    public String json() throws IOException {
        record Item(String check, String level, String found, String remedy) {}
        record Whole(List<String> roles, long problems, long warnings, List<Item> findings) {}
        return Json.pretty(new Whole(
                roles,
                count(Finding.Level.PROBLEM),
                count(Finding.Level.WARNING),
                findings.stream()
                        .map(each -> new Item(word(each.check()), word(each.level()), each.found(), each.remedy()))
                        .toList()));
    }

    private static String word(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}

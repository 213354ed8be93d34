package org.favorgrid.cli.doctor;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.doctor.DoctorReport;
import org.favorgrid.doctor.Finding;
import org.favorgrid.worker.sandbox.AppArmorProfile;
import org.favorgrid.worker.sandbox.SandboxAdvice;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code favor doctor}. */
@Command(
        name = "doctor",
        description = {
            "Check the sandbox, ports, reachability, certificates, clock and disk, and say what to mend.",
            "It checks the roles that FAVOR_HOME has, and contacts only its own peer and labs. It exits with 1 on a problem, and with 0 on warnings alone."
        },
        footerHeading = "%nExamples:%n",
        footer = {"  favor doctor", "  sudo -u favor-worker favor doctor --json", "  favor doctor --apparmor"})
public final class DoctorCommand implements Callable<Integer> {
    @Option(names = "--json", description = "As JSON.")
    boolean json;

    @Option(
            names = "--apparmor",
            description = "Only print the AppArmor profile that this copy of favor needs on Ubuntu 24.04 and later.")
    boolean apparmor;

    @Override
    public Integer call() throws IOException {
        if (apparmor) {
            System.out.print(AppArmorProfile.ofThisCommand()
                    .orElseThrow(() -> new FavorException("a profile is for the favor command. Run this through that."))
                    .text());
            return 0;
        }
        DoctorReport report = DoctorReport.ofThisUser();
        System.out.println(json ? report.json() : report.text());
        if (!json && report.lacksNamespaces()) {
            SandboxAdvice.ofThisMachine()
                    .missingProfile()
                    .ifPresent(profile -> System.out.print("\nThe AppArmor profile:\n\n" + profile.text()));
        }
        return report.count(Finding.Level.PROBLEM) > 0 ? 1 : 0;
    }
}

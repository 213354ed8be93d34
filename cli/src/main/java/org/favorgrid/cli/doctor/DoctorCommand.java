package org.favorgrid.cli.doctor;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.favorgrid.doctor.DoctorReport;
import org.favorgrid.doctor.Finding;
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
        footer = {"  favor doctor", "  sudo -u favor-worker favor doctor --json"})
public final class DoctorCommand implements Callable<Integer> {
    @Option(names = "--json", description = "As JSON.")
    boolean json;

    @Override
    public Integer call() throws IOException {
        DoctorReport report = DoctorReport.ofThisUser();
        System.out.println(json ? report.json() : report.text());
        return report.count(Finding.Level.PROBLEM) > 0 ? 1 : 0;
    }
}

package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.protocol.LabGrants;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor peer refuse}. */
@Command(
        name = "refuse",
        description = {
            "Stop lending to another lab, sending it jobs, or both, and kill the tasks that ran under that grant.",
            "The lab stays a member. A refusal overrides all_members and vouched_by, until `favor peer accept`."
        },
        footerHeading = "%nExamples:%n",
        footer = {"  favor peer refuse gamma", "  favor peer refuse gamma --sending"})
final class RefuseCommand implements Callable<Integer> {
    @Parameters(arity = "1..*", paramLabel = "NAME", description = AcceptCommand.LAB_HELP)
    List<String> names = List.of();

    @Option(names = "--lending", description = "Only stop its jobs from running here.")
    boolean lending;

    @Option(names = "--sending", description = "Only stop our jobs from going there.")
    boolean sending;

    @Override
    public Integer call() throws IOException {
        try (var operator = new OperatorSession()) {
            List<String> done = operator.actions.refuse(
                    names, lending || sending ? new LabGrants(lending, sending) : LabGrants.BOTH);
            operator.askPeer();
            done.forEach(Terminal::say);
        }
        return 0;
    }
}

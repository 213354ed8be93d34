package org.favorgrid.cli.lab;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.base.TextTable;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.store.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code favor peer invitations}. */
@Command(
        name = "invitations",
        description = "List the invitations that can still be used.",
        footerHeading = "%nExample:%n",
        footer = "  favor peer invitations --all")
final class ListInvitationsCommand implements Callable<Integer> {
    record Row(String id, String kind, String name, int used, int uses, String expires, String state) {}

    @Option(names = "--all", description = "Also those that are used up, expired or withdrawn.")
    boolean all;

    @Option(names = "--json", description = "As JSON.")
    boolean json;

    @Override
    public Integer call() throws IOException {
        List<Row> rows;
        List<String> warnings;
        try (var operator = new OperatorSession()) {
            warnings = operator.actions.invitationWarnings();
            rows = operator.memberDatabase.with(tables -> tables.invitations().all()).stream()
                    .map(issued -> new Row(
                            issued.shortId(),
                            issued.role().word(),
                            issued.name(),
                            issued.used(),
                            issued.uses(),
                            issued.expires()
                                    .truncatedTo(java.time.temporal.ChronoUnit.SECONDS)
                                    .toString(),
                            issued.refusal(Instant.now())
                                    .map(why -> why.substring(why.lastIndexOf(' ') + 1))
                                    .orElse("open")))
                    .filter(row -> all || row.state().equals("open"))
                    .toList();
        }
        if (json) {
            System.out.println(Json.pretty(rows));
        } else if (rows.isEmpty()) {
            Terminal.say("No invitation is open. Make one with `favor peer invite`.");
        } else {
            var table = new TextTable("ID", "FOR", "NAME", "USED", "EXPIRES", "STATE");
            rows.forEach(row -> table.add(
                    row.id(), row.kind(), row.name(), row.used() + "/" + row.uses(), row.expires(), row.state()));
            System.out.println(table);
        }
        warnings.forEach(Terminal::say);
        return 0;
    }
}

package org.favorgrid.cli.lab;

import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.peer.lab.OperatorSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code favor peer changes}. */
@Command(
        name = "changes",
        description = "List what operators have changed, from the command line or the pages.",
        footerHeading = "%nExample:%n",
        footer = "  favor peer changes --csv")
final class ChangesCommand implements Callable<Integer> {
    @Mixin
    OutputFormatOptions format = new OutputFormatOptions();

    @Override
    public Integer call() throws IOException {
        List<List<Object>> rows = new ArrayList<>();
        try (var operator = new OperatorSession()) {
            operator.memberDatabase
                    .with(tables -> tables.changes().latest(Integer.MAX_VALUE))
                    .forEach(change -> rows.add(List.of(
                            change.time().truncatedTo(ChronoUnit.SECONDS).toString(), change.who(), change.what())));
        }
        Collections.reverse(rows);
        format.print(List.of("time", "who", "what"), rows, "Nothing has been changed yet.");
        return 0;
    }
}

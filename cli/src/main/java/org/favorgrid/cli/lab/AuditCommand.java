package org.favorgrid.cli.lab;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.cli.options.DurationConverter;
import org.favorgrid.jobspec.shell.OriginalLine;
import org.favorgrid.peer.accounting.LedgerDatabase;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.members.MemberDirectory;
import org.favorgrid.protocol.JobId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code favor peer audit}. */
@Command(
        name = "audit",
        sortOptions = false,
        description = "Show whose commands ran on this lab's workers, and when.",
        footerHeading = "%nExample:%n",
        footer = "  favor peer audit --worker w1 --since 2h")
final class AuditCommand implements Callable<Integer> {
    private static final int MAX_ROWS = 1_000_000;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            converter = DurationConverter.class,
            description = "Only this far back, such as 2h or 7d.")
    @Nullable
    Duration since;

    @Option(names = "--lab", paramLabel = "NAME", description = "Only this lab's commands.")
    String lab = "";

    @Option(names = "--user", paramLabel = "NAME", description = "Only this user's.")
    String user = "";

    @Option(names = "--worker", paramLabel = "NAME", description = "Only on this worker.")
    String worker = "";

    @Option(names = "--last", paramLabel = "N", description = "How many of the latest. Default: 100.")
    int last = 100;

    @Option(
            names = "--exact",
            description = "Show the exact text that ran, with the checks that FavorGrid added to it.")
    boolean exact;

    @Mixin
    OutputFormatOptions format = new OutputFormatOptions();

    @Override
    public Integer call() throws IOException {
        if (last < 1 || last > MAX_ROWS) {
            throw new FavorException("--last must be from 1 to " + MAX_ROWS + ".");
        }
        List<List<Object>> rows = new ArrayList<>();
        try (var operator = new OperatorSession();
                LedgerDatabase books = operator.folder.ledger()) {
            MemberDirectory members = operator.members();
            String labId = lab.isEmpty()
                    ? ""
                    : (lab.equals(operator.lab.name())
                                    ? operator.lab.id()
                                    : operator.memberDatabase
                                            .with(tables -> tables.labs().named(lab))
                                            .id())
                            .hex();
            for (LedgerDatabase.Run run :
                    books.runs(since == null ? Instant.EPOCH : Instant.now().minus(since), labId, user, worker, last)) {
                rows.add(List.of(
                        run.time().toString(),
                        run.worker(),
                        format.name(members.lab(run.lab())),
                        format.name(members.user(run.lab(), run.user())),
                        JobId.shortId(run.job()),
                        run.task(),
                        exact ? run.command() : asWritten(run.command())));
            }
        }
        format.print(
                List.of("time", "worker", "lab", "user", "job", "task", "command"),
                rows,
                "Nothing like that has run on this lab's workers.");
        return 0;
    }

    /** The user's own text, if adding the checks to that gives exactly what ran. An engine's task is logged as {@code ENGINE <<< LINE}. */
    static String asWritten(String logged) {
        int engineEnd = logged.indexOf(" <<< ");
        return OriginalLine.of(logged)
                .map(AuditCommand::withSetup)
                .or(() -> engineEnd < 0
                        ? Optional.empty()
                        : OriginalLine.of(logged.substring(0, engineEnd))
                                .map(engine -> withSetup(engine) + logged.substring(engineEnd)))
                .orElse(logged);
    }

    private static String withSetup(OriginalLine original) {
        return original.setup().isEmpty() ? original.line() : "[setup: " + original.setup() + "] " + original.line();
    }
}

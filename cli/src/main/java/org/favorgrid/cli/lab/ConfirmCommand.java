package org.favorgrid.cli.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Callable;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.store.FavorHome;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code favor peer confirm}. */
@Command(
        name = "confirm",
        description =
                "After a restore, show the members and keys that the backup admits, and ask whether they still should be. Until then the peer does not start.",
        footerHeading = "%nExample:%n",
        footer = "  favor peer remove user old-student && favor peer confirm")
public final class ConfirmCommand implements Callable<Integer> {
    @Option(
            names = "--yes",
            description = "Do not ask. For a backup that was made after the last removal or revocation.")
    boolean yes;

    @Override
    public Integer call() throws IOException {
        try (var operator = new OperatorSession(LabFolder.in(FavorHome.open()))) {
            if (operator.memberDatabase.with(tables -> tables.epochs().isConfirmed())) {
                Terminal.say(
                        "There is nothing to confirm: the lab has not been restored, or its members have been confirmed since.");
                return 0;
            }
            operator.actions.admitted().forEach(System.out::println);
            // A key that was revoked after the backup is admitted again, although its user rightly is a member.
            operator.memberDatabase.with(tables -> tables.keys().all()).stream()
                    .filter(key -> !key.revoked())
                    .forEach(key -> Terminal.say("User %s has key %s%s, which joined at %s."
                            .formatted(
                                    key.user(),
                                    key.id(),
                                    key.machine().isEmpty() ? "" : " on " + key.machine(),
                                    key.joined().truncatedTo(ChronoUnit.SECONDS))));
            if (!yes && !isAgreed()) {
                Terminal.endLine();
                Terminal.say(
                        "Nothing was confirmed. Shut out those that no longer belong with `favor peer remove lab|worker|user NAME`, and lost keys with `favor peer revoke KEY`, and run this again.");
                return 1;
            }
            operator.actions.confirm();
            Terminal.say("Confirmed. Next: run `favor peer`, then `favor doctor`.");
        }
        return 0;
    }

    private static boolean isAgreed() throws IOException {
        Terminal.print("Should all of these still be members? [yes/no] ");
        String answer = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
        return answer != null && answer.strip().matches("(?i)y(es)?");
    }
}

package org.favorgrid.cli.lab;

import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.members.UserKeyTable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code favor peer keys}. */
@Command(
        name = "keys",
        description = "List the users' keys, one for each machine that has joined. `favor peer revoke` shuts one out.",
        footerHeading = "%nExample:%n",
        footer = "  favor peer keys ana")
final class KeysCommand implements Callable<Integer> {
    @Parameters(arity = "0..1", paramLabel = "USER", description = "Only this user's.")
    String user = "";

    @Mixin
    OutputFormatOptions format = new OutputFormatOptions();

    @Override
    public Integer call() throws IOException {
        List<List<Object>> rows = new ArrayList<>();
        try (var operator = new OperatorSession()) {
            // Asking makes a running peer note the keys whose links are open.
            operator.askPeer();
            for (UserKeyTable.Key key : operator.memberDatabase.with(tables ->
                    user.isEmpty() ? tables.keys().all() : tables.keys().of(user))) {
                rows.add(List.of(
                        format.isTable() ? key.id() : key.fingerprint(),
                        key.user(),
                        key.machine(),
                        second(key.joined()),
                        key.seen().map(KeysCommand::second).orElse(""),
                        key.revoked() ? "revoked" : "valid"));
            }
        }
        format.print(
                List.of("key", "user", "machine", "joined", "last_seen", "state"),
                rows,
                "No users yet. Invite one with `favor peer invite user NAME`.");
        return 0;
    }

    private static String second(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }
}

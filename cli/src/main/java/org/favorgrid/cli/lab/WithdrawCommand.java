package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.identity.Invitation;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.members.InvitationTable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code favor peer withdraw}. */
@Command(
        name = "withdraw",
        description = "Make an invitation stop working. Whoever has joined with it stays.",
        footerHeading = "%nExample:%n",
        footer = "  favor peer withdraw desktop")
final class WithdrawCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "INVITATION",
            description = "Its id, the name that it was made out to, or the invitation itself.")
    String given = "";

    @Override
    public Integer call() throws IOException {
        String id = given.matches("favor-(lab|worker|user)-.{60,}")
                ? Invitation.parse(given).id()
                : given;
        try (var operator = new OperatorSession()) {
            int count = operator.actions.withdraw(issued -> issued.name().equals(given)
                    || (id.length() >= InvitationTable.ID_CHARS && issued.id().startsWith(id)));
            if (count == 0) {
                throw new FavorException("no open invitation matches that. `favor peer invitations` lists them.");
            }
            Terminal.say("Withdrew " + Texts.count(count, "invitation") + ".");
        }
        return 0;
    }
}

package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.cli.Terminal;
import org.favorgrid.peer.members.KnownLabs;
import org.favorgrid.peer.members.Register;
import org.favorgrid.transport.keys.LabChain;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code favor peer remove}. */
@Command(
        name = "remove",
        description =
                "Shut out a lab, worker or user at once. Labs that joined through a removed lab go with it, unless you accept them by name.",
        footerHeading = "%nExample:%n",
        footer = "  favor peer remove worker old-laptop")
final class RemoveCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "lab|worker|user", description = "What is removed.")
    Operator.Kind kind = Operator.Kind.WORKER;

    @Parameters(index = "1", paramLabel = "NAME", description = "Its name.")
    String name = "";

    @Override
    public Integer call() throws IOException {
        try (var operator = new Operator()) {
            List<String> lost = operator.register.with(tables -> {
                List<String> before = welcome(tables);
                tables.remove(kind.role, name);
                List<String> after = welcome(tables);
                return before.stream()
                        .filter(lab -> !after.contains(lab)
                                && !lab.equals(tables.labs().named(name).name()))
                        .toList();
            });
            operator.askPeer();
            Terminal.say("Removed " + Register.word(kind.role) + " " + name + ".");
            if (!lost.isEmpty()) {
                Terminal.say("These joined through it, and are shut out until you accept them by name: "
                        + String.join(", ", lost) + ".");
            }
        }
        return 0;
    }

    private static List<String> welcome(Register.Tables tables) {
        return tables.labs().all().stream()
                .filter(lab ->
                        tables.labs().refusal(LabChain.fromPem(lab.chainPem())).isEmpty())
                .map(KnownLabs.Lab::name)
                .toList();
    }
}

package org.favorgrid.cli.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.identity.VerifiedContact;
import org.favorgrid.peer.lab.ContactExchange;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.protocol.SignedContact;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code favor peer contact}. */
@Command(
        name = "contact",
        description = {
            "Print this lab's signed addresses, or take in another lab's.",
            "Labs learn these from each other. Pass one by hand when a lab has moved and can dial no other. It holds no secret, and grants nothing."
        },
        footerHeading = "%nExample:%n",
        footer = {
            "  favor peer contact > alpha.contact    # in lab alpha",
            "  favor peer contact alpha.contact      # in another lab"
        })
final class ContactCommand implements Callable<Integer> {
    /** Room for the longest contact in lines that a mail program has quoted. */
    private static final int MAX_BYTES = 2 * SignedContact.MAX_BYTES;

    @Parameters(arity = "0..1", paramLabel = "FILE", description = "Another lab's contact, or - for standard input.")
    @Nullable
    String file;

    @Override
    public Integer call() throws IOException {
        try (var operator = new OperatorSession()) {
            var exchange = new ContactExchange(operator);
            if (file == null) {
                VerifiedContact own = exchange.own();
                System.out.println(own.signed().text().replaceAll("(.{64})(?=.)", "$1\n"));
                Terminal.say(
                        "This says that lab %s is at %s. Another lab's operator gives it to `favor peer contact FILE`."
                                .formatted(own.lab().name(), ContactExchange.addresses(own)));
            } else {
                boolean piped = file.equals("-");
                try (InputStream in = piped ? System.in : Files.newInputStream(Path.of(file))) {
                    Terminal.say(exchange.add(new String(in.readNBytes(MAX_BYTES), UTF_8), piped ? "the input" : file));
                }
            }
        }
        return 0;
    }
}

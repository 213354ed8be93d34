package org.favorgrid.cli.lab;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.identity.Credentials;
import org.favorgrid.protocol.Address;
import org.favorgrid.store.FavorHome;
import org.favorgrid.transport.link.AdmissionProbe;
import org.favorgrid.transport.link.PeerLocator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code favor follow}. */
@Command(
        name = "follow",
        description = {
            "Dial your lab's peer at a new address from now on, as its user, worker or cluster.",
            "This is needed only if the peer moved unannounced, and no other lab can say where to. It needs no invitation, since the peer must prove that it holds the lab's key."
        },
        footerHeading = "%nExample:%n",
        footer = "  favor follow new-peer.example.org:7400")
public final class FollowCommand implements Callable<Integer> {
    @Parameters(paramLabel = "HOST:PORT", description = "The address that the peer now advertises.")
    String given = "";

    @Override
    public Integer call() throws IOException {
        follow(FavorHome.open(), given);
        return 0;
    }

    /** One home may be in several labs, so only the keys that the peer accepts follow it. */
    public static void follow(FavorHome home, String given) {
        Address address = AddressOptions.read("the address", given, Address::parse);
        Map<String, Path> keys = home.memberKeys();
        if (keys.isEmpty()) {
            throw new FavorException("nothing in " + home.root()
                    + " has joined a lab. Run this as the user or the worker's user, with its FAVOR_HOME.");
        }
        List<String> failures = new ArrayList<>();
        keys.forEach((role, file) -> {
            Credentials credentials = Credentials.load(file);
            String who = "%s %s of lab %s"
                    .formatted(
                            role,
                            credentials.identity().name(),
                            credentials.lab().name());
            try {
                AdmissionProbe.say(credentials, address, credentials.lab().id());
                credentials.withPeer(address).save(file);
                new PeerLocator(credentials, file).prefer(address);
                Terminal.say("The " + who + " will dial " + address + ".");
            } catch (IOException e) {
                failures.add("the %s keeps %s: %s".formatted(who, credentials.peer(), e.getMessage()));
            }
        });
        if (failures.size() == keys.size()) {
            throw new FavorException(String.join("; ", failures)
                    + ". Check the address with the lab's operator, and that the peer runs.");
        }
        failures.forEach(failure -> Terminal.say(Texts.sentence(failure)));
    }
}

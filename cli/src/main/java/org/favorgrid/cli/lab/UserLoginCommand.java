package org.favorgrid.cli.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.store.FavorHome;
import org.favorgrid.transport.link.UserRequests;
import org.favorgrid.web.UserLogin;
import picocli.CommandLine.Command;

/** {@code favor login}. */
@Command(
        name = "login",
        description =
                "Print a link that signs you in to your lab's pages, where you can see and steer all your own jobs. It works once, within ten minutes.",
        footerHeading = "%nExample:%n",
        footer = "  xdg-open \"$(favor login)\"")
public final class UserLoginCommand implements Callable<Integer> {
    private static final int MAX_LINK_BYTES = 1000;

    @Override
    public Integer call() throws IOException {
        FavorHome home = FavorHome.open();
        if (!home.hasJoined()) {
            throw new FavorException(
                    "you have not joined a lab. Ask its operator for an invitation, and run `favor join INVITATION`.");
        }
        String link;
        try (InputStream answer =
                new UserRequests(home.userKey()).ask(UserLogin.OPERATION, InputStream::nullInputStream)) {
            link = Texts.brief(new String(answer.readNBytes(MAX_LINK_BYTES), UTF_8), MAX_LINK_BYTES);
        }
        System.out.println(link);
        if (!link.startsWith("https:")) {
            Terminal.say(
                    "The lab's pages have no HTTPS, so open it on the peer's machine, or through a tunnel to it (ssh -L).");
        }
        return 0;
    }
}

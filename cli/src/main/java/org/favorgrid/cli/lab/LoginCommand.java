package org.favorgrid.cli.lab;

import java.io.IOException;
import java.time.Instant;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.lab.WebSettings;
import org.favorgrid.store.FolderLock;
import picocli.CommandLine.Command;

/** {@code favor peer login}. */
@Command(
        name = "login",
        description =
                "Print a link that signs you in to the lab's pages as its operator. It works once, within ten minutes.",
        footerHeading = "%nExample:%n",
        footer = "  xdg-open \"$(favor peer login)\"")
final class LoginCommand implements Callable<Integer> {
    @Override
    public Integer call() throws IOException {
        try (var operator = new OperatorSession()) {
            WebSettings web = operator.folder
                    .settings()
                    .web()
                    .orElseThrow(() -> new FavorException("this lab serves no pages. Set web = \"HOST:PORT\" in "
                            + operator.folder.settingsFile() + ", and start the peer again."));
            String secret = operator.memberDatabase.with(
                    tables -> tables.logins().issue(System.getProperty("user.name"), Instant.now()));
            System.out.println(web.signInUrl() + "/login?key=" + secret);
            if (!FolderLock.isHeld(operator.folder.root())) {
                Terminal.say("The peer is not running. Start it with `favor peer` before you open the link.");
            }
        }
        return 0;
    }
}

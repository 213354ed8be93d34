package org.favorgrid.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.favorgrid.base.FavorException;
import org.favorgrid.peer.lab.WebSettings;
import org.favorgrid.transport.link.UserOperation;
import org.favorgrid.web.access.LoginSessions;

/** Answers {@code favor login} with a link that signs its user in to the pages. */
public final class UserLogin implements UserOperation {
    public static final String OPERATION = "login";

    private final WebSettings web;
    private final LoginSessions sessions;

    UserLogin(WebSettings web, LoginSessions sessions) {
        this.web = web;
        this.sessions = sessions;
    }

    @Override
    public void answer(String user, InputStream request, OutputStream answer) throws IOException {
        answer.write((web.signInUrl() + "/login?key=" + sessions.offer(user)).getBytes(UTF_8));
    }

    /** The answer of a peer without pages. */
    static UserOperation refusal() {
        return (user, request, answer) -> {
            throw new FavorException(
                    "your lab serves no pages. Its operator can set `web` in peer.toml; `favor status` works without them.");
        };
    }
}

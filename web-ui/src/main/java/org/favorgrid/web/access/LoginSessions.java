package org.favorgrid.web.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.peer.members.LoginTokens;
import org.favorgrid.protocol.LabId;

/** The browsers that are signed in. They are kept in memory, so restarting the peer signs all of them out. */
public final class LoginSessions {
    public static final String SIGN_IN =
            "Only an operator may do that. To sign in, run `favor peer login` on the peer's machine.";

    private static final Duration LIFE = Duration.ofHours(12);
    private static final int MAX_COUNT = 100;

    private final String cookie;
    private final Map<String, LoginSession> open = Collections.synchronizedMap(new LruMap<>(MAX_COUNT));

    public LoginSessions(LabId lab) {
        // Cookies ignore ports, and one machine may serve several labs.
        cookie = "favor-" + lab.hex().substring(0, 8);
    }

    public LoginSession open(String account, Context request) {
        var session = new LoginSession(account);
        String secret = LoginTokens.newSecret();
        open.put(secret, session);
        setCookie(request, secret, LIFE);
        return session;
    }

    public void close(Context request) {
        open.remove(request.cookie(cookie));
        setCookie(request, "", Duration.ZERO);
    }

    public Optional<LoginSession> find(Context request) {
        return Optional.ofNullable(request.cookie(cookie))
                .map(open::get)
                .filter(session ->
                        EventLoop.now() - session.began < LIFE.toMillis() && RequestGuard.isPrivate(request));
    }

    /** The session that a form was filled in. */
    public LoginSession requireForm(Context request) {
        LoginSession session = find(request).orElseThrow(() -> new ForbiddenResponse(SIGN_IN));
        String key = Objects.requireNonNullElse(request.formParam("key"), "");
        if (!MessageDigest.isEqual(key.getBytes(UTF_8), session.formKey().getBytes(UTF_8))) {
            throw new ForbiddenResponse("That form is out of date, so nothing was changed. Load its page again.");
        }
        return session;
    }

    private void setCookie(Context request, String value, Duration life) {
        request.header(
                "Set-Cookie",
                "%s=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Lax%s"
                        .formatted(cookie, value, life.toSeconds(), RequestGuard.isHttps(request) ? "; Secure" : ""));
    }
}

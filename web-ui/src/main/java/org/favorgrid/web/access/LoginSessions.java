package org.favorgrid.web.access;

import io.javalin.http.Context;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.peer.members.LoginTokens;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.members.UserKeyTable;
import org.favorgrid.protocol.LabId;

/** The browsers that are signed in. They are kept in memory, so restarting the peer signs all of them out. */
public final class LoginSessions {
    public static final String SIGN_IN =
            "Only an operator may do that. To sign in, run `favor peer login` on the peer's machine.";

    private static final Duration LIFE = Duration.ofHours(12);

    /** The most sessions, and the most unused links, of one user or of the operators. Beyond that their oldest goes. */
    private static final int MAX_EACH = 100;

    private final String cookie;
    private final MemberDatabase database;
    private final Map<String, LoginSession> open = new LinkedHashMap<>();

    /** The sessions that users' links will open, by the links' secrets. */
    private final Map<String, LoginSession> offered = new LinkedHashMap<>();

    public LoginSessions(LabId lab, MemberDatabase database) {
        // Cookies ignore ports, and one machine may serve several labs.
        cookie = "favor-" + lab.hex().substring(0, 8);
        this.database = database;
    }

    /** Returns the secret of a link that signs this user in. */
    public String offer(String user) {
        return add(offered, new LoginSession(user, new Viewer(false, user), keysOf(user)));
    }

    /** Spends a link's secret, and returns the session that it is good for. */
    public Optional<LoginSession> redeem(String secret) {
        Optional<LoginSession> users;
        synchronized (this) {
            users = Optional.ofNullable(offered.remove(secret));
        }
        return users.filter(session -> isValid(session, LoginTokens.LIFE))
                .or(() -> database.with(tables -> tables.logins().redeem(secret, Instant.now()))
                        .map(account -> new LoginSession(account, Viewer.OPERATOR, Set.of())));
    }

    public void open(LoginSession session, Context request) {
        close(request);
        setCookie(request, add(open, session), LIFE);
    }

    public synchronized void close(Context request) {
        open.remove(request.cookie(cookie));
        setCookie(request, "", Duration.ZERO);
    }

    public Optional<LoginSession> find(Context request) {
        return Optional.ofNullable(request.cookie(cookie))
                .flatMap(this::withSecret)
                .filter(session -> RequestGuard.isPrivate(request) && isValid(session, LIFE));
    }

    public Viewer viewerOf(Context request) {
        return find(request).map(LoginSession::viewer).orElse(Viewer.ANYONE);
    }

    private synchronized Optional<LoginSession> withSecret(String secret) {
        return Optional.ofNullable(open.get(secret));
    }

    private boolean isValid(LoginSession session, Duration life) {
        return EventLoop.now() - session.began < life.toMillis()
                && (session.viewer().isOperator()
                        || (!session.keys.isEmpty() && keysOf(session.account()).containsAll(session.keys)));
    }

    private Set<String> keysOf(String user) {
        return database.with(tables -> tables.keys().all()).stream()
                .filter(key -> key.user().equals(user) && !key.revoked())
                .map(UserKeyTable.Key::fingerprint)
                .collect(Collectors.toSet());
    }

    private synchronized String add(Map<String, LoginSession> sessions, LoginSession session) {
        sessions.values().removeIf(old -> EventLoop.now() - old.began >= LIFE.toMillis());
        List<LoginSession> theirs = sessions.values().stream()
                .filter(old -> old.viewer().equals(session.viewer()))
                .toList();
        if (theirs.size() >= MAX_EACH) {
            sessions.values().remove(theirs.get(0));
        }
        String secret = LoginTokens.newSecret();
        sessions.put(secret, session);
        return secret;
    }

    private void setCookie(Context request, String value, Duration life) {
        request.header(
                "Set-Cookie",
                "%s=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Lax%s"
                        .formatted(cookie, value, life.toSeconds(), RequestGuard.isHttps(request) ? "; Secure" : ""));
    }
}

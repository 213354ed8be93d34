package org.favorgrid.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.lab.OperatorActions;
import org.favorgrid.web.access.LoginSession;
import org.favorgrid.web.access.LoginSessions;
import org.favorgrid.web.access.RequestGuard;
import org.favorgrid.web.access.Viewer;
import org.favorgrid.web.snapshot.SnapshotCache;

/** The routes that change something. It signs browsers in, checks each form's session and token, and shows the outcome. */
final class FormRoutes {
    /** Does what a form asks for, and returns what to tell its sender. */
    interface Action {
        LoginSession.Notice take(SubmittedForm form) throws IOException;
    }

    /** One of these pages, and so never another site. */
    private static final Pattern OWN_PAGE = Pattern.compile("/([a-z]+(/[0-9a-f]+)?)?(\\?[\\w=&%.+*-]*)?");

    private final Function<String, OperatorActions> actionsOf;
    private final SnapshotCache snapshots;
    private final LoginSessions sessions;
    private final RoutesConfig routes;

    FormRoutes(
            Function<String, OperatorActions> actionsOf,
            SnapshotCache snapshots,
            LoginSessions sessions,
            RoutesConfig routes) {
        this.actionsOf = actionsOf;
        this.snapshots = snapshots;
        this.sessions = sessions;
        this.routes = routes;
    }

    void addSigningIn() {
        routes.get("/login", this::signIn);
        routes.post("/logout", request -> {
            Optional<LoginSession> session = sessions.find(request);
            if (session.isPresent()) {
                session.get().forms().redeem(token(request), () -> {
                    sessions.close(request);
                    return LoginSession.Notice.done("Signed out.");
                });
            }
            request.redirect("/", HttpStatus.SEE_OTHER);
        });
    }

    void addForOperators(String name, Action action) {
        add(name, Viewer::isOperator, LoginSessions.SIGN_IN, action);
    }

    /** The action must check that a user asks only for what is theirs. */
    void addForUsers(String name, Action action) {
        add(
                name,
                viewer -> true,
                "Only the job's user or an operator may do that. To sign in, run `favor login`.",
                action);
    }

    private void add(String name, Predicate<Viewer> allowed, String refusal, Action action) {
        routes.post("/do/" + name, request -> {
            LoginSession session = sessions.find(request)
                    .filter(found -> allowed.test(found.viewer()))
                    .orElseThrow(() -> new ForbiddenResponse(refusal));
            var form = new SubmittedForm(request, session.viewer(), actionsOf.apply(session.who()));
            session.tell(session.forms().redeem(token(request), () -> {
                try {
                    return action.take(form);
                } catch (FavorException e) {
                    return new LoginSession.Notice(
                            false, "Nothing was changed: " + Texts.brief(String.valueOf(e.getMessage()), 600), "");
                }
            }));
            snapshots.outdate();
            request.redirect(
                    form.optional("back").filter(OWN_PAGE.asMatchPredicate()).orElse("/"), HttpStatus.SEE_OTHER);
        });
    }

    private void signIn(Context request) {
        // Spent even if it is refused below, since it has then crossed the network in the clear.
        Optional<LoginSession> redeemed = sessions.redeem(Objects.requireNonNullElse(request.queryParam("key"), ""));
        if (!RequestGuard.isPrivate(request)) {
            throw new ForbiddenResponse(
                    "Signing in from another machine needs HTTPS. Set web_certificate and web_key in peer.toml, or reach this port through ssh -L. Then get a new link.");
        }
        LoginSession session = redeemed.orElseThrow(
                () -> new ForbiddenResponse(
                        "This link has been used, or has expired. Run `favor login` for another, or `favor peer login` as an operator."));
        sessions.open(session, request);
        if (session.viewer().isOperator()) {
            actionsOf.apply(session.who()).log("signed in from " + request.ip());
        }
        request.redirect(
                session.viewer().isOperator() ? "/" : "/jobs?user=" + URLEncoder.encode(session.account(), UTF_8),
                HttpStatus.SEE_OTHER);
    }

    private static String token(Context request) {
        return Objects.requireNonNullElse(request.formParam("key"), "");
    }
}

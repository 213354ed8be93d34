package org.favorgrid.web;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.peer.lab.OperatorActions;
import org.favorgrid.peer.lab.PeerHandle;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.Role;
import org.favorgrid.web.access.LoginSession;
import org.favorgrid.web.access.LoginSessions;
import org.favorgrid.web.access.RequestGuard;
import org.favorgrid.web.snapshot.JobRow;
import org.favorgrid.web.snapshot.SnapshotCache;

/** The routes that change something: signing in, and an operator's forms. */
final class ActionRoutes {
    /** Returns what to tell the operator. */
    private interface Action {
        LoginSession.Notice take(Context form, OperatorActions actions) throws IOException;
    }

    private static final Duration INVITATION_LIFE = Duration.ofDays(7);

    private final Function<String, OperatorActions> actionsOf;
    private final MemberDatabase database;
    private final PeerHandle lab;
    private final SnapshotCache snapshots;
    private final LoginSessions sessions;

    ActionRoutes(
            Function<String, OperatorActions> actionsOf,
            MemberDatabase database,
            PeerHandle lab,
            SnapshotCache snapshots,
            LoginSessions sessions) {
        this.actionsOf = actionsOf;
        this.database = database;
        this.lab = lab;
        this.snapshots = snapshots;
        this.sessions = sessions;
    }

    void addTo(RoutesConfig routes) {
        routes.get("/login", this::signIn);
        routes.post("/logout", request -> {
            sessions.requireForm(request);
            sessions.close(request);
            request.redirect("/", HttpStatus.SEE_OTHER);
        });
        duty(routes, "drain", LabRules.Duty.DRAINED, "Draining %s. It finishes what it runs, and gets no more.");
        duty(routes, "disable", LabRules.Duty.DISABLED, "Disabled %s. Its tasks run elsewhere.");
        duty(routes, "enable", LabRules.Duty.ENABLED, "Enabled %s.");
        action(routes, "move", (form, actions) -> {
            Optional<String> pool = optional(form, "pool");
            actions.move(List.of(field(form, "name")), pool);
            return LoginSession.Notice.done(
                    "Moved " + field(form, "name") + " to " + pool.orElse("where the rules say") + ".");
        });
        action(routes, "share", (form, actions) -> {
            actions.allow(
                    field(form, "name"),
                    Optional.of(number(form, "share", Double::valueOf)),
                    Optional.of(optional(form, "limit").orElse("none")));
            return LoginSession.Notice.done("Saved the share and limit of " + field(form, "name") + ".");
        });
        action(
                routes,
                "accept",
                (form, actions) -> LoginSession.Notice.done("Our users' jobs may now go to lab "
                        + actions.accept(field(form, "name")).name() + "."));
        action(
                routes,
                "remove",
                (form, actions) -> LoginSession.Notice.done(actions.remove(role(form), field(form, "name"))));
        action(routes, "invite", ActionRoutes::invite);
        action(routes, "cancel", this::cancel);
    }

    private void signIn(Context request) {
        String secret = Objects.requireNonNullElse(request.queryParam("key"), "");
        // Spent even if it is refused below, since it has then crossed the network in the clear.
        Optional<String> account = database.with(tables -> tables.logins().redeem(secret, Instant.now()));
        if (!RequestGuard.isPrivate(request)) {
            throw new ForbiddenResponse(
                    "Signing in from another machine needs HTTPS. Set web_certificate and web_key in peer.toml, or reach this port through ssh -L. Then get a new link.");
        }
        LoginSession session = sessions.open(
                account.orElseThrow(() -> new ForbiddenResponse(
                        "This link has been used, or has expired. Run `favor peer login` for another.")),
                request);
        actionsOf.apply(session.who()).log("signed in from " + request.ip());
        request.redirect("/", HttpStatus.SEE_OTHER);
    }

    private void duty(RoutesConfig routes, String name, LabRules.Duty duty, String done) {
        action(routes, name, (form, actions) -> {
            actions.assign(List.of(field(form, "name")), duty);
            return LoginSession.Notice.done(done.replace("%s", field(form, "name")));
        });
    }

    private void action(RoutesConfig routes, String name, Action action) {
        routes.post("/do/" + name, request -> {
            LoginSession session = sessions.requireForm(request);
            try {
                session.tell(action.take(request, actionsOf.apply(session.who())));
            } catch (FavorException e) {
                session.tell(new LoginSession.Notice(
                        false, "Nothing was changed: " + Texts.brief(String.valueOf(e.getMessage()), 600), ""));
            }
            lab.reloadMembers();
            snapshots.outdate();
            request.redirect(
                    optional(request, "back")
                            .filter(path -> path.matches("/([a-z]+(/[0-9a-f]+)?)?"))
                            .orElse("/"),
                    HttpStatus.SEE_OTHER);
        });
    }

    private static LoginSession.Notice invite(Context form, OperatorActions actions) throws IOException {
        Role role = role(form);
        String name = field(form, "name");
        String token = actions.invite(role, name, number(form, "uses", Integer::valueOf), INVITATION_LIFE)
                .token();
        return new LoginSession.Notice(
                true,
                "This lets " + role.word() + " " + name
                        + " join, for seven days. It is a secret, and is shown only now.",
                switch (role) {
                    case WORKER -> "favor worker --join " + token;
                    case USER -> "favor join " + token;
                    case PEER -> "favor peer init " + name + " --listen HOST:PORT --join " + token;
                });
    }

    private LoginSession.Notice cancel(Context form, OperatorActions actions) throws IOException {
        Optional<JobRow> job = snapshots.snapshot(true).job(field(form, "name"));
        if (job.isEmpty() || !lab.ask(core -> core.cancel(job.get().id(), EventLoop.now()))) {
            throw new FavorException("no such job of this lab is running.");
        }
        actions.log("cancelled job " + job.get().name() + " of " + job.get().user());
        return LoginSession.Notice.done(
                "Cancelled " + job.get().name() + ". What has finished is kept, and running it again resumes.");
    }

    private static Role role(Context form) {
        return Stream.of(Role.values())
                .filter(role -> role.word().equals(field(form, "kind")))
                .findFirst()
                .orElseThrow(() -> new FavorException("choose a lab, a worker or a user."));
    }

    private static <T> T number(Context form, String name, Function<String, T> reader) {
        try {
            return reader.apply(field(form, name));
        } catch (NumberFormatException e) {
            throw new FavorException("the " + name + " must be a number, such as 2.", e);
        }
    }

    private static String field(Context form, String name) {
        return optional(form, name).orElseThrow(() -> new FavorException("the " + name + " is missing."));
    }

    private static Optional<String> optional(Context form, String name) {
        return Optional.ofNullable(form.formParam(name)).map(String::strip).filter(value -> !value.isEmpty());
    }
}

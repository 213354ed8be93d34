package org.favorgrid.web;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.lab.PeerHandle;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.FileTrees;
import org.favorgrid.web.access.LoginSession;
import org.favorgrid.web.snapshot.UserRow;

/** The forms with which an operator changes the lab's members. One that sets a value is refused if the value is no longer what it showed. */
final class OperatorForms {
    private static final Duration INVITATION_LIFE = Duration.ofDays(7);

    private final MemberDatabase database;
    private final PeerHandle lab;

    OperatorForms(MemberDatabase database, PeerHandle lab) {
        this.database = database;
        this.lab = lab;
    }

    void addTo(FormRoutes forms) {
        add(
                forms,
                "drain",
                form -> assign(
                        form, LabRules.Duty.DRAINED, "Draining %s. It finishes what it runs, and gets no more."));
        add(forms, "disable", form -> assign(form, LabRules.Duty.DISABLED, "Disabled %s. Its tasks run elsewhere."));
        add(forms, "enable", form -> assign(form, LabRules.Duty.ENABLED, "Enabled %s."));
        add(forms, "move", this::move);
        add(forms, "share", this::share);
        add(forms, "accept", form -> done(form.actions().accept(lab(form), LabGrants.BOTH)));
        add(forms, "lend", form -> done(form.actions().accept(lab(form), new LabGrants(true, false))));
        add(forms, "refuse", form -> done(form.actions().refuse(lab(form), LabGrants.BOTH)));
        add(forms, "remove", form -> LoginSession.Notice.done(form.actions().remove(role(form), form.field("name"))));
        add(forms, "invite", OperatorForms::invite);
    }

    private void add(FormRoutes forms, String name, FormRoutes.Action action) {
        forms.addForOperators(name, form -> {
            LoginSession.Notice outcome = action.take(form);
            lab.reloadMembers();
            return outcome;
        });
    }

    private LoginSession.Notice assign(SubmittedForm form, LabRules.Duty duty, String done) {
        String worker = form.field("name");
        database.changeExclusively(tables -> {
            requireFresh(form, Texts.word(placement(tables, worker).duty()), "(drained|disabled|enabled) ", tables);
            form.actions().assign(List.of(worker), duty);
        });
        return LoginSession.Notice.done(done.replace("%s", worker));
    }

    private LoginSession.Notice move(SubmittedForm form) {
        String worker = form.field("name");
        Optional<String> pool = form.optional("pool");
        database.changeExclusively(tables -> {
            requireFresh(form, placement(tables, worker).pool().orElse(""), "moved ", tables);
            try {
                form.actions().move(List.of(worker), pool);
            } catch (IOException e) {
                throw new FavorException("cannot read the lab's settings: " + FileTrees.describe(e), e);
            }
        });
        return LoginSession.Notice.done("Moved " + worker + " to " + pool.orElse("where the rules say") + ".");
    }

    private LoginSession.Notice share(SubmittedForm form) {
        String user = form.field("name");
        database.changeExclusively(tables -> {
            LabRules.Allowance now = tables.controls().allowances().getOrDefault(user, LabRules.Allowance.USUAL);
            requireFresh(
                    form,
                    UserRow.allowance(now.share(), now.limit() == Integer.MAX_VALUE ? null : now.limit()),
                    "gave user ",
                    tables);
            form.actions()
                    .allow(
                            user,
                            Optional.of(form.number("share", Double::valueOf)),
                            Optional.of(form.optional("limit").orElse("none")));
        });
        return LoginSession.Notice.done("Saved the share and limit of " + user + ".");
    }

    /** The log's entries for such a change start with what the pattern matches. */
    private static void requireFresh(SubmittedForm form, String present, String verb, MemberDatabase.Tables tables) {
        form.requireShown(
                present,
                Pattern.compile("^" + verb + "(.*[ (])?" + Pattern.quote(form.field("name")) + "($|[ ,)])"),
                tables.changes());
    }

    private static LabRules.Placement placement(MemberDatabase.Tables tables, String worker) {
        return tables.controls().placements().getOrDefault(worker, LabRules.Placement.NONE);
    }

    private static LoginSession.Notice invite(SubmittedForm form) throws IOException {
        Role role = role(form);
        String name = form.field("name");
        String token = form.actions()
                .invite(role, name, form.number("uses", Integer::valueOf), INVITATION_LIFE)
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

    private static List<String> lab(SubmittedForm form) {
        return List.of(form.field("name"));
    }

    private static LoginSession.Notice done(List<String> sentences) {
        return LoginSession.Notice.done(String.join(" ", sentences));
    }

    private static Role role(SubmittedForm form) {
        return Stream.of(Role.values())
                .filter(role -> role.word().equals(form.field("kind")))
                .findFirst()
                .orElseThrow(() -> new FavorException("choose a lab, a worker or a user."));
    }
}

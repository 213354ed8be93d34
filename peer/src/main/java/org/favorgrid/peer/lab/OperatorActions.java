package org.favorgrid.peer.lab;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.VerifiedContact;
import org.favorgrid.peer.members.InvitationTable;
import org.favorgrid.peer.members.KnownLabTable;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.members.UserKeyTable;
import org.favorgrid.peer.sharing.HomeOnlyRule;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.MemberNames;
import org.favorgrid.protocol.Role;

/**
 * Every change that an operator makes, from the command line or the pages. Each is checked, written to the member
 * database and logged in one transaction. The caller then has a running peer read that database again.
 */
public final class OperatorActions {
    private static final String BACKED_UP = "backed up the lab";
    private static final String REMOVED = "removed ";
    private static final String REVOKED = "revoked ";

    private final LabFolder folder;
    private final LabId lab;
    private final MemberDatabase database;
    private final String who;

    /** The last argument names the operator in the log of changes. */
    public OperatorActions(LabFolder folder, LabId lab, MemberDatabase database, String who) {
        this.folder = folder;
        this.lab = lab;
        this.database = database;
        this.who = who;
    }

    public static void checkName(String name) {
        if (!MemberNames.isValid(name)) {
            throw new FavorException(
                    "'" + Texts.brief(name, 100) + "' cannot be a name. Use " + MemberNames.RULE + ".");
        }
    }

    public void assign(List<String> workers, LabRules.Duty duty) {
        database.change(tables -> {
            workers.forEach(worker -> tables.controls().assign(worker, duty));
            tables.changes().add(who, duty.name().toLowerCase(Locale.ROOT) + " " + named(workers));
        });
    }

    /** Moves workers to a pool. With no pool, the rules place them again. */
    public void move(List<String> workers, Optional<String> pool) throws IOException {
        List<String> pools = folder.settings().poolNames();
        if (pool.isPresent() && !pools.contains(pool.get())) {
            throw new FavorException("there is no pool %s. The lab has: %s. Declare one as [[pool]] in %s."
                    .formatted(Texts.brief(pool.get(), 100), String.join(", ", pools), folder.settingsFile()));
        }
        database.change(tables -> {
            workers.forEach(worker -> tables.controls().move(worker, pool));
            tables.changes()
                    .add(
                            who,
                            "moved " + named(workers) + " to "
                                    + pool.map(name -> "pool " + name).orElse("where the rules say"));
        });
    }

    /** Sets a user's share and limit, leaving what is not given. The limit is a number of slots, or "none". */
    public void allow(String user, Optional<Double> share, Optional<String> limit) {
        if (!limit.orElse("none").matches("none|[0-9]{1,9}")) {
            throw new FavorException("a limit must be a whole number of slots, or none.");
        }
        database.change(tables -> {
            LabRules.Allowance old = tables.controls().allowances().getOrDefault(user, LabRules.Allowance.USUAL);
            var changed = new LabRules.Allowance(
                    share.orElse(old.share()),
                    limit.map(text -> text.equals("none") ? Integer.MAX_VALUE : Integer.parseInt(text))
                            .orElse(old.limit()));
            tables.controls().allow(user, changed);
            tables.changes()
                    .add(
                            who,
                            "gave user %s a share of %s and %s"
                                    .formatted(
                                            user,
                                            changed.share(),
                                            changed.limit() == Integer.MAX_VALUE
                                                    ? "no limit"
                                                    : "a limit of " + Texts.count(changed.limit(), "slot")));
        });
    }

    /** Sets how much of the spool a user's jobs may take. Without a limit, the one in the settings holds. */
    public void limitSpool(String user, Optional<Long> bytes) {
        database.change(tables -> {
            tables.controls().limitSpool(user, bytes);
            tables.changes()
                    .add(
                            who,
                            "gave user " + user + " " + bytes.map(Texts::bytes).orElse("the usual amount")
                                    + " of the spool");
        });
    }

    public Invitation invite(Role role, String name, int uses, Duration life) throws IOException {
        checkName(name);
        if (uses < 1 || uses > InvitationTable.MAX_USES) {
            throw new FavorException("an invitation's uses must be from 1 to " + InvitationTable.MAX_USES + ".");
        }
        Invitation invitation = Invitation.create(role, contactFor(role), lab);
        database.change(tables -> {
            tables.invitations().add(invitation, name, uses, Instant.now().plus(life));
            tables.changes().add(who, "invited %s %s, with %s".formatted(role.word(), name, Texts.count(uses, "use")));
        });
        return invitation;
    }

    /** A lab may have to come through the relays that the peer has last announced. A worker or user may be inside the site. */
    private LabContact contactFor(Role invited) throws IOException {
        PeerSettings settings = folder.settings();
        if (invited != Role.PEER) {
            return new LabContact(settings.memberAddresses(), List.of(), false);
        }
        LabId founder = folder.authority().lab().founder();
        return new LabContact(
                settings.advertised(),
                database.with(tables -> tables.contacts().find(lab))
                        .map(own -> VerifiedContact.verify(own.signed(), founder)
                                .contact()
                                .relays())
                        .orElse(List.of()),
                false);
    }

    /** Withdraws the open invitations that pass the test, and returns how many there were. */
    public int withdraw(Predicate<InvitationTable.Issued> which) {
        return database.with(tables -> {
            List<InvitationTable.Issued> open =
                    openInvitations(tables).stream().filter(which).toList();
            for (InvitationTable.Issued issued : open) {
                tables.invitations().withdraw(issued.id());
                logWithdrawal(tables, issued);
            }
            return open.size();
        });
    }

    /** Gives the labs exactly these grants, and lets back in any that were shut out. Returns what to tell the operator of each. */
    public List<String> accept(List<String> names, LabGrants grants) {
        return database.with(tables -> {
            List<String> news = new ArrayList<>();
            for (KnownLabTable.Lab other :
                    names.stream().map(tables.labs()::unambiguous).distinct().toList()) {
                tables.labs().setMembership(other.id(), KnownLabTable.Membership.BY_NAME);
                tables.labs().decide(other.id(), decision(grants.lendsTo()), decision(grants.sendsTo()));
                String only = grants.equals(LabGrants.BOTH)
                        ? ""
                        : grants.lendsTo() ? ", for lending only" : ", for sending only";
                tables.changes().add(who, "accepted lab " + other.name() + only);
                news.add("Accepted lab %s. Its jobs %s run here, and ours %s go there."
                        .formatted(
                                tables.labs().describe(other),
                                grants.lendsTo() ? "may" : "may not",
                                grants.sendsTo() ? "may" : "may not"));
            }
            return news;
        });
    }

    /** Takes these grants from the labs, whatever the settings say, and leaves the other as it is. Returns what to tell the operator of each. */
    public List<String> refuse(List<String> names, LabGrants taken) {
        String what = taken.equals(LabGrants.BOTH) ? "lend or send jobs" : taken.lendsTo() ? "lend" : "send jobs";
        return database.with(tables -> {
            List<String> news = new ArrayList<>();
            for (KnownLabTable.Lab other :
                    names.stream().map(tables.labs()::unambiguous).distinct().toList()) {
                tables.labs()
                        .decide(
                                other.id(),
                                taken.lendsTo() ? KnownLabTable.Decision.REFUSED : other.lending(),
                                taken.sendsTo() ? KnownLabTable.Decision.REFUSED : other.sending());
                tables.changes().add(who, "refused to " + what + " to lab " + other.name());
                news.add("This lab does not %s to lab %s any more. Tasks that ran under that grant are killed."
                        .formatted(what, tables.labs().describe(other)));
            }
            return news;
        });
    }

    /** Keeps one user's jobs from other labs, or everyone's, or lets them go again. */
    public void keepHome(Optional<String> user, boolean kept) {
        String whose = user.map(name -> "the jobs of user " + name).orElse("the lab's jobs");
        database.change(tables -> {
            tables.consent().keepHome(user, kept);
            tables.changes().add(who, (kept ? "kept " : "stopped keeping ") + whose + " at home");
        });
    }

    /** Removes a member or shuts out a lab, and returns what to tell the operator. */
    public String remove(Role role, String name) {
        String member = role.word() + " " + name;
        List<String> news = new ArrayList<>(List.of("Removed " + member + "."));
        database.change(tables -> {
            List<String> before = welcome(tables);
            List<InvitationTable.Issued> wereOpen = openInvitations(tables);
            tables.remove(role, name);
            tables.changes().add(who, REMOVED + member);
            List<String> after = welcome(tables);
            List<String> lost = before.stream()
                    .filter(other -> !after.contains(other)
                            && !other.equals(tables.labs().named(name).name()))
                    .toList();
            if (!lost.isEmpty()) {
                news.add("These joined through it, and are shut out until you accept them by name: "
                        + String.join(", ", lost) + ".");
            }
            Set<InvitationTable.Issued> open = Set.copyOf(openInvitations(tables));
            wereOpen.stream().filter(issued -> !open.contains(issued)).forEach(issued -> {
                logWithdrawal(tables, issued);
                news.add("Withdrew invitation %s (%s), which would have let it back in."
                        .formatted(issued.shortId(), issued.name()));
            });
            news.addAll(exposedBy(tables, role, name));
        });
        return withBackupWarning(news);
    }

    /** Shuts out one key of a user, who stays a member, and returns what to tell the operator. */
    public String revoke(String keyId) {
        List<String> news = new ArrayList<>();
        database.change(tables -> {
            UserKeyTable.Key key = tables.keys().revoke(keyId);
            String what = "key %s%s of user %s"
                    .formatted(key.id(), key.machine().isEmpty() ? "" : " (" + key.machine() + ")", key.user());
            if (key.revoked()) {
                news.add("The " + what + " was revoked already.");
            } else {
                tables.changes().add(who, REVOKED + what);
                news.add("Revoked " + what + ".");
            }
            long left = tables.keys().of(key.user()).stream()
                    .filter(other -> !other.revoked())
                    .count();
            news.add("They keep their jobs, their history and %s. For a new machine, run `favor peer invite user %s`."
                    .formatted(
                            left == 0 ? "their membership, but have no other key" : Texts.count(left, "other key"),
                            key.user()));
            openInvitations(tables).stream()
                    .filter(issued -> issued.role() == Role.USER
                            && issued.uses() == 1
                            && issued.name().equals(key.user()))
                    .forEach(issued -> news.add(
                            "Their invitation %1$s is still open. If the lost machine has it, run `favor peer withdraw %1$s`."
                                    .formatted(issued.shortId())));
            news.addAll(exposedBy(tables, Role.USER, key.user()));
        });
        return withBackupWarning(news);
    }

    /** Puts a user in a group, or with "none" in no group. Their use so far stays where it was booked. */
    public void setGroup(String user, String group) {
        checkName(group);
        Optional<String> chosen = Optional.of(group).filter(name -> !name.equals("none"));
        database.change(tables -> {
            tables.groups().assign(user, chosen);
            tables.changes()
                    .add(
                            who,
                            "put user " + user + " in "
                                    + chosen.map(name -> "group " + name).orElse("no group"));
        });
    }

    /** What the operator should know of the invitations that removed members still have. */
    public List<String> invitationWarnings() {
        return database.with(tables -> tables.invitations().exposed(Instant.now())).stream()
                .map(exposed -> exposed.describe(Instant.now()))
                .toList();
    }

    public void backedUp() {
        log(BACKED_UP);
    }

    public Optional<Instant> lastBackup() {
        return database.with(tables -> tables.changes().last(BACKED_UP));
    }

    /** When a member or a key was last shut out. */
    public Optional<Instant> lastRemoval() {
        return database.with(tables -> Stream.of(REMOVED, REVOKED)
                .flatMap(start -> tables.changes().last(start).stream())
                .max(Comparator.naturalOrder()));
    }

    /** Takes over a member database from a backup. The former address is the one that its peer advertised. */
    public void restored(Instant taken, Address former) {
        // A clock that is behind must not lower the epoch.
        Instant now = Collections.max(List.of(taken, Instant.now()));
        database.change(tables -> {
            tables.restored(former, now);
            tables.changes().add(who, "restored the lab from its backup of " + taken);
        });
    }

    /** Whom the member database admits, with what has been set for each, as lines for the operator. */
    public List<String> admitted() {
        return database.with(tables -> {
            Map<String, LabRules.Placement> placements = tables.controls().placements();
            List<String> lines = new ArrayList<>();
            tables.members().names(Role.USER).forEach(name -> lines.add("user " + name));
            for (String name : tables.members().names(Role.WORKER)) {
                LabRules.Duty duty =
                        placements.getOrDefault(name, LabRules.Placement.NONE).duty();
                lines.add("worker " + name + (duty == LabRules.Duty.ENABLED ? "" : " (" + Texts.word(duty) + ")"));
            }
            tables.labs()
                    .welcome()
                    .forEach(other -> lines.add("lab " + other.name()
                            + (other.lending() == KnownLabTable.Decision.GRANTED ? " (its jobs run here)" : "")
                            + (other.sending() == KnownLabTable.Decision.GRANTED ? " (our jobs go there)" : "")
                            + (other.isUndecided() ? " (awaits acceptance)" : "")));
            HomeOnlyRule homeOnly = tables.consent().homeOnly();
            if (!homeOnly.equals(HomeOnlyRule.NONE)) {
                lines.add(homeOnly.describe());
            }
            return lines;
        });
    }

    /** Lets a restored lab's peer run. */
    public void confirm() {
        database.change(tables -> {
            tables.epochs().confirm();
            tables.changes().add(who, "confirmed the members of the restored lab");
        });
    }

    /** Logs what is done outside the member database. */
    public void log(String what) {
        database.change(tables -> tables.changes().add(who, what));
    }

    private void logWithdrawal(MemberDatabase.Tables tables, InvitationTable.Issued issued) {
        tables.changes().add(who, "withdrew the invitation of " + issued.role().word() + " " + issued.name());
    }

    private String withBackupWarning(List<String> news) {
        return String.join(" ", news)
                + (lastBackup().isPresent() ? " Your backups still list it, so make a new one." : "");
    }

    private static List<InvitationTable.Issued> openInvitations(MemberDatabase.Tables tables) {
        return tables.invitations().all().stream()
                .filter(issued -> issued.refusal(Instant.now()).isEmpty())
                .toList();
    }

    private static List<String> exposedBy(MemberDatabase.Tables tables, Role role, String name) {
        return tables.invitations().exposed(Instant.now()).stream()
                .filter(exposed ->
                        exposed.invitation().role() == role && exposed.holders().contains(name))
                .map(exposed -> exposed.describe(Instant.now()))
                .toList();
    }

    private static KnownLabTable.Decision decision(boolean granted) {
        return granted ? KnownLabTable.Decision.GRANTED : KnownLabTable.Decision.REFUSED;
    }

    private static String named(List<String> workers) {
        return workers.size() == 1
                ? "worker " + workers.get(0)
                : Texts.count(workers.size(), "worker") + " (" + Texts.brief(String.join(", ", workers), 1000) + ")";
    }

    private static List<String> welcome(MemberDatabase.Tables tables) {
        return tables.labs().welcome().stream().map(KnownLabTable.Lab::name).toList();
    }
}

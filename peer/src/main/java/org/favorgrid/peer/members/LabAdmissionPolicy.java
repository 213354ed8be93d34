package org.favorgrid.peer.members;

import java.security.PublicKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.identity.LabChain;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Role;
import org.favorgrid.transport.link.AdmissionPolicy;
import org.favorgrid.transport.link.EnrolmentReply;
import org.favorgrid.transport.link.EnrolmentRequest;
import org.favorgrid.transport.link.IntroducedLab;
import org.favorgrid.transport.link.Link;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides who may connect to this lab, and gives a certificate to whoever redeems an invitation. */
public final class LabAdmissionPolicy implements AdmissionPolicy {
    private static final Logger LOG = LoggerFactory.getLogger(LabAdmissionPolicy.class);

    private final LabAuthority authority;
    private final Address advertised;
    private final MemberDatabase database;
    private final Supplier<Instant> clock;
    private final Runnable onJoin;

    public LabAdmissionPolicy(
            LabAuthority authority,
            Address advertised,
            MemberDatabase database,
            Supplier<Instant> clock,
            Runnable onJoin) {
        this.authority = authority;
        this.advertised = advertised;
        this.database = database;
        this.clock = clock;
        this.onJoin = onJoin;
    }

    @Override
    public Optional<String> refusal(Identity who, String keyFingerprint, LabChain lab) {
        return database.with(tables -> {
            if (!who.lab().equals(authority.lab().id())) {
                return tables.labs().refusal(lab);
            }
            if (who.role() == Role.PEER) {
                return Optional.empty();
            }
            MemberTable.Member member = tables.members().find(keyFingerprint).orElse(null);
            if (member == null) {
                return Optional.of(
                        "%s %s joined lab %s after the backup that it was restored from, and needs a new invitation"
                                .formatted(
                                        who.role().word(),
                                        who.name(),
                                        authority.lab().name()));
            }
            if (member.removed()
                    || member.role() != who.role()
                    || !member.name().equals(who.name())) {
                return Optional.of(removed(who));
            }
            if (member.revoked()) {
                return Optional.of("this key of user %s was revoked by the operator of lab %s"
                        .formatted(who.name(), authority.lab().name()));
            }
            if (who.role() == Role.USER) {
                tables.keys().seen(keyFingerprint, clock.get());
            }
            return Optional.empty();
        });
    }

    /** The same question for a link that is already open. */
    public Optional<String> refusal(Link link) {
        Identity who = link.remote();
        if (link.remoteKey().isPresent()) {
            return refusal(who, link.remoteKey().get(), link.remoteLab().orElseThrow());
        }
        // A link within the peer's process has no key, and lasts as long as its user does.
        return database.with(
                        tables -> tables.members().named(who.role(), who.name()).isEmpty())
                ? Optional.of(removed(who))
                : Optional.empty();
    }

    @Override
    public boolean knowsInvitation(String id) {
        return database.with(tables -> tables.invitations().find(id).isPresent());
    }

    @Override
    public EnrolmentReply redeem(String invitationId, EnrolmentRequest applicant) {
        EnrolmentReply admitted = database.with(tables -> {
            InvitationTable.Issued invitation =
                    tables.invitations().find(invitationId).orElseThrow();
            if (invitation.role() != applicant.role()) {
                throw new FavorException(
                        "This invitation is for a " + invitation.role().word() + ". Ask the operator for another.");
            }
            return invitation.role() == Role.PEER
                    ? admitLab(tables, invitation, applicant)
                    : admitMember(tables, invitation, applicant);
        });
        if (applicant.role() != Role.WORKER) {
            onJoin.run();
        }
        return admitted;
    }

    @Override
    public String renew(Identity who, PublicKey key) {
        return authority.certify(who.role(), who.name(), key);
    }

    private EnrolmentReply admitMember(
            MemberDatabase.Tables tables, InvitationTable.Issued invitation, EnrolmentRequest applicant) {
        Role role = invitation.role();
        String key = applicant.keyFingerprint();
        Optional<MemberTable.Member> earlier = tables.members().find(key);
        earlier.ifPresent(member -> requireMayReturn(tables, invitation, member));
        Optional<MemberTable.Member> known = earlier.filter(member -> !member.removed() && member.role() == role);
        String name;
        // Joining twice is harmless, whatever has become of the invitation since.
        if (known.isPresent()
                && (tables.invitations().wasRedeemedBy(invitation.id(), key)
                        || known.get().name().equals(invitation.name()))) {
            name = known.get().name();
        } else {
            spend(tables, invitation, key);
            tables.members().remove(key);
            // A new invitation in the worker.toml of a whole lab renames nobody.
            name = known.isPresent() && role == Role.WORKER && !applicant.name().isEmpty()
                    ? known.get().name()
                    : newName(tables.members(), invitation, applicant.name());
            tables.members().add(key, role, name, clock.get());
            tables.keys().nameMachine(key, applicant.name());
            announce(tables, invitation, role.word() + " " + name, applicant.name());
        }
        return new EnrolmentReply(authority.certify(role, name, applicant.key()), List.of());
    }

    private void requireMayReturn(
            MemberDatabase.Tables tables, InvitationTable.Issued invitation, MemberTable.Member member) {
        if (member.revoked()) {
            throw new FavorException(
                    "This machine's key was revoked, and someone may have copied it. Delete user/user.key under FAVOR_HOME, and join again with a new invitation.");
        }
        if (member.removed() && tables.invitations().wasRedeemedBy(invitation.id(), member.key())) {
            throw new FavorException(
                    "This invitation was withdrawn for %s %s, who was removed. Ask the operator of lab %s for a new one."
                            .formatted(
                                    member.role().word(),
                                    member.name(),
                                    authority.lab().name()));
        }
    }

    /** A new key may belong to someone who was removed and has kept the invitation, so that case goes into the log of changes. */
    private static void announce(
            MemberDatabase.Tables tables, InvitationTable.Issued invitation, String member, String machine) {
        List<String> former = tables.invitations().formerHolders(invitation.id());
        if (former.isEmpty()) {
            LOG.info("{} joined", member);
            return;
        }
        String what = "joined%s with invitation %s, which was also used by %s, whose key is no longer admitted"
                .formatted(
                        machine.isEmpty() ? "" : " from " + machine,
                        invitation.shortId(),
                        Texts.brief(String.join(", ", former), 300));
        LOG.warn("{} {}", member, what);
        tables.changes().add(member, what);
    }

    private static String newName(MemberTable members, InvitationTable.Issued invitation, String wished) {
        Role role = invitation.role();
        if (role == Role.WORKER && invitation.uses() > 1 && !wished.isEmpty()) {
            return members.freeName(role, wished, 2);
        }
        // An invitation made out to one user may be for that user's second machine.
        return role == Role.USER && invitation.uses() == 1
                ? invitation.name()
                : members.freeName(role, invitation.name(), invitation.used() + 1);
    }

    private EnrolmentReply admitLab(
            MemberDatabase.Tables tables, InvitationTable.Issued invitation, EnrolmentRequest applicant) {
        String chain = authority.admit(applicant.name(), applicant.key());
        LabChain lab = LabChain.fromPem(chain);
        if (lab.inviters().contains(lab.id())) {
            throw new FavorException(
                    "That lab is already a member: it is this lab, or one through which this lab joined.");
        }
        boolean isRepeat = !invitation.withdrawn()
                && tables.invitations().wasRedeemedBy(invitation.id(), lab.id().hex());
        if (!isRepeat) {
            spend(tables, invitation, lab.id().hex());
        }
        List<IntroducedLab> others =
                new ArrayList<>(List.of(new IntroducedLab(authority.lab().pem(), advertised.toString())));
        tables.labs().all().stream()
                .filter(known -> !known.id().equals(lab.id())
                        && tables.labs()
                                .refusal(LabChain.fromPem(known.chainPem()))
                                .isEmpty())
                .forEach(known -> others.add(
                        new IntroducedLab(known.chainPem(), known.address().toString())));
        KnownLabTable.Lab met = tables.labs().meet(lab, applicant.address().orElseThrow());
        // Using an invitation again must not bring back what the operator has taken away since.
        if (!isRepeat) {
            tables.labs().setMembership(lab.id(), KnownLabTable.Membership.THROUGH_INVITER);
            tables.labs().decide(lab.id(), KnownLabTable.Decision.GRANTED, KnownLabTable.Decision.GRANTED);
        }
        LOG.info("lab {} joined the grid", met.name());
        return new EnrolmentReply(chain, others);
    }

    private void spend(MemberDatabase.Tables tables, InvitationTable.Issued invitation, String key) {
        invitation.refusal(clock.get()).ifPresent(why -> {
            throw new FavorException("This invitation %s. Ask the operator of lab %s for a new one."
                    .formatted(why, authority.lab().name()));
        });
        tables.invitations().redeem(invitation.id(), key);
    }

    private String removed(Identity who) {
        return "%s %s was removed from lab %s"
                .formatted(who.role().word(), who.name(), authority.lab().name());
    }
}

package org.favorgrid.peer.members;

import java.security.PublicKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.favorgrid.base.FavorException;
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
            if (who.role() != Role.PEER && tables.members().find(keyFingerprint).isEmpty()) {
                return Optional.of(
                        "%s %s joined lab %s after the backup that it was restored from, and needs a new invitation"
                                .formatted(
                                        who.role().word(),
                                        who.name(),
                                        authority.lab().name()));
            }
            boolean member = who.role() == Role.PEER
                    || tables.members()
                            .find(keyFingerprint)
                            .filter(known -> !known.removed()
                                    && known.role() == who.role()
                                    && known.name().equals(who.name()))
                            .isPresent();
            return member ? Optional.empty() : Optional.of(removed(who));
        });
    }

    /** The same question for a link that is already open. */
    public Optional<String> refusal(Link link) {
        Identity who = link.remote();
        if (who.role() == Role.PEER) {
            return refusal(who, "", link.remoteLab().orElseThrow());
        }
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
        Optional<MemberTable.Member> known =
                tables.members().find(key).filter(member -> !member.removed() && member.role() == role);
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
            name = known.isPresent() && !applicant.name().isEmpty()
                    ? known.get().name()
                    : newName(tables.members(), invitation, applicant.name());
            tables.members().add(key, role, name, clock.get());
            LOG.info("{} {} joined", role.word(), name);
        }
        return new EnrolmentReply(authority.certify(role, name, applicant.key()), List.of());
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
        if (invitation.withdrawn()
                || !tables.invitations().wasRedeemedBy(invitation.id(), lab.id().hex())) {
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
        KnownLabTable.Lab met =
                tables.labs().meet(lab, applicant.address().orElseThrow(), KnownLabTable.Trust.ACCEPTED);
        tables.labs().trust(lab.id(), KnownLabTable.Trust.ACCEPTED);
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

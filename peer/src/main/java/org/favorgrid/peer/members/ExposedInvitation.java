package org.favorgrid.peer.members;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.favorgrid.base.Texts;

/**
 * An invitation for several, of which a removed member or a lost machine has a copy. The old key cannot use it again. A
 * new key can, since nothing tells its holder from the others who were invited, so the operator is told of each that does.
 *
 * @param holders the names of those who have lost their key to the lab
 * @param joinedSince the present members who joined with it after that
 */
public record ExposedInvitation(InvitationTable.Issued invitation, List<String> holders, List<String> joinedSince) {
    /** What the operator should know of it, and can do. */
    public String describe(Instant now) {
        String id = invitation.shortId();
        String known = "Invitation %s (%s) was also used by %s, whose key is no longer admitted."
                .formatted(id, invitation.name(), names(holders));
        String joined = joinedSince.isEmpty() ? "" : " Check who has joined with it since: " + names(joinedSince) + ".";
        return known
                + joined
                + (invitation.refusal(now).isPresent()
                        ? ""
                        : " It stays open for %s until %s, so a copy of it still lets a new key in. `favor peer withdraw %s` closes it."
                                .formatted(
                                        Texts.count(invitation.uses() - invitation.used(), "more use"),
                                        invitation.expires().truncatedTo(ChronoUnit.SECONDS),
                                        id));
    }

    private static String names(List<String> names) {
        return Texts.brief(String.join(", ", names), 300);
    }
}

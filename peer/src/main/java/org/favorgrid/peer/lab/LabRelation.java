package org.favorgrid.peer.lab;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.members.KnownLabTable;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;

/**
 * What this lab and another allow each other, as the operator is shown it.
 *
 * @param handle what to give `favor peer accept`: its name, or its id if other labs chose that name too
 * @param inviter the name of the lab that invited it, or nothing for the founder
 * @param theirs what it last said that it allows this lab, if it has said
 * @param awaitsAcceptance it has neither grant, and the operator has yet to decide
 */
public record LabRelation(
        LabId id,
        String name,
        String handle,
        String inviter,
        LabGrants ours,
        Optional<LabGrants> theirs,
        boolean awaitsAcceptance) {
    /** Labs that have a grant come first, then those that have given this lab one. */
    public static final Comparator<LabRelation> CLOSEST_FIRST = Comparator.comparing(
                    (LabRelation lab) -> lab.ours.equals(LabGrants.NONE))
            .thenComparing(lab -> !lab.hasAcceptedUs())
            .thenComparing(LabRelation::name);

    /** The labs that are not shut out, with the grants that the settings would give them. */
    public static List<LabRelation> all(MemberDatabase.Tables tables, LendingSettings settings) {
        Map<LabId, KnownLabTable.Lab> known = new HashMap<>();
        tables.labs().notShutOut().forEach(lab -> known.put(lab.id(), lab));
        Map<LabId, LabGrants> grants = new HashMap<>();
        known.forEach((id, lab) -> grants.put(id, settings.grants(lab, known)));
        return of(tables, grants);
    }

    /** The labs that a running peer reports, with the grants that it applies. */
    public static Map<LabId, LabRelation> byId(MemberDatabase.Tables tables, List<LabStatus.Lab> live) {
        Map<LabId, LabGrants> grants = new HashMap<>();
        live.forEach(lab -> grants.put(lab.id(), new LabGrants(lab.lendsTo(), lab.accepted())));
        return of(tables, grants).stream().collect(Collectors.toMap(LabRelation::id, lab -> lab));
    }

    /** Says which names in the settings have no effect as they stand, if any. */
    public static Optional<String> warning(LendingSettings settings, Collection<KnownLabTable.Lab> known) {
        return Optional.of(settings.unresolved(known))
                .filter(names -> !names.isEmpty())
                .map(
                        names -> "[lending] in peer.toml names " + Texts.brief(String.join(", ", names), 1000)
                                + ", but no accepted lab goes by that. Accept the lab, or write its id, as `favor peer labs` shows it.");
    }

    /** Whether this lab would send jobs there, but has been told that it may not. */
    public boolean awaitsTheirAcceptance() {
        return ours.sendsTo() && theirs.filter(granted -> !granted.lendsTo()).isPresent();
    }

    /** Whether it has told this lab of any grant. */
    public boolean hasAcceptedUs() {
        return theirs.filter(granted -> !granted.equals(LabGrants.NONE)).isPresent();
    }

    public String origin() {
        return inviter.isEmpty() ? "the grid's founder" : "invited by " + inviter;
    }

    /** Which side waits for the other, or nothing. */
    public String waiting() {
        if (awaitsAcceptance) {
            return hasAcceptedUs() ? "has accepted us, and awaits acceptance" : "awaits acceptance";
        }
        if (awaitsTheirAcceptance()) {
            return "has not accepted us";
        }
        return ours.sendsTo() && theirs.isEmpty() ? "has yet to say whether it accepts us" : "";
    }

    private static List<LabRelation> of(MemberDatabase.Tables tables, Map<LabId, LabGrants> grants) {
        List<KnownLabTable.Lab> all = tables.labs().all();
        Map<String, Long> namesakes =
                all.stream().collect(Collectors.groupingBy(KnownLabTable.Lab::baseName, Collectors.counting()));
        Map<LabId, String> names = new HashMap<>();
        all.forEach(lab -> names.put(lab.id(), lab.name()));
        Map<LabId, LabGrants> heard = new HashMap<>();
        tables.consent().exchanges().forEach(exchange -> heard.put(exchange.lab(), exchange.heard()));
        List<LabRelation> relations = new ArrayList<>();
        for (KnownLabTable.Lab lab : all) {
            LabGrants ours = grants.get(lab.id());
            if (ours != null) {
                boolean isAmbiguous = namesakes.getOrDefault(lab.name().toLowerCase(Locale.ROOT), 0L) > 1;
                relations.add(new LabRelation(
                        lab.id(),
                        lab.name(),
                        isAmbiguous ? lab.id().hex() : lab.name(),
                        lab.inviter().equals(lab.id())
                                ? ""
                                : names.computeIfAbsent(lab.inviter(), tables.labs()::nameOf),
                        ours,
                        Optional.ofNullable(heard.get(lab.id())),
                        lab.isUndecided() && ours.equals(LabGrants.NONE)));
            }
        }
        relations.sort(CLOSEST_FIRST);
        return relations;
    }
}

package org.favorgrid.peer.lab;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Spelling;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.members.KnownLabTable;
import org.favorgrid.peer.sharing.LendingLimit;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.peer.sharing.WeeklyHours;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.MemberNames;
import org.favorgrid.store.TomlTable;

/**
 * The section [lending] of peer.toml.
 *
 * <p>Any new lab may choose any name. So a name in these settings gives something only to the accepted lab that goes by
 * it here, while a limit binds every lab that could be meant.
 *
 * @param lendsToAll every member is lent to, unless the operator has refused it
 * @param vouchers the labs that these have invited are lent to, unless the operator has refused them
 */
public record LendingSettings(
        int maxLent,
        List<String> keptWorkers,
        List<String> partners,
        boolean lendsToAll,
        List<String> vouchers,
        List<Limit> limits) {
    /** One [[lending.limit]]. Without labs, it is for each lab that no other names. */
    public record Limit(List<String> labs, LendingLimit limit) {}

    static final List<String> KEYS =
            List.of("most_slots", "keep_workers", "partners", "all_members", "vouched_by", "limit");

    /** The most limits, and the most names in one list. */
    private static final int MAX_ENTRIES = 1000;

    /** The pools are those that a worker can be in. */
    static LendingSettings read(TomlTable lending, List<String> pools) {
        List<TomlTable> tables = lending.tables("limit");
        if (tables.size() > MAX_ENTRIES) {
            throw lending.problem("limit", "may be given at most 1,000 times. One can name several labs");
        }
        List<Limit> limits = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        for (TomlTable table : tables) {
            Limit limit = readLimit(table, pools);
            for (String lab : limit.labs().isEmpty() ? List.of("each other lab") : limit.labs()) {
                if (!seen.add(lab)) {
                    throw table.problem("labs", "gives " + lab + " a second limit. Put all its settings in one");
                }
            }
            limits.add(limit);
        }
        return new LendingSettings(
                lending.number("most_slots").orElse(Integer.MAX_VALUE),
                stripped(lending, "keep_workers"),
                stripped(lending, "partners"),
                lending.flag("all_members").orElse(false),
                labs(lending, "vouched_by"),
                List.copyOf(limits));
    }

    /** What this lab allows another. The map has every lab that is not shut out. */
    public LabGrants grants(KnownLabTable.Lab lab, Map<LabId, KnownLabTable.Lab> known) {
        boolean lendsTo = lab.lending() == KnownLabTable.Decision.UNDECIDED
                ? lendsToAll || isVouchedFor(lab, known)
                : lab.lending() == KnownLabTable.Decision.GRANTED;
        return new LabGrants(lendsTo, lab.sending() == KnownLabTable.Decision.GRANTED);
    }

    LendingPolicy policy(Collection<KnownLabTable.Lab> known) {
        LendingLimit usual = limits.stream()
                .filter(limit -> limit.labs().isEmpty())
                .map(Limit::limit)
                .findAny()
                .orElse(LendingLimit.NONE);
        Map<LabId, LendingLimit> byLab = new HashMap<>();
        for (KnownLabTable.Lab lab : known) {
            boolean isNamed = limits.stream().anyMatch(limit -> isAmong(lab, limit.labs()));
            limits.stream()
                    .filter(limit -> isNamed
                            ? isAmong(lab, limit.labs())
                            : limit.labs().stream().anyMatch(lab::answersTo))
                    .map(Limit::limit)
                    .reduce(LendingLimit::and)
                    .ifPresent(limit -> byLab.put(lab.id(), isNamed ? limit : limit.and(usual)));
        }
        Set<LabId> ids = known.stream()
                .filter(lab -> isAmong(lab, partners))
                .map(KnownLabTable.Lab::id)
                .collect(Collectors.toSet());
        return new LendingPolicy(maxLent, keptWorkers, ids, byLab, usual);
    }

    /** Whether any setting could mean this lab. */
    boolean mentions(KnownLabTable.Lab lab) {
        return names().anyMatch(lab::answersTo);
    }

    /** The names in the settings that stand for none of these labs. */
    public List<String> unresolved(Collection<KnownLabTable.Lab> known) {
        return names().distinct()
                .filter(name -> known.stream().noneMatch(lab -> isAmong(lab, List.of(name))))
                .toList();
    }

    private Stream<String> names() {
        return Stream.of(partners.stream(), vouchers.stream(), limits.stream().flatMap(limit -> limit.labs().stream()))
                .flatMap(names -> names);
    }

    /** A lab vouches for those whose certificates it has signed, and not for those that they invite in turn. */
    private boolean isVouchedFor(KnownLabTable.Lab lab, Map<LabId, KnownLabTable.Lab> known) {
        KnownLabTable.Lab inviter = known.get(lab.inviter());
        return inviter != null && !inviter.id().equals(lab.id()) && isAmong(inviter, vouchers);
    }

    private static boolean isAmong(KnownLabTable.Lab lab, List<String> names) {
        return names.contains(lab.id().hex()) || (lab.isAccepted() && names.contains(lab.name()));
    }

    private static Limit readLimit(TomlTable table, List<String> pools) {
        table.allowing(List.of("labs", "pools", "most_slots", "hours"));
        List<String> keys = table.keys();
        List<String> labs = labs(table, "labs");
        if (keys.contains("labs") && labs.isEmpty()) {
            throw table.problem("labs", "is empty. Name some, or leave it out to limit each lab that is not named");
        }
        List<String> allowed = stripped(table, "pools");
        if (keys.contains("pools") && allowed.isEmpty()) {
            throw table.problem("pools", "is empty. Name some, or lend nothing with most_slots = 0");
        }
        allowed.stream().filter(pool -> !pools.contains(pool)).findFirst().ifPresent(pool -> {
            throw table.problem(
                    "pools",
                    "names " + Texts.brief(pool, 100) + ", which is no pool of this lab"
                            + Spelling.hintOrList(pool, pools));
        });
        return new Limit(
                labs,
                new LendingLimit(
                        allowed.isEmpty() ? Optional.empty() : Optional.of(Set.copyOf(allowed)),
                        table.number("most_slots").orElse(Integer.MAX_VALUE),
                        keys.contains("hours")
                                ? table.blaming("hours", () -> WeeklyHours.parse(table.texts("hours")))
                                : WeeklyHours.ALWAYS));
    }

    private static List<String> labs(TomlTable table, String key) {
        List<String> names = stripped(table, key);
        if (names.size() > MAX_ENTRIES) {
            throw table.problem(key, "may name at most 1,000 labs");
        }
        names.stream().filter(name -> !MemberNames.isValid(name)).findFirst().ifPresent(name -> {
            throw table.problem(
                    key,
                    "has \"" + Texts.brief(name, 100)
                            + "\", which cannot be a lab's name or id. Write each lab in its own quotes, without wildcards");
        });
        return names;
    }

    private static List<String> stripped(TomlTable table, String key) {
        return table.texts(key).stream().map(String::strip).toList();
    }
}

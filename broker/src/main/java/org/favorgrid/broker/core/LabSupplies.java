package org.favorgrid.broker.core;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.ExclusionReason;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;

/** The slots and workers that each lab offers a task group, as the peer last reported them. */
final class LabSupplies {
    private static final int LABS_NAMED = 3;

    /** In a large grid most labs are not accepted, and they must not crowd the others out of a message. */
    private static final Comparator<Message.Supply> NEAREST_FIRST =
            Comparator.comparing(lab -> lab.obstacle().startsWith(Message.Supply.NOT_ACCEPTED));

    private final LabId home;
    private final Map<LabId, Message.Supply> labs = new LinkedHashMap<>();
    private final Set<LabId> hadWorkers = new HashSet<>();
    private final Map<LabId, String> names = new HashMap<>();
    private long slots;

    /** What the peer says of the labs that it does not ask, and whether it is about to ask more. */
    private String otherLabs = "";

    private boolean searching;

    LabSupplies(LabId home) {
        this.home = home;
    }

    void put(Message.Supply supply) {
        if (supply.slots() > 0) {
            hadWorkers.add(supply.lab());
        }
        names.put(supply.lab(), supply.labName());
        Message.Supply old = labs.put(supply.lab(), supply);
        slots += supply.slots() - (old == null ? 0 : old.slots());
    }

    void put(Message.OtherLabs others) {
        otherLabs = others.note().isEmpty() ? "" : "; " + others.note();
        searching = others.searching();
        for (LabId lab : others.withdrawn()) {
            Message.Supply old = labs.remove(lab);
            slots -= old == null ? 0 : old.slots();
            hadWorkers.remove(lab);
        }
    }

    void clear() {
        otherLabs = "";
        searching = false;
        labs.clear();
        slots = 0;
    }

    long slots(Set<LabId> without) {
        return slots
                - without.stream()
                        .map(labs::get)
                        .filter(Objects::nonNull)
                        .mapToLong(Message.Supply::slots)
                        .sum();
    }

    /** Every lab that has had a worker in this run. One that has none now has probably only restarted. */
    Set<LabId> labsWithWorkers(Set<LabId> without) {
        return hadWorkers.stream().filter(lab -> !without.contains(lab)).collect(Collectors.toSet());
    }

    /** The longest that a task may run in any lab but these, or zero if none has a matching worker. */
    long maxTaskMillis(Set<LabId> without) {
        return labs.values().stream()
                .filter(lab -> !without.contains(lab.lab()))
                .mapToLong(Message.Supply::maxTaskMillis)
                .max()
                .orElse(0);
    }

    String name(LabId lab) {
        return names.getOrDefault(lab, lab.hex().substring(0, 8));
    }

    /** Whether one of these labs has an available worker that the list does not bar. */
    boolean hasWorkerBeyond(AvoidList barred, Predicate<LabId> among) {
        return labs.values().stream()
                .filter(lab -> among.test(lab.lab()))
                .anyMatch(lab ->
                        lab.workers().stream().anyMatch(worker -> !barred.bars(new WorkerId(lab.lab(), worker))));
    }

    Set<LabId> otherLabs() {
        return labs.keySet().stream().filter(lab -> !lab.equals(home)).collect(Collectors.toSet());
    }

    /** Whether all workers are known by name. A large lab names only some. */
    boolean namesAllWorkers() {
        return !searching
                && labs.values().stream().allMatch(lab -> lab.workers().size() < Message.Supply.MAX_WORKERS);
    }

    /** Whether a worker that the list does not bar is drained, paused or in use by its owner. */
    boolean hasHeldUpWorkerBeyond(AvoidList barred) {
        return labs.values().stream()
                .anyMatch(lab ->
                        lab.heldUp().stream().anyMatch(worker -> !barred.bars(new WorkerId(lab.lab(), worker))));
    }

    /** Whether there are workers, but none that could run the tasks unless it changes. */
    boolean fitsNowhere() {
        List<ExclusionReason> excluded = excluded(Set.of());
        return slots == 0
                && !searching
                && !excluded.isEmpty()
                && excluded.stream().noneMatch(each -> each.cause().passes());
    }

    /** Says why a job that has waiting tasks, and holds this many slots, gets no more. */
    String whyNoMore(TaskGroupConfig config, Set<LabId> caught, int held) {
        return whyNoMoreInThese(config, caught, held) + (searching ? "; more labs are being asked" : otherLabs);
    }

    private String whyNoMoreInThese(TaskGroupConfig config, Set<LabId> caught, int held) {
        if (!labs.containsKey(home)) {
            return "asking the peer for slots";
        }
        List<ExclusionReason> excluded = excluded(caught);
        long usable = slots(caught);
        if (usable == 0) {
            return excluded.isEmpty()
                    ? whyNoWorkers(config, caught)
                    : WaitReasons.quota(excluded)
                            .orElseGet(() -> WaitReasons.of(config.needs(), excluded)
                                    + (config.homeSoftware().whyHomeOnly().isEmpty()
                                            ? ""
                                            : "; the job " + whyHomeOnly(config))
                                    + lackOfConsent(true));
        }
        // A slot that the job lacks may also be on its way to it, or be in use by its own larger tasks.
        long contested = labs.values().stream()
                .filter(lab -> !caught.contains(lab.lab())
                        && lab.excluded().stream().anyMatch(each -> each.cause() == ExclusionReason.Cause.OTHER_JOBS))
                .mapToLong(Message.Supply::slots)
                .sum();
        long others = Math.min(usable - held, contested);
        if (held == 0 && others == 0) {
            return WaitReasons.quota(excluded).orElse("asking the peer for slots");
        }
        return WaitReasons.quota(excluded)
                .orElseGet(() ->
                        (usable == 1 ? "the only matching slot is busy" : "all " + usable + " matching slots are busy")
                                + (others <= 0
                                        ? ""
                                        : others == usable ? " with other jobs" : ", " + others + " with other jobs")
                                + WaitReasons.heldUpSlots(excluded)
                                + lackOfConsent(false));
    }

    /** Whether there are workers, the requirement that has this reason has ruled out every one all along, and no pilot may come. */
    boolean areAllRuledOutBy(String because) {
        List<ExclusionReason> excluded =
                labs.values().stream().flatMap(lab -> lab.excluded().stream()).toList();
        return hadWorkers.isEmpty()
                && !searching
                && labs.containsKey(home)
                && !excluded.isEmpty()
                && excluded.stream().allMatch(each -> each.detail().equals(because));
    }

    /** Whether every lab that the job may go to has said what workers it has. */
    boolean haveAllAnswered() {
        return labs.values().stream()
                .map(Message.Supply::obstacle)
                .allMatch(obstacle -> obstacle.isEmpty()
                        || obstacle.equals(Message.Supply.KEPT_HOME)
                        || obstacle.startsWith(Message.Supply.NOT_ACCEPTED));
    }

    private static String whyHomeOnly(TaskGroupConfig config) {
        return config.homeSoftware().whyHomeOnly().isEmpty()
                ? "is --home-only"
                : config.homeSoftware().whyHomeOnly();
    }

    private List<ExclusionReason> excluded(Set<LabId> caught) {
        return labs.values().stream()
                .filter(lab -> !lab.excluded().isEmpty() && !caught.contains(lab.lab()))
                .flatMap(lab -> lab.excluded().stream())
                .filter(each -> each.cause() != ExclusionReason.Cause.PILOTS_TO_COME)
                .toList();
    }

    /** Mentions the labs that only an operator keeps the job from. Those that this lab has not accepted matter only to a job that is stuck. */
    private String lackOfConsent(boolean stuck) {
        if (isKeptHome()) {
            return "; the operator keeps the job at home";
        }
        List<String> barred = labs.values().stream()
                .filter(lab -> lab.obstacle().equals(Message.Supply.NOT_LENDING)
                        || (stuck && lab.obstacle().startsWith(Message.Supply.NOT_ACCEPTED)))
                .sorted(NEAREST_FIRST)
                .map(lab -> "; lab " + lab.labName() + " " + lab.obstacle())
                .toList();
        return String.join("", barred.subList(0, Math.min(LABS_NAMED, barred.size())))
                + (barred.size() > LABS_NAMED
                        ? "; acceptance is lacking for " + Texts.count(barred.size() - LABS_NAMED, "more lab")
                        : "");
    }

    private boolean isKeptHome() {
        return labs.values().stream().anyMatch(lab -> lab.obstacle().equals(Message.Supply.KEPT_HOME));
    }

    private String whyNoWorkers(TaskGroupConfig config, Set<LabId> caught) {
        if (isKeptHome()) {
            return "no worker is available in lab " + name(home) + ", and the operator keeps the job at home";
        }
        List<String> others = labs.values().stream()
                .filter(lab -> !lab.lab().equals(home))
                .sorted(NEAREST_FIRST)
                .map(lab -> "; lab " + lab.labName() + " "
                        + (caught.contains(lab.lab())
                                ? "returned a wrong result"
                                : lab.obstacle().isEmpty() ? "has no worker to lend" : lab.obstacle()))
                .toList();
        return "no worker is available in lab " + name(home)
                + (!config.needs().shape().uses().isEmpty()
                        ? ", which alone can count what the job uses"
                        : config.homeOnly() ? ", and the job " + whyHomeOnly(config) : "")
                + String.join("", others.subList(0, Math.min(LABS_NAMED, others.size())))
                + (others.size() > LABS_NAMED ? "; nor in " + Texts.count(others.size() - LABS_NAMED, "more lab") : "");
    }
}

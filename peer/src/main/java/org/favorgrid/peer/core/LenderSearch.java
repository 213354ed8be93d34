package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabLoad;
import org.favorgrid.protocol.Message;

/**
 * Chooses the other labs that this lab's jobs are told to, which are its lenders. While it may use only a few labs,
 * those are all of them. Otherwise it asks the labs that have reported room and whose workers may fit, a few at a time,
 * and queues at some busy ones, above all those that owe it. It drops the lenders that give nothing.
 *
 * <p>Each new lender costs a link and a few messages for each job, so they are added from an allowance. A new job
 * renews that, a lender that proves useful gives its part back, and otherwise it grows slowly.
 */
final class LenderSearch {
    /** Up to this many labs are all lenders, without a search. */
    static final int FEW = 16;

    static final int MAX_LENDERS = 128;

    /** At how many labs that give nothing a job stays in the queue: those that owe this lab, and others. */
    private static final int QUEUED_AT_DEBTORS = 24;

    private static final int QUEUED_AT_OTHERS = 8;

    /** How many lenders one scan adds: the first number, and one more for each so many slots wanted, up to the last. */
    private static final int LEAST_AT_ONCE = 4;

    private static final int SLOTS_PER_LENDER = 8;
    private static final int MOST_AT_ONCE = 16;

    private static final int ALLOWANCE = 32;
    private static final long ALLOWANCE_MILLIS = 5_000;

    /** The pause after a scan that added lenders, and after one that did not. */
    private static final long SCAN_MILLIS = 400;

    private static final long FRUITLESS_SCAN_MILLIS = 3_000;

    /** Bounds on the work of one review, for a lab whose jobs have very many different needs. */
    private static final int SCANS_AT_ONCE = 8;

    private static final int QUERIES_WEIGHED = 64;

    /** How long a lender may give nothing, or not answer, before it can be dropped. */
    private static final long PATIENCE_MILLIS = 10_000;

    private static final long PRUNE_MILLIS = 1_000;

    /** How long a lab that was dropped is left alone. */
    private static final long REST_MILLIS = 30_000;

    /** What may be hoped for from a lab, best first. */
    private enum Prospect {
        IDLE,
        /** It owes this lab, and has lent slots to labs that it does not owe. */
        WILL_YIELD,
        OWES,
        SHARES,
        BUSY,
        /** It is not heard, or did not lend to this lab when they last had a link. */
        DOUBTFUL;

        boolean isImmediate() {
            return compareTo(WILL_YIELD) <= 0;
        }
    }

    private final LabId self;
    private final NeighbourLabs labs;
    private final JobMatchmaker matchmaker;

    /** When each lender was added, or last had work of this lab's. */
    private final Map<NeighbourLab, Long> lenders = new LinkedHashMap<>();

    /** The lenders that have been paid for from the allowance, and have yet to prove useful. */
    private final Set<NeighbourLab> onTrial = new HashSet<>();

    private final Map<NeighbourLab, Long> restsUntil = new HashMap<>();
    private final Map<WorkerMatcher, LenderQuery> queries = new LinkedHashMap<>();
    private final Set<NeighbourLab> changed = new LinkedHashSet<>();

    /** When the allowance will be whole again. */
    private long restedAt = Long.MIN_VALUE / 2;

    private long nextPrune = Long.MIN_VALUE;
    private long nextWake = Long.MAX_VALUE;

    LenderSearch(LabId self, NeighbourLabs labs, JobMatchmaker matchmaker) {
        this.self = self;
        this.labs = labs;
        this.matchmaker = matchmaker;
    }

    Set<NeighbourLab> lenders() {
        return lenders.keySet();
    }

    /** Whether there are too many labs to ask them all. */
    boolean isNeeded() {
        return labs.accepted().size() > FEW;
    }

    /** Makes the lab a lender. */
    void use(NeighbourLab lab, long now) {
        if (lenders.putIfAbsent(lab, now) == null) {
            matchmaker.loans().forEach(loan -> loan.review(lab));
        }
    }

    void jobArrived(ActiveJob job, long now) {
        restedAt = Math.min(restedAt, now);
        Optional.ofNullable(queries.get(job.matcher)).ifPresent(query -> query.nextScan = Long.MIN_VALUE);
    }

    /** A lab's link, grants or load have changed. */
    void labChanged(NeighbourLab lab) {
        if (isAlwaysAsked(lab)) {
            lenders.putIfAbsent(lab, Long.MIN_VALUE / 2);
        } else if (!queries.isEmpty()) {
            changed.add(lab);
        }
    }

    void lenderAnswered(ActiveJob job, NeighbourLab lab, Message message, long now) {
        LenderQuery query = queries.get(job.matcher);
        boolean ruledOut =
                query != null && message instanceof Message.Supply supply && query.answered(lab, supply, now);
        if (message instanceof Message.Granted) {
            lenders.replace(lab, now);
        }
        if ((ruledOut || message instanceof Message.Granted) && onTrial.remove(lab)) {
            restedAt -= ALLOWANCE_MILLIS;
        }
        if (ruledOut) {
            requireNonNull(query).nextScan = Math.min(query.nextScan, now + SCAN_MILLIS);
        }
    }

    void forget(NeighbourLab lab) {
        if (lenders.containsKey(lab)) {
            drop(lab);
        }
        restsUntil.remove(lab);
        changed.remove(lab);
        queries.values().forEach(query -> query.forget(lab));
    }

    /** When {@link #review} has something to do by itself. */
    long nextWake() {
        return nextWake;
    }

    /** Adds and drops lenders, and returns those to have links to. */
    List<NeighbourLab> review(long now) {
        nextWake = Long.MAX_VALUE;
        if (!isNeeded()) {
            (labs.all().size() <= FEW ? labs.all() : labs.accepted()).forEach(lab -> use(lab, now));
        }
        boolean hasJobs = matchmaker.borrowers().findAny().isPresent();
        if (labs.all().size() > FEW) {
            updateQueries();
            if (now >= nextPrune || !hasJobs) {
                prune(hasJobs, now);
            }
            changed.forEach(lab -> takeIfItHasRoom(lab, now));
            scanThoseDue(now);
            nextWake = Math.min(nextWake, hasJobs && isNeeded() ? now + PATIENCE_MILLIS : Long.MAX_VALUE);
            matchmaker.borrowers().forEach(job -> {
                LenderQuery query = requireNonNull(queries.get(job.matcher));
                matchmaker.borrowingOf(job).tellOfOtherLabs(query.note, query.searching && isNeeded(), now);
            });
        }
        changed.clear();
        return lenders.keySet().stream()
                .filter(lab -> hasJobs && (lab.mayLend() || onTrial.contains(lab)))
                .toList();
    }

    private boolean isAlwaysAsked(NeighbourLab lab) {
        return labs.all().size() <= FEW || (lab.sendsTo() && !isNeeded());
    }

    private void updateQueries() {
        Map<WorkerMatcher, Long> unmet = new LinkedHashMap<>();
        matchmaker.borrowers().forEach(job -> unmet.merge(job.matcher, (long) job.unmet(), Long::sum));
        queries.keySet().retainAll(unmet.keySet());
        unmet.forEach(
                (matcher, slots) -> queries.computeIfAbsent(matcher, key -> new LenderQuery(key.needs)).unmet = slots);
    }

    /** A lab that owes this one, or has a link already, is asked as soon as it reports room. It may overdraw the allowance. */
    private void takeIfItHasRoom(NeighbourLab lab, long now) {
        if ((lab.owes() > 0 || lab.link() != null)
                && prospect(lab).isImmediate()
                && isCandidate(lab, now)
                && allowance(now) > -ALLOWANCE
                && lenders.size() < MAX_LENDERS
                && queries.values().stream()
                        .filter(query -> query.unmet > 0)
                        .limit(QUERIES_WEIGHED)
                        .anyMatch(query -> query.mayFit(lab, now))) {
            tryOut(lab, now);
        }
    }

    private void scanThoseDue(long now) {
        List<LenderQuery> waiting = queries.values().stream()
                .filter(query -> query.unmet > 0)
                .sorted(Comparator.comparingLong(query -> query.nextScan))
                .toList();
        waiting.stream()
                .limit(SCANS_AT_ONCE)
                .filter(query -> now >= query.nextScan)
                .forEach(query -> scan(query, now));
        waiting.forEach(query -> nextWake = Math.min(nextWake, query.nextScan));
    }

    /** Looks through the whole directory for one set of needs, and adds the best labs. */
    private void scan(LenderQuery query, long now) {
        List<NeighbourLab> candidates = new ArrayList<>();
        int unfit = 0;
        for (NeighbourLab lab : labs.accepted()) {
            if (!lenders.containsKey(lab)) {
                boolean fits = query.mayFit(lab, now);
                unfit += fits ? 0 : 1;
                if (fits && isCandidate(lab, now)) {
                    candidates.add(lab);
                }
            }
        }
        List<NeighbourLab> fitting = lenders.keySet().stream()
                .filter(lab -> query.mayFit(lab, now))
                .collect(Collectors.toCollection(ArrayList::new));
        long most = Math.min(MOST_AT_ONCE, LEAST_AT_ONCE + query.unmet / SLOTS_PER_LENDER);
        most = Math.max(0, Math.min(most, Math.min(allowance(now), MAX_LENDERS - lenders.size())));
        int added = 0;
        for (NeighbourLab lab : best(candidates, most)) {
            if (prospect(lab).isImmediate() || hasPlace(fitting, lab.owes() > 0)) {
                tryOut(lab, now);
                fitting.add(lab);
                added++;
            }
        }
        query.nextScan = now + (added > 0 ? SCAN_MILLIS : FRUITLESS_SCAN_MILLIS);
        query.searching = added > 0 || (!candidates.isEmpty() && fitting.size() < QUEUED_AT_OTHERS);
        query.note = note(unfit);
    }

    /** Debtors take no place from the others. A lab that asked only its debtors would never start to trade with more. */
    private static boolean hasPlace(List<NeighbourLab> asked, boolean owes) {
        return asked.stream().filter(lab -> (lab.owes() > 0) == owes).count()
                < (owes ? QUEUED_AT_DEBTORS : QUEUED_AT_OTHERS);
    }

    private String note(int unfit) {
        int asked =
                (int) lenders.keySet().stream().filter(NeighbourLab::sendsTo).count();
        int unaccepted = labs.all().size() - labs.accepted().size();
        int rest = labs.accepted().size() - asked - unfit;
        return Stream.of(
                        unfit == 0 ? "" : "no worker fits in " + Texts.count(unfit, "more lab"),
                        rest == 0 ? "" : Texts.count(rest, "more lab") + " will be asked on reporting room",
                        unaccepted == 0 ? "" : "jobs may not go to " + Texts.count(unaccepted, "more lab"))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("; "));
    }

    /** Drops the lenders that cannot be used, and those that give nothing and are not worth a place in their queue. */
    private void prune(boolean hasJobs, long now) {
        nextPrune = now + PRUNE_MILLIS;
        Set<LabId> atWork = new HashSet<>();
        matchmaker.loans().forEach(loan -> atWork.addAll(loan.labsAtWork()));
        restsUntil.values().removeIf(until -> now >= until);
        List<NeighbourLab> spare = new ArrayList<>();
        for (NeighbourLab lab : List.copyOf(lenders.keySet())) {
            boolean overdue = now - requireNonNull(lenders.get(lab)) >= PATIENCE_MILLIS;
            if (isAlwaysAsked(lab) || (lab.obstacle().isEmpty() && atWork.contains(lab.id))) {
                lenders.put(lab, now);
            } else if (!hasJobs) {
                drop(lab);
            } else if (!lab.sendsTo()
                    || (lab.hasAnswered()
                            ? lab.refusesToLend()
                            : overdue || !lab.problem().isEmpty())) {
                drop(lab);
                restsUntil.put(lab, now + REST_MILLIS);
            } else if (!atWork.contains(lab.id) && (overdue || fitsNoJob(lab, now))) {
                spare.add(lab);
            }
        }
        if (spare.size() > QUEUED_AT_OTHERS) {
            Set<NeighbourLab> kept = worthQueueingAt(best(spare, spare.size()), now);
            spare.stream().filter(lab -> !kept.contains(lab)).forEach(lab -> {
                drop(lab);
                restsUntil.put(lab, now + REST_MILLIS);
            });
        }
    }

    /** A few are kept even if they fit no job, since their answers tell a broker why that is. */
    private Set<NeighbourLab> worthQueueingAt(List<NeighbourLab> bestFirst, long now) {
        Set<NeighbourLab> kept = new HashSet<>();
        queries.values().stream()
                .sorted(Comparator.comparing(query -> query.unmet == 0))
                .limit(QUERIES_WEIGHED)
                .forEach(query -> {
                    Map<Boolean, List<NeighbourLab>> owing = bestFirst.stream()
                            .filter(lab -> query.mayFit(lab, now))
                            .collect(Collectors.partitioningBy(lab -> lab.owes() > 0));
                    owing.forEach((owes, those) -> those.stream()
                            .limit(owes ? QUEUED_AT_DEBTORS : QUEUED_AT_OTHERS)
                            .forEach(kept::add));
                });
        bestFirst.stream().takeWhile(lab -> kept.size() < QUEUED_AT_OTHERS).forEach(kept::add);
        return kept;
    }

    private boolean fitsNoJob(NeighbourLab lab, long now) {
        return lab.hasAnswered()
                && queries.size() <= QUERIES_WEIGHED
                && queries.values().stream().noneMatch(query -> query.mayFit(lab, now));
    }

    private boolean isCandidate(NeighbourLab lab, long now) {
        LabLoad load = lab.load();
        return lab.sendsTo()
                && !lenders.containsKey(lab)
                && (load == null || load.slotsOffered() > 0)
                && !(lab.hasAnswered() && lab.refusesToLend())
                && now >= restsUntil.getOrDefault(lab, now);
    }

    private void tryOut(NeighbourLab lab, long now) {
        restedAt = Math.max(restedAt, now) + ALLOWANCE_MILLIS;
        onTrial.add(lab);
        // Its last failure may be long past.
        lab.dialFailed("");
        use(lab, now);
    }

    private void drop(NeighbourLab lab) {
        lenders.remove(lab);
        onTrial.remove(lab);
        matchmaker.loans().forEach(loan -> loan.withdraw(lab));
    }

    private long allowance(long now) {
        return ALLOWANCE + Math.floorDiv(Math.min(0, now - restedAt), ALLOWANCE_MILLIS);
    }

    /** Among labs that are alike, each lab has an order of its own, so that they do not all ask the same ones. */
    private List<NeighbourLab> best(List<NeighbourLab> among, long most) {
        Comparator<NeighbourLab> order = Comparator.comparing(LenderSearch::prospect)
                .thenComparingDouble(lab -> -lab.owes())
                .thenComparing(lab -> lab.theirGrants().isEmpty())
                .thenComparing(lab -> lab.link() == null)
                .thenComparingInt(lab -> (lab.id.hashCode() ^ self.hashCode()) * 0x9e3779b9);
        var worstFirst = new PriorityQueue<>(order.reversed());
        for (NeighbourLab lab : among) {
            if (worstFirst.size() < most) {
                worstFirst.add(lab);
            } else if (most > 0 && order.compare(lab, worstFirst.element()) < 0) {
                worstFirst.remove();
                worstFirst.add(lab);
            }
        }
        return worstFirst.stream().sorted(order).toList();
    }

    private static Prospect prospect(NeighbourLab lab) {
        LabLoad load = lab.load();
        if (load == null || lab.refusesToLend()) {
            return Prospect.DOUBTFUL;
        }
        if (load.slotsIdle() > 0) {
            return Prospect.IDLE;
        }
        if (lab.owes() > 0) {
            return load.slotsYielding() > 0 ? Prospect.WILL_YIELD : Prospect.OWES;
        }
        return load.slotsYielding() > 0 ? Prospect.SHARES : Prospect.BUSY;
    }
}

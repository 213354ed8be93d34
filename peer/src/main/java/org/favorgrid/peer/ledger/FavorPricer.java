package org.favorgrid.peer.ledger;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.apache.commons.math3.stat.descriptive.rank.Median;
import org.favorgrid.base.LruMap;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.WorkerId;

/**
 * Works out what other labs have earned by running one of this lab's jobs, using only this lab's clock. A result earns
 * the time for which it was seen to hold its slot, divided by how much slower its lab is than the others that ran the
 * job.
 */
public final class FavorPricer {
    /** A lab's pace is the geometric mean of this many results: one long task barely moves it, and many do. */
    private static final int PACE_WINDOW = 31;

    /** Bounds what a lender's made-up results can hold here until the broker turns them down. */
    private static final int MAX_UNSETTLED = 100_000;

    private record SlotKey(WorkerId site, int slot) {}

    private record Sent(SlotKey slot, long at) {}

    private record Timing(long millis, boolean seen) {}

    private record Winner(int task, long millis) {}

    private record Key(WorkerId site, AttemptId attempt) {}

    private final JobId job;
    private final int cpus;

    private final Map<Key, Sent> sent = new HashMap<>();

    /** The attempts that were out when the job's broker left. Their slots were not seen from then on. */
    private final Map<Key, Sent> unwatched = new HashMap<>();

    private final Map<SlotKey, Long> freedAt = new HashMap<>();
    private final Map<LabId, DescriptiveStatistics> paces = new LinkedHashMap<>();
    private final Map<Key, Timing> unsettled = new HashMap<>();
    private final Map<LabId, List<Favor>> undelivered = new HashMap<>();
    /** Attempts that their worker said it had dropped. A result for one would have a time that nobody here saw. */
    private final Set<Key> renounced = Collections.newSetFromMap(new LruMap<>(MAX_UNSETTLED));

    private final Set<LabId> disowned = new HashSet<>();

    /** A broker cancels the losers straight after it accepts the winner. */
    private Winner lastWinner = new Winner(0, 0);

    private OptionalLong unseenSince = OptionalLong.empty();
    private OptionalLong endedAt = OptionalLong.empty();
    private long longestAccepted;

    public FavorPricer(JobId job, int cpus) {
        this.cpus = cpus;
        this.job = job;
    }

    /** The job's broker has connected. The age is that of its first demand: zero unless attempts left before this peer could see them. */
    public void arrived(long ageMillis, long now) {
        unseenSince = ageMillis == 0 ? OptionalLong.empty() : OptionalLong.of(now - ageMillis);
        if (endedAt.isPresent()) {
            endedAt = OptionalLong.empty();
            unwatched.clear();
            unsettled.clear();
        }
    }

    /** The job has ended, or else its broker is away. Returns whether any of its attempts may yet earn something. */
    public boolean left(boolean ended, long now) {
        endedAt = ended ? OptionalLong.of(now) : OptionalLong.empty();
        unwatched.putAll(sent);
        sent.clear();
        return !unwatched.isEmpty() || !unsettled.isEmpty();
    }

    /**
     * A lender says that an attempt had run for so long when its job was cancelled. It earns that, up to the time that it can have held its
     * slot. A lab that has delivered nothing earns no more for it than the longest result of the others did, or it could sit on tasks for pay.
     */
    public Optional<Favor> stopped(WorkerId site, AttemptId attempt, long claimedMillis) {
        if (endedAt.isEmpty() || disowned.contains(site.lab())) {
            return Optional.empty();
        }
        var key = new Key(site, attempt);
        Timing finished = unsettled.remove(key);
        Sent out = unwatched.remove(key);
        long millis = finished == null ? 0 : Math.min(claimedMillis, finished.millis());
        if (out != null) {
            long start = Math.max(out.at(), freedAt.getOrDefault(out.slot(), out.at()));
            millis = Math.min(claimedMillis, endedAt.getAsLong() - start);
            freedAt.put(out.slot(), start + millis);
        }
        double earned = paces.containsKey(site.lab())
                ? millis * discount(site.lab())
                : paces.isEmpty() ? millis : Math.min(millis, longestAccepted);
        return earned > 0 ? Optional.of(favor(site.lab(), attempt, earned)) : Optional.empty();
    }

    /** The labs that have attempts whose results the broker has not settled yet. */
    public Set<LabId> labsWithAttempts() {
        Set<LabId> labs = new HashSet<>();
        sent.keySet().forEach(key -> labs.add(key.site().lab()));
        unsettled.keySet().forEach(key -> labs.add(key.site().lab()));
        return labs;
    }

    public void dispatched(Lease lease, AttemptId attempt, long now) {
        sent.put(new Key(lease.site(), attempt), new Sent(new SlotKey(lease.site(), lease.slot()), now));
    }

    public void dropped(WorkerId site, AttemptId attempt) {
        sent.remove(new Key(site, attempt));
        unwatched.remove(new Key(site, attempt));
        renounced.add(new Key(site, attempt));
    }

    public void finished(WorkerId site, AttemptResult result, long now) {
        var key = new Key(site, result.attempt());
        Sent out = sent.remove(key);
        unwatched.remove(key);
        long millis = out == null ? Math.min(result.millis(), now - unseenSince.orElse(now)) : timeInSlot(out, now);
        // A failure earns only if the broker finds the attempt void, and its time says nothing of its lab's pace.
        boolean failed = result.outcome() == AttemptOutcome.FAILED;
        if ((failed || result.outcome() == AttemptOutcome.SUCCEEDED || result.outcome() == AttemptOutcome.CHECKPOINTED)
                && !renounced.contains(key)
                && !unsettled.containsKey(key)
                && unsettled.size() < MAX_UNSETTLED) {
            unsettled.put(key, new Timing(millis, out != null && !failed));
        }
    }

    /** Only a result that the broker accepted, or found void, earns anything. With it come its lab's cancelled replicas so far. */
    public List<Favor> settled(WorkerId site, AttemptId attempt, boolean accepted) {
        Timing timing = unsettled.remove(new Key(site, attempt));
        if (timing == null || !accepted || disowned.contains(site.lab())) {
            return List.of();
        }
        long millis = timing.millis();
        DescriptiveStatistics pace = paces.computeIfAbsent(site.lab(), lab -> new DescriptiveStatistics(PACE_WINDOW));
        if (timing.seen()) {
            pace.addValue(Math.log1p((double) millis));
        }
        lastWinner = new Winner(attempt.task(), millis);
        longestAccepted = Math.max(longestAccepted, millis);
        if (site.lab().equals(job.lab())) {
            return List.of();
        }
        List<Favor> earned = new ArrayList<>(Objects.requireNonNullElse(undelivered.remove(site.lab()), List.of()));
        earned.add(favor(site.lab(), attempt, millis * discount(site.lab())));
        return earned;
    }

    /** An attempt that lost its race earns up to the winner's time, once its lab has shown that it delivers. */
    public List<Favor> cancelled(WorkerId site, AttemptId attempt, long now) {
        Sent out = sent.remove(new Key(site, attempt));
        if (out == null
                || site.lab().equals(job.lab())
                || lastWinner.task() != attempt.task()
                || disowned.contains(site.lab())) {
            return List.of();
        }
        Favor favor = favor(site.lab(), attempt, (double) Math.min(lastWinner.millis(), timeInSlot(out, now)));
        if (paces.containsKey(site.lab())) {
            return List.of(favor);
        }
        undelivered.computeIfAbsent(site.lab(), lab -> new ArrayList<>()).add(favor);
        return List.of();
    }

    /** The lab earns nothing more from this job. */
    public void disown(LabId lab) {
        disowned.add(lab);
    }

    /** What the keys of all favors for a job start with. */
    public static String keyPrefix(JobId job) {
        return job.token() + "/";
    }

    private Favor favor(LabId lab, AttemptId attempt, double millis) {
        return new Favor(lab, Favor.Direction.RECEIVED, keyPrefix(job) + attempt.serial(), cpus * millis / 1000);
    }

    /** Time in the slot's queue belongs to the attempt that was running then. */
    private long timeInSlot(Sent out, long now) {
        Long previous = freedAt.put(out.slot(), now);
        return now - Math.max(out.at(), previous == null ? out.at() : previous);
    }

    private double discount(LabId lender) {
        DescriptiveStatistics own = requireNonNull(paces.get(lender));
        double[] others = paces.entrySet().stream()
                .filter(pace -> !pace.getKey().equals(lender) && pace.getValue().getN() > 0)
                .mapToDouble(pace -> pace.getValue().getMean())
                .toArray();
        // The median of the others, so that one of them cannot cheapen the rest.
        return others.length == 0 || own.getN() == 0
                ? 1
                : Math.min(1, Math.exp(new Median().evaluate(others) - own.getMean()));
    }
}

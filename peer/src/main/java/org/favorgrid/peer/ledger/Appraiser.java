package org.favorgrid.peer.ledger;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.apache.commons.math3.stat.descriptive.rank.Median;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Outcome;
import org.favorgrid.protocol.Result;
import org.favorgrid.protocol.Site;

/**
 * Prices the results of one of this lab's jobs, by this lab's clock alone. A result earns the time that it was seen
 * to hold its slot, less the factor by which its lab is slower than the others that ran the job.
 */
public final class Appraiser {
    /** A lab's pace is the median of this many results, so that one long task does not make it look slow. */
    private static final int PACE_WINDOW = 31;

    /** Bounds what a lender's made-up results can hold here until the broker turns them down. */
    private static final int MOST_UNSETTLED = 100_000;

    private record Place(Site site, int slot) {}

    private record Sent(Place place, long at) {}

    private record Key(Site site, AttemptId attempt) {}

    private static final class Pace {
        final DescriptiveStatistics millis = new DescriptiveStatistics(PACE_WINDOW);
        double median = Double.NaN;

        void add(long value) {
            millis.addValue((double) value);
            median = Double.NaN;
        }

        double median() {
            if (Double.isNaN(median)) {
                median = new Median().evaluate(millis.getValues());
            }
            return median;
        }
    }

    private final JobId job;
    private final OptionalLong unseenSince;
    private final Map<Key, Sent> sent = new HashMap<>();
    private final Map<Place, Long> freedAt = new HashMap<>();
    private final Map<LabId, Pace> paces = new LinkedHashMap<>();
    private final Map<Key, Long> unsettled = new HashMap<>();

    /** The age is that of the job's first demand here: zero unless attempts left before this peer could see them. */
    public Appraiser(JobId job, long ageMillis, long now) {
        this.job = job;
        this.unseenSince = ageMillis == 0 ? OptionalLong.empty() : OptionalLong.of(now - ageMillis);
    }

    public void dispatched(Lease lease, AttemptId attempt, long now) {
        sent.put(new Key(lease.site(), attempt), new Sent(new Place(lease.site(), lease.slot()), now));
    }

    public void dropped(Site site, AttemptId attempt) {
        sent.remove(new Key(site, attempt));
    }

    public void finished(Site site, Result result, long now) {
        var key = new Key(site, result.attempt());
        Sent out = sent.remove(key);
        long millis;
        if (out == null) {
            millis = Math.min(result.millis(), now - unseenSince.orElse(now));
        } else {
            // Time in the slot's queue belongs to the attempt that was running then.
            Long previous = freedAt.put(out.place(), now);
            millis = now - Math.max(out.at(), previous == null ? out.at() : previous);
        }
        if (result.outcome() == Outcome.SUCCEEDED && !unsettled.containsKey(key) && unsettled.size() < MOST_UNSETTLED) {
            unsettled.put(key, millis);
        }
    }

    /** Only a success that the broker accepted earns anything. */
    public Optional<Favor> settled(Site site, AttemptId attempt, boolean accepted) {
        Long millis = unsettled.remove(new Key(site, attempt));
        if (millis == null || !accepted) {
            return Optional.empty();
        }
        paces.computeIfAbsent(site.lab(), lab -> new Pace()).add(millis);
        return site.lab().equals(job.lab())
                ? Optional.empty()
                : Optional.of(new Favor(
                        site.lab(),
                        Favor.Direction.RECEIVED,
                        job.token() + "/" + attempt.serial(),
                        millis / 1000.0 * discount(site.lab())));
    }

    private double discount(LabId lender) {
        double[] others = paces.entrySet().stream()
                .filter(pace -> !pace.getKey().equals(lender))
                .mapToDouble(pace -> pace.getValue().median())
                .toArray();
        if (others.length == 0) {
            return 1;
        }
        // One millisecond is the clock's grain, and keeps the ratio finite.
        return Math.min(
                1,
                (new Median().evaluate(others) + 1)
                        / (requireNonNull(paces.get(lender)).median() + 1));
    }
}

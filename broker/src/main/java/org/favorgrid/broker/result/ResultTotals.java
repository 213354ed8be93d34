package org.favorgrid.broker.result;

import java.util.EnumMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.journal.JobStatus;

/** The running totals of a job's results and attempts, including those that have yet to be committed. */
public final class ResultTotals {
    private final Map<String, Long> resultsByLab = new TreeMap<>();
    private final Map<BrokerEffect.Waste, Long> wastedMillis = new EnumMap<>(BrokerEffect.Waste.class);
    private int succeeded;
    private int failed;
    private int held;
    private int failedInThisRun;
    private long attempts;
    private long attemptsLost;
    private long bytesNeeded;

    /** Returns totals that go on from an earlier run's. Tasks that are to run again must no longer count as failed. */
    public static ResultTotals after(JobStatus earlier) {
        var totals = new ResultTotals();
        totals.addKept(earlier.succeeded(), earlier.held());
        totals.setResultsByLab(earlier.resultsByLab());
        totals.failed = earlier.failed();
        totals.attempts = earlier.attempts();
        totals.attemptsLost = earlier.attemptsLost();
        return totals;
    }

    /** Counts results that an earlier run left. */
    public void addKept(int keptSucceeded, int keptHeld) {
        succeeded += keptSucceeded;
        held += keptHeld;
    }

    public void setResultsByLab(Map<String, Long> counts) {
        resultsByLab.putAll(counts);
    }

    public int succeededTasks() {
        return succeeded;
    }

    public int failedTasks() {
        return failed;
    }

    public int failedInThisRun() {
        return failedInThisRun;
    }

    public int heldTasks() {
        return held;
    }

    public long attempts() {
        return attempts;
    }

    public long attemptsLost() {
        return attemptsLost;
    }

    /** Returns the size of the inputs of all attempts of this run, whether or not they had to be sent. */
    public long bytesNeeded() {
        return bytesNeeded;
    }

    public SortedMap<String, Long> resultsByLab() {
        return new TreeMap<>(resultsByLab);
    }

    public JobStatus.Costs costs(long bytesSent) {
        return new JobStatus.Costs(
                bytesSent,
                Math.max(0, bytesNeeded - bytesSent),
                wastedMillis.getOrDefault(BrokerEffect.Waste.OUTRUN, 0L),
                wastedMillis.getOrDefault(BrokerEffect.Waste.PREEMPTED, 0L),
                wastedMillis.getOrDefault(BrokerEffect.Waste.CHECK, 0L));
    }

    void started(boolean isNew, long inputBytes) {
        attempts += isNew ? 1 : 0;
        bytesNeeded += inputBytes;
    }

    void wasted(BrokerEffect.Waste waste, long millis) {
        attemptsLost += waste == BrokerEffect.Waste.LOST ? 1 : 0;
        wastedMillis.merge(waste, millis, Long::sum);
    }

    void succeeded(String lab) {
        succeeded++;
        resultsByLab.merge(lab, 1L, Long::sum);
    }

    void taskFailed() {
        failed++;
        failedInThisRun++;
    }

    /** Counts a task that had succeeded in the given lab as failed after all. */
    void revoked(String lab) {
        succeeded--;
        taskFailed();
        resultsByLab.merge(lab, -1L, Long::sum);
    }

    void addHeld(int tasks) {
        held += tasks;
    }
}

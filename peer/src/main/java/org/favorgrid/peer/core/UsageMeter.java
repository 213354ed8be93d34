package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.favorgrid.base.LruMap;
import org.favorgrid.peer.ledger.UsageAccount;
import org.favorgrid.peer.ledger.UsageAmount;
import org.favorgrid.peer.ledger.UsageEntry;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.BrokerInstruction.Forget.Verdict;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.jspecify.annotations.Nullable;

/**
 * Decides what goes into the lab's accounts. It times each attempt on this lab's workers, and each of this lab's attempts
 * in other labs, from the report of its start to that of its end. It uses only the peer's clock and never a duration that
 * someone states, and a slot holds one attempt at a time. So no time is booked twice, and none that the peer did not see.
 *
 * <p>An attempt's time becomes waste when it fails, is dropped or goes out of sight, or when its broker has no use for its
 * result. That is taken back if it returns.
 *
 * <p>The meter does nothing before the first {@link #collect}, so a peer that keeps no accounts does not pay for them.
 */
public final class UsageMeter {
    /** The most attempts that are timed in other labs at once, and the most that are remembered until their broker's verdict. */
    private static final int MAX_ATTEMPTS = 100_000;

    /** A smaller change between the two clocks is an error in reading them. */
    private static final long CLOCK_STEP_MILLIS = 1000;

    private record Key(JobId job, WorkerId site, AttemptId attempt) {}

    private final LabId self;

    /** By worker and slot. */
    private final Map<WorkerId, Map<Integer, MeteredAttempt>> running = new HashMap<>();

    /** The attempts that have no verdict yet, running or not. */
    private final Map<Key, MeteredAttempt> unsettled = new LruMap<>(MAX_ATTEMPTS);

    private final Map<WorkerId, String> pools = new HashMap<>();
    private final Map<String, String> groups = new HashMap<>();
    private List<UsageEntry> entries = new ArrayList<>();
    private int runningElsewhere;
    private boolean enabled;

    /** Turns the core's time into milliseconds since 1970. */
    private long clockOffset;

    UsageMeter(LabId self) {
        this.self = self;
    }

    /** Books the running attempts up to now, and hands over all entries since the last call. */
    public List<UsageEntry> collect(long epochMillis, long now) {
        bookAll(now);
        if (!enabled || Math.abs(epochMillis - now - clockOffset) > CLOCK_STEP_MILLIS) {
            clockOffset = epochMillis - now;
        }
        enabled = true;
        List<UsageEntry> collected = entries;
        entries = new ArrayList<>();
        return collected;
    }

    /**
     * Sets the groups of this lab's users, by their names, with an empty text for none. Time so far stays with the former
     * group. A user who is left out keeps theirs, since a removed user's attempts take a moment to stop.
     */
    public void setGroups(Map<String, String> changed, long now) {
        if (!groups.entrySet().containsAll(changed.entrySet())) {
            bookAll(now);
            groups.putAll(changed);
        }
    }

    /** One of this lab's workers is in this pool from now on. */
    void placed(WorkerId site, String pool, long now) {
        if (enabled) {
            running.getOrDefault(site, Map.of()).values().forEach(attempt -> book(attempt, now));
            pools.put(site, pool);
        }
    }

    /** A worker has connected with an attempt running. It names the attempt only once the job's broker is there. */
    void inherited(WorkerId site, Message.Hello.Occupied busy, long now) {
        if (enabled) {
            start(new MeteredAttempt(busy.job(), site, busy.shape(), this::enter), busy.slot(), now);
        }
    }

    /** Notes a report from a worker that works for the job. The shape is that of the job's tasks. */
    void reported(Message.FromWorker message, ResourceRequest shape, long now) {
        if (!enabled) {
            return;
        }
        if (message.report() instanceof WorkerReport.Started started) {
            started(new Key(message.job(), message.site(), started.attempt()), started.slot(), shape, now);
        } else if (message.report() instanceof WorkerReport.Finished finished) {
            finished(
                    new Key(message.job(), message.site(), finished.result().attempt()),
                    finished.result().outcome(),
                    shape,
                    now);
        } else if (message.report() instanceof WorkerReport.Suspended news) {
            MeteredAttempt attempt = unsettled.get(new Key(message.job(), message.site(), news.attempt()));
            if (attempt != null) {
                book(attempt, now);
                attempt.suspended = news.suspended();
            }
        } else if (message.report() instanceof WorkerReport.Dropped dropped) {
            lose(unsettled.remove(new Key(message.job(), message.site(), dropped.attempt())), now);
        }
    }

    /** Notes an order from a job's broker. */
    void ordered(Message.ToWorker message, long now) {
        if (!enabled) {
            return;
        }
        if (message.order() instanceof BrokerInstruction.Forget forget) {
            settle(new Key(message.job(), message.site(), forget.attempt()), forget.verdict(), now);
        } else if (message.order() instanceof BrokerInstruction.Withdraw withdraw && withdraw.kill()) {
            lose(unsettled.get(new Key(message.job(), message.site(), withdraw.attempt())), now);
        }
    }

    /** The worker says that nothing runs in the slot. */
    void vacated(WorkerId site, int slot, long now) {
        MeteredAttempt attempt = inSlot(site, slot);
        if (attempt != null) {
            end(attempt, now);
        }
    }

    void workerLost(WorkerId site, long now) {
        List.copyOf(running.getOrDefault(site, Map.of()).values()).forEach(attempt -> lose(attempt, now));
        pools.remove(site);
    }

    /** Another lab has lost one of its workers, and says so for each job. */
    void workerLost(WorkerId site, JobId job, long now) {
        loseAll(site::equals, job::equals, now);
    }

    /** Nothing more will be heard from that lab's workers, unless its link returns. */
    void lenderLost(LabId lender, long now) {
        loseAll(site -> site.lab().equals(lender), job -> true, now);
    }

    /** The job has ended, or its broker is away. Only this lab's workers go on reporting its attempts. */
    void jobLeft(JobId job, long now) {
        if (runningElsewhere > 0) {
            loseAll(site -> !site.lab().equals(self), job::equals, now);
        }
    }

    private void started(Key key, int slot, ResourceRequest shape, long now) {
        if (runningElsewhere >= MAX_ATTEMPTS && !key.site().lab().equals(self)) {
            return;
        }
        MeteredAttempt attempt = unsettled.get(key);
        if (attempt == null) {
            MeteredAttempt unnamed = inSlot(key.site(), slot);
            attempt = unnamed != null && unnamed.id == null && unnamed.job.equals(key.job())
                    ? unnamed
                    : new MeteredAttempt(key.job(), key.site(), shape, this::enter);
            attempt.id = key.attempt();
            unsettled.put(key, attempt);
        }
        start(attempt, slot, now);
    }

    private void finished(Key key, AttemptOutcome outcome, ResourceRequest shape, long now) {
        if (outcome != AttemptOutcome.SUCCEEDED && outcome != AttemptOutcome.CHECKPOINTED) {
            lose(unsettled.remove(key), now);
            return;
        }
        MeteredAttempt attempt =
                unsettled.computeIfAbsent(key, absent -> new MeteredAttempt(key.job(), key.site(), shape, this::enter));
        stop(attempt, now);
        attempt.markWasted(false);
        attempt.succeeded = outcome == AttemptOutcome.SUCCEEDED;
    }

    private void settle(Key key, Verdict verdict, long now) {
        MeteredAttempt attempt = unsettled.get(key);
        // A verdict does not end an attempt that still runs.
        if (attempt == null || attempt.slot >= 0) {
            return;
        }
        unsettled.remove(key);
        attempt.markWasted(verdict != Verdict.USED && verdict != Verdict.USED_EARLIER);
        // A result that was repeated because its first verdict never reached the worker has been counted already.
        if (attempt.succeeded && (verdict == Verdict.USED || (verdict == Verdict.USED_EARLIER && attempt.wasSeen()))) {
            enter(new UsageEntry(accountOf(attempt), now + clockOffset, now + clockOffset + 1, UsageAmount.ONE_TASK));
        }
    }

    private void start(MeteredAttempt attempt, int slot, long now) {
        stop(attempt, now);
        vacated(attempt.site, slot, now);
        running.computeIfAbsent(attempt.site, site -> new HashMap<>()).put(slot, attempt);
        runningElsewhere += attempt.site.lab().equals(self) ? 0 : 1;
        attempt.slot = slot;
        attempt.bookedUntil = now;
        attempt.suspended = false;
        attempt.markWasted(false);
    }

    private void stop(MeteredAttempt attempt, long now) {
        if (attempt.slot >= 0) {
            book(attempt, now);
            Map<Integer, MeteredAttempt> slots = requireNonNull(running.get(attempt.site));
            slots.remove(attempt.slot);
            if (slots.isEmpty()) {
                running.remove(attempt.site);
            }
            runningElsewhere -= attempt.site.lab().equals(self) ? 0 : 1;
            attempt.slot = -1;
        }
    }

    /** Its slot is empty or has another attempt, with no report of its end. One that was never named may well have a result. */
    private void end(MeteredAttempt attempt, long now) {
        stop(attempt, now);
        attempt.markWasted(attempt.id != null);
    }

    private void lose(@Nullable MeteredAttempt attempt, long now) {
        if (attempt != null) {
            stop(attempt, now);
            attempt.markWasted(true);
        }
    }

    private void loseAll(Predicate<WorkerId> sites, Predicate<JobId> jobs, long now) {
        running.entrySet().stream()
                .filter(worker -> sites.test(worker.getKey()))
                .flatMap(worker -> worker.getValue().values().stream())
                .filter(attempt -> jobs.test(attempt.job))
                .toList()
                .forEach(attempt -> lose(attempt, now));
    }

    private void bookAll(long now) {
        running.values().forEach(slots -> slots.values().forEach(attempt -> book(attempt, now)));
    }

    private void book(MeteredAttempt attempt, long now) {
        if (attempt.slot >= 0 && now > attempt.bookedUntil) {
            if (!attempt.suspended) {
                attempt.book(accountOf(attempt), attempt.bookedUntil + clockOffset, now + clockOffset);
            }
            attempt.bookedUntil = now;
        }
    }

    private @Nullable MeteredAttempt inSlot(WorkerId site, int slot) {
        return running.getOrDefault(site, Map.of()).get(slot);
    }

    private UsageAccount accountOf(MeteredAttempt attempt) {
        JobId job = attempt.job;
        return new UsageAccount(
                job.lab(),
                job.user(),
                job.lab().equals(self) ? groups.getOrDefault(job.user(), "") : "",
                attempt.site.lab(),
                pools.getOrDefault(attempt.site, ""));
    }

    private void enter(UsageEntry entry) {
        entries.add(entry);
    }
}

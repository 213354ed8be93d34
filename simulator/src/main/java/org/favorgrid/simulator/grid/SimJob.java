package org.favorgrid.simulator.grid;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.favorgrid.broker.core.BrokerCore;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.jspecify.annotations.Nullable;

/** A simulated job or stream. It outlasts the crashes of its broker, starts a new {@link SimBroker} after each, and counts what happens. */
public final class SimJob extends SimMember {
    /** Is told of each attempt that really starts or ends on a worker. */
    public interface Watcher {
        void running(SimLab where, int change);
    }

    /** A step of the broker's work, which ends with an exception if the broker dies during it. */
    interface Step {
        void run() throws IOException;
    }

    public final JobId id;
    public final Workload workload;
    public final long submitted;
    public int succeeded;

    /** The tasks that have been given up in the present run. */
    public int failed;

    /** Attempts that really started. */
    public int attempts;

    public int attemptsLost;

    /** The number of times that a task which was already decided was decided again. */
    public int doubleResults;

    /** Attempts that are running now, here and in other labs. */
    public int runningAtHome;

    public int runningAway;
    public final Map<String, Integer> resultsByLab = new TreeMap<>();
    /**
     * The total time for which the job's attempts held slots. The next field is the part spent in attempts that the
     * broker cancelled because another finished first.
     */
    public long slotMillis;

    public long outrunMillis;
    public final Set<String> wrongLabs = new TreeSet<>();

    /** Each task's result as it was accepted, if the job is verified. */
    public final Map<Integer, AttemptResult> results = new TreeMap<>();

    public final Set<String> reasons = new LinkedHashSet<>();
    public final Set<String> causes = new LinkedHashSet<>();

    private final SimJournal journal;
    private final long created;
    private final Map<LabId, String> labNames = new HashMap<>();
    private final BitSet accepted = new BitSet();
    private final BitSet givenUp = new BitSet();
    private @Nullable SimBroker broker;
    private Watcher watcher = (where, change) -> {};
    private Runnable onDone = () -> {};
    private long finished = -1;
    private long folderFullUntil;
    private long nextWake;

    SimJob(SimLab lab, Workload workload) {
        super(lab, Role.USER, workload.user);
        this.workload = workload;
        submitted = time.now();
        created = wallClock();
        id = new JobId(lab.id(), workload.user, grid.token());
        journal = new SimJournal(this, workload);
        grid.jobs.put(id, this);
    }

    @Override
    public void start() {
        if (!isOver()) {
            boot();
            failed = 0;
            givenUp.clear();
            untilDeath(() -> {
                broker = new SimBroker(this, journal, wallClock() - created);
                dial();
            });
        }
    }

    @Override
    public void kill() {
        hangUp();
        journal.transaction.rollBack();
    }

    /** Stops the job as Ctrl-C does, and runs the same command again after the given time. */
    public void interrupt(long millis) {
        tellPeer(Message.Ended::new);
        journal.dropRunning();
        if (!isDiskFull()) {
            journal.transaction.commit();
        }
        crash(millis);
    }

    public void cancel() {
        if (!isOver()) {
            finished = time.now();
            tellPeer(Message.Ended::new);
            hangUp();
            journal.clear();
        }
    }

    /** Fills the job folder's disk for a while. The journal still has room. */
    public void fillFolder(long millis) {
        folderFullUntil = Math.max(folderFullUntil, time.now() + millis);
    }

    public boolean isOver() {
        return finished >= 0;
    }

    public long turnaround() {
        return finished - submitted;
    }

    public int running() {
        return runningAtHome + runningAway;
    }

    public boolean isDoomed() {
        return core().isDoomed();
    }

    public String waitingReason() {
        return core().waitingReason();
    }

    /** Returns how many more slots the job could use now. */
    public int unmet() {
        return isOver()
                ? 0
                : Math.max(0, Math.min(workload.maxRunning, workload.tasks - succeeded - failed) - running());
    }

    public SimJob watch(Watcher newWatcher) {
        watcher = newWatcher;
        return this;
    }

    public SimJob whenDone(Runnable action) {
        onDone = action;
        return this;
    }

    void began(SimLab where) {
        attempts++;
        count(where, 1);
    }

    void ended(SimLab where, long millis) {
        slotMillis += millis;
        count(where, -1);
    }

    /** Runs a step until it ends or the broker dies. */
    void untilDeath(Step step) {
        try {
            step.run();
        } catch (IOException e) {
            if (!stopped) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** Kills the broker, if it is to die at this point. */
    void reach(CrashPoint point) throws IOException {
        if (diesAt(point)) {
            throw new IOException("the broker was killed");
        }
    }

    /**
     * Ends the broker if the job folder is full, which leaves its results with the workers. The broker starts again
     * once there is room.
     */
    void requireRoomForResults() throws IOException {
        if (time.now() < folderFullUntil) {
            tell("ends, since it cannot deliver a result");
            tellPeer(Message.Away::new);
            crash(folderFullUntil - time.now());
            throw new IOException("the job folder is full");
        }
    }

    void requireRoomInJournal() throws IOException {
        if (isDiskFull()) {
            tell("ends, since it cannot write its journal");
            crash(0);
            throw new IOException("the journal's disk is full");
        }
    }

    /** Counts an effect and shows it to the grid's observers, if and when it is committed. */
    void noteOnCommit(BrokerEffect effect) {
        journal.transaction.onCommit(() -> note(effect));
    }

    @Override
    void connected() {
        core().parts().forEach(group -> group.connected(now()));
    }

    @Override
    void disconnected() {
        core().parts().forEach(group -> group.disconnected("the peer cannot be reached"));
    }

    @Override
    void received(Message message) {
        untilDeath(() -> requireNonNull(broker).results.received(message, now()));
    }

    @Override
    boolean serves(SimLink.End asker, BlobRequest request) {
        return false;
    }

    @Override
    long endTurn() {
        nextWake = Long.MAX_VALUE;
        untilDeath(() -> {
            SimBroker running = requireNonNull(broker);
            long wake = running.endTurn();
            if (running.isDone()) {
                journal.commit();
                tell("is done");
                cancel();
                onDone.run();
            } else {
                nextWake = wake;
            }
        });
        return nextWake;
    }

    private BrokerCore core() {
        return requireNonNull(broker).core;
    }

    private void note(BrokerEffect effect) {
        grid.observers.forEach(observer -> observer.journalled(this, effect));
        if (effect instanceof BrokerEffect.Started started) {
            labNames.put(started.site().lab(), started.labName());
            reasons.add(started.reason());
        } else if (effect instanceof BrokerEffect.Accept accept) {
            int task = accept.result().attempt().task();
            resultsByLab.merge(requireNonNull(labNames.get(accept.site().lab())), 1, Integer::sum);
            if (workload.strategy.verifyShare() > 0) {
                results.put(task, accept.result());
            }
            decide(task, accepted);
            succeeded++;
        } else if (effect instanceof BrokerEffect.Judged judged && !judged.honest()) {
            wrongLabs.add(judged.labName());
        } else if (effect instanceof BrokerEffect.Abandoned abandoned) {
            attemptsLost += abandoned.waste() == BrokerEffect.Waste.LOST ? 1 : 0;
            outrunMillis += abandoned.waste() == BrokerEffect.Waste.OUTRUN ? abandoned.millis() : 0;
            causes.add(abandoned.cause());
        } else if (effect instanceof BrokerEffect.GiveUp giveUp) {
            decide(giveUp.attempt().task(), givenUp);
            failed++;
        }
    }

    private void decide(int task, BitSet as) {
        doubleResults += accepted.get(task) || givenUp.get(task) ? 1 : 0;
        as.set(task);
    }

    private void tellPeer(Function<JobId, Message> message) {
        core().parts().forEach(group -> send(message.apply(group.job())));
    }

    private void count(SimLab where, int change) {
        watcher.running(where, change);
        if (where.equals(lab)) {
            runningAtHome += change;
        } else {
            runningAway += change;
        }
    }
}

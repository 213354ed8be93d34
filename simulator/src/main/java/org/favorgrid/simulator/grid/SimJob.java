package org.favorgrid.simulator.grid;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.favorgrid.broker.core.BrokerCore;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.core.TaskGroupCore;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.WorkerOrder;

/** A job and its broker, which takes the steps of a turn in the order that a real one does. */
public final class SimJob extends SimMember {
    /** Told of each attempt that really starts or ends on a worker. */
    public interface Watcher {
        void running(SimLab where, int change);
    }

    private record Line(TaskGroupCore part, BrokerEffect effect) {}

    public final JobId id;
    public final Workload workload;
    public final long submitted;
    public int succeeded;

    /** In this run. */
    public int failed;

    /** Attempts that really started. */
    public int attempts;

    public int attemptsLost;

    /** Results that were accepted for a task that had one. */
    public int doubleResults;

    /** Attempts that are running now, here and in other labs. */
    public int runningAtHome;

    public int runningAway;
    public final Map<String, Integer> resultsByLab = new TreeMap<>();
    /** All the time that its attempts held slots, and the part of it that the broker cancelled as outrun. */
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
    private BrokerCore core = new BrokerCore(List.of());
    private SimResultFetcher fetches = new SimResultFetcher(this);
    private Watcher watcher = (where, change) -> {};
    private Runnable onDone = () -> {};
    private long finished = -1;
    private long folderFullUntil;

    /** How many of the journal's unplaced results this run has placed. */
    private int placed;

    SimJob(SimLab lab, Workload workload) {
        super(lab, Role.USER, workload.user);
        this.workload = workload;
        submitted = time.now();
        created = wallClock();
        id = new JobId(lab.id(), workload.user, grid.token());
        journal = new SimJournal(id, workload, this::note);
        grid.jobs.put(id, this);
    }

    @Override
    public void start() {
        if (!isOver()) {
            boot();
            failed = 0;
            placed = 0;
            fetches = new SimResultFetcher(this);
            core = journal.beginRun(wallClock() - created).takeUp(now());
            dial();
        }
    }

    @Override
    public void kill() {
        hangUp();
    }

    /** As Ctrl-C, and the same command again so much later. */
    public void interrupt(long millis) {
        farewell(Message.Ended::new);
        journal.dropRunning();
        crash(millis);
    }

    public void cancel() {
        if (!isOver()) {
            finished = time.now();
            farewell(Message.Ended::new);
            hangUp();
            journal.forgetResults();
        }
    }

    /** Its journal still has room, but its results have none. */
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
        return core.isDoomed();
    }

    public String waitingReason() {
        return core.waitingReason();
    }

    /** How many more slots it could use now. */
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

    /** If not, the broker has left its results with the workers and ended, and is run again once there is. */
    boolean hasRoomForResults() {
        if (time.now() >= folderFullUntil) {
            return true;
        }
        tell("ends, since it cannot deliver a result");
        farewell(Message.Away::new);
        crash(folderFullUntil - time.now());
        return false;
    }

    @Override
    void connected() {
        core.parts().forEach(part -> part.connected(now()));
    }

    @Override
    void disconnected() {
        core.parts().forEach(part -> part.disconnected("the peer cannot be reached"));
    }

    @Override
    void received(Message message) {
        core.received(message, now());
    }

    @Override
    boolean serves(SimLink.End asker, BlobRequest request) {
        return false;
    }

    @Override
    long endTurn() {
        List<Line> lines = new ArrayList<>();
        for (BrokerCore.Turn turn : core.drain(now())) {
            turn.effects().forEach(effect -> lines.add(new Line(turn.part(), effect)));
        }
        List<Message> outbox = new ArrayList<>();
        if (!commit(lines, outbox) || !sendAll(outbox, this::send) || !place()) {
            return Long.MAX_VALUE;
        }
        if (core.isDone()) {
            tell("is done");
            cancel();
            onDone.run();
        }
        return core.nextWake();
    }

    /** Returns whether the broker is still alive, as does the step after it. */
    private boolean commit(List<Line> lines, List<Message> outbox) {
        if (placed > 0 || lines.stream().anyMatch(line -> !(line.effect() instanceof BrokerEffect.Send))) {
            if (isDiskFull()) {
                tell("ends, since it cannot write its journal");
                crash(0);
                return false;
            }
            if (diesAt(CrashPoint.BEFORE_COMMIT)) {
                return false;
            }
            journal.unplaced.subList(0, placed).clear();
            placed = 0;
            if (lines.size() > 1 && isTrappedAt(CrashPoint.MID_COMMIT)) {
                firstFew(lines).forEach(line -> perform(line.part(), line.effect(), outbox));
                return !diesAt(CrashPoint.MID_COMMIT);
            }
        }
        lines.forEach(line -> perform(line.part(), line.effect(), outbox));
        return true;
    }

    private boolean place() {
        while (placed < journal.unplaced.size()) {
            if (!hasRoomForResults()) {
                return false;
            }
            AttemptResult result = journal.unplaced.get(placed++);
            grid.witnesses.forEach(witness -> witness.placed(this, result));
            if (diesAt(CrashPoint.AFTER_PLACING)) {
                return false;
            }
        }
        return true;
    }

    private void perform(TaskGroupCore part, BrokerEffect effect, List<Message> outbox) {
        if (effect instanceof BrokerEffect.Send send) {
            outbox.add(send.message());
        } else if (effect instanceof BrokerEffect.Fetch fetch) {
            fetches.start(part, fetch);
        } else if (effect instanceof BrokerEffect.Dismiss dismiss) {
            outbox.add(new Message.ToWorker(
                    part.job(),
                    dismiss.site(),
                    new WorkerOrder.Forget(dismiss.attempt(), journal.hasSucceeded(dismiss.attempt()))));
        } else if (effect instanceof BrokerEffect.Reopen reopen) {
            int tasks = journal.takeHeld(part.job().part(), reopen.lab()).size();
            after(0, () -> {
                part.reopened(tasks);
                stir();
            });
        } else {
            journal.record(part.job().part(), effect);
        }
    }

    private void note(BrokerEffect effect) {
        grid.witnesses.forEach(witness -> witness.journalled(this, effect));
        if (effect instanceof BrokerEffect.Started started) {
            labNames.put(started.site().lab(), started.labName());
            reasons.add(started.reason());
        } else if (effect instanceof BrokerEffect.Accept accept) {
            int task = accept.result().attempt().task();
            resultsByLab.merge(requireNonNull(labNames.get(accept.site().lab())), 1, Integer::sum);
            if (workload.strategy.verifyShare() > 0) {
                results.put(task, accept.result());
            }
            doubleResults += journal.isDecided(task) ? 1 : 0;
            succeeded++;
        } else if (effect instanceof BrokerEffect.Judged judged && !judged.honest()) {
            wrongLabs.add(judged.labName());
        } else if (effect instanceof BrokerEffect.Abandoned abandoned) {
            attemptsLost += abandoned.waste() == BrokerEffect.Waste.LOST ? 1 : 0;
            outrunMillis += abandoned.waste() == BrokerEffect.Waste.OUTRUN ? abandoned.millis() : 0;
            causes.add(abandoned.cause());
        } else if (effect instanceof BrokerEffect.GiveUp giveUp) {
            doubleResults += journal.isDecided(giveUp.attempt().task()) ? 1 : 0;
            failed++;
        }
    }

    private void farewell(Function<JobId, Message> message) {
        core.parts().forEach(part -> send(message.apply(part.job())));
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

package org.favorgrid.simulator.grid;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.jspecify.annotations.Nullable;

/** A simulated process, with its own clocks and disk. Like a real one, it collects events and then acts on them all in one turn. */
public abstract class SimProcess {
    private record PlannedCrash(CrashPoint step, Runnable death) {}

    public final Identity identity;

    final SimGrid grid;
    final VirtualClock time;

    /** Whether the process is dead, so that nothing reaches it and it does nothing. */
    boolean stopped;

    /** The events that wait for the process to wake, or null unless it is paused. */
    private @Nullable List<Runnable> backlog;

    private final Queue<Consumer<SimLink.End>> awaitingLinks = new ArrayDeque<>(0);
    private @Nullable PlannedCrash plannedCrash;
    private boolean turnPlanned;
    private long alarm = Long.MAX_VALUE;
    private int life;
    private long clockBehind;
    private long wallClockAhead;
    private long fullUntil;

    SimProcess(SimGrid grid, Identity identity) {
        this.grid = grid;
        this.time = grid.time;
        this.identity = identity;
    }

    public abstract void start();

    /** Ends the process at once, as {@code kill -9} does. */
    public abstract void kill();

    public abstract List<SimLink.End> links();

    abstract void received(SimLink.End end, Message message);

    abstract void closed(SimLink.End end);

    /** Returns whether the process would serve the blob now. */
    abstract boolean serves(SimLink.End asker, BlobRequest request);

    /** Acts on the events since the last turn. Returns when it needs the next turn. */
    abstract long endTurn();

    public final boolean isUp() {
        return !stopped && backlog == null;
    }

    /** Kills the process, and starts it again once the given time has passed and its disk has room. */
    public final void crash(long downMillis) {
        kill();
        time.after(Math.max(downMillis, fullUntil - time.now()), this::start);
    }

    /** Plans a crash. When the process next reaches the step, the action runs and the turn goes no further. */
    public final void dieAt(CrashPoint step, Runnable death) {
        plannedCrash = new PlannedCrash(step, death);
    }

    /** Applies the action to the process's next link when that opens. */
    public final void onNextLink(Consumer<SimLink.End> action) {
        awaitingLinks.add(action);
    }

    /** Cancels the planned crash, and the actions that wait for new links. */
    public final void cancelPlannedFaults() {
        plannedCrash = null;
        awaitingLinks.clear();
    }

    public final void fillDisk(long millis) {
        fullUntil = Math.max(fullUntil, time.now() + millis);
    }

    public void moveWallClock(long millis) {
        wallClockAhead += millis;
    }

    /**
     * Freezes the process, or puts its machine to sleep. Afterwards a frozen process finds that its monotonic clock has
     * jumped, whereas on a machine that slept that clock has stood still.
     */
    public void pause(long millis, boolean asleep) {
        List<Runnable> missed = new ArrayList<>();
        backlog = missed;
        grid.observers.forEach(observer -> observer.paused(this, true));
        if (millis >= Limits.SILENCE_MILLIS) {
            links().forEach(end ->
                    end.sever(millis + grid.random.nextInt((int) Limits.SILENCE_MILLIS), Limits.SILENCE_MILLIS));
        }
        time.after(millis, () -> {
            backlog = null;
            clockBehind += asleep ? millis : 0;
            grid.observers.forEach(observer -> observer.paused(this, false));
            missed.forEach(Runnable::run);
            requestTurn();
        });
    }

    @Override
    public String toString() {
        return identity.name();
    }

    /** Reads its monotonic clock. */
    final long now() {
        return time.now() - clockBehind;
    }

    final long wallClock() {
        return time.now() + wallClockAhead;
    }

    final boolean isDiskFull() {
        return time.now() < fullUntil;
    }

    /** Marks the process as running. After a restart, its monotonic clock starts from zero. */
    final void boot() {
        stopped = false;
        if (life++ > 0) {
            clockBehind = time.now();
            grid.observers.forEach(observer -> observer.restarted(this));
        }
    }

    final void tell(String what) {
        grid.observers.forEach(observer -> observer.happened(this, what));
    }

    final void linked(SimLink.End end) {
        Optional.ofNullable(awaitingLinks.poll()).ifPresent(action -> action.accept(end));
    }

    /** Schedules an event, which waits while the process is paused and is dropped if the process dies. */
    final void after(long millis, Runnable event) {
        int then = life;
        time.after(
                millis,
                () -> handle(() -> {
                    if (life == then && !stopped) {
                        event.run();
                    }
                }));
    }

    final void handle(Runnable event) {
        if (backlog == null) {
            event.run();
        } else {
            backlog.add(event);
        }
    }

    final boolean isToDieAt(CrashPoint step) {
        return plannedCrash != null && plannedCrash.step() == step;
    }

    final boolean diesAt(CrashPoint step) {
        PlannedCrash planned = plannedCrash;
        if (planned == null || planned.step() != step) {
            return false;
        }
        plannedCrash = null;
        planned.death().run();
        return true;
    }

    /** Sends a turn's messages as far as any planned crash allows, and returns whether the process is still alive. */
    final <T> boolean sendAll(List<T> outbox, Consumer<T> send) {
        if (outbox.isEmpty()) {
            return true;
        }
        if (diesAt(CrashPoint.BEFORE_SENDING)) {
            return false;
        }
        boolean cutShort = outbox.size() > 1 && isToDieAt(CrashPoint.MID_SENDING);
        (cutShort ? firstFew(outbox) : outbox).forEach(send);
        return !diesAt(cutShort ? CrashPoint.MID_SENDING : CrashPoint.AFTER_SENDING);
    }

    /** Returns a random number of the first elements: at least one, and not all. */
    final <T> List<T> firstFew(List<T> all) {
        return all.subList(0, 1 + grid.random.nextInt(all.size() - 1));
    }

    final void requestTurn() {
        if (!turnPlanned) {
            turnPlanned = true;
            time.after(0, this::turn);
        }
    }

    private void turn() {
        turnPlanned = false;
        if (!isUp()) {
            return;
        }
        grid.observers.forEach(observer -> observer.turned(this));
        long wake = endTurn();
        if (wake < Long.MAX_VALUE / 8 && wake + clockBehind < alarm) {
            long due = wake + clockBehind;
            alarm = due;
            time.after(due - time.now(), () -> {
                if (alarm == due) {
                    alarm = Long.MAX_VALUE;
                    requestTurn();
                }
            });
        }
    }
}

package org.favorgrid.broker.core;

import java.util.Collection;
import java.util.Optional;
import java.util.function.Consumer;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.SchedulingContext;
import org.favorgrid.replication.SchedulingOptions;
import org.favorgrid.replication.WorkQueue;
import org.jspecify.annotations.Nullable;

/** Shows a task group's state to its scheduling policy, and carries out what the policy decides. */
final class TaskGroupContext implements SchedulingContext {
    private final TaskGroupConfig config;
    private final BrokerLinkState link;
    private final TaskWindow window;
    private final LeasedSlots slots;
    private final SentAttempts attempts;
    private final UsableWorkers workers;
    private final TaskDecider decider;
    private final Consumer<BrokerEffect> effects;

    /** The demand that the peer was last told. */
    private Message.@Nullable Demand stated;

    TaskGroupContext(
            TaskGroupConfig config,
            BrokerLinkState link,
            TaskWindow window,
            LeasedSlots slots,
            SentAttempts attempts,
            UsableWorkers workers,
            TaskDecider decider,
            Consumer<BrokerEffect> effects) {
        this.config = config;
        this.link = link;
        this.window = window;
        this.slots = slots;
        this.attempts = attempts;
        this.workers = workers;
        this.decider = decider;
        this.effects = effects;
    }

    /** Makes sure that the next demand is sent, since a peer knows nothing of those on earlier links. */
    void forgetDemand() {
        stated = null;
    }

    @Override
    public SchedulingOptions options() {
        return config.options();
    }

    @Override
    public LabId home() {
        return config.job().lab();
    }

    @Override
    public boolean booksResources() {
        return !config.needs().shape().uses().isEmpty();
    }

    @Override
    public WorkQueue queue() {
        return window.queue;
    }

    @Override
    public void readAhead() {
        window.readAhead(slots.busy() > 0 || !slots.idle().isEmpty());
    }

    @Override
    public Optional<OpenTask> task(int number) {
        return window.find(number);
    }

    @Override
    public Collection<OpenTask> openTasks() {
        return window.all();
    }

    @Override
    public int undecidedTasks() {
        return window.undecided();
    }

    @Override
    public int waitingTasks() {
        return slots.isHalted() ? 0 : window.waiting();
    }

    @Override
    public long tasksThatFit() {
        return window.tasksThatFit();
    }

    @Override
    public Collection<LeasedSlot> idleSlots() {
        return slots.idle();
    }

    @Override
    public Collection<LeasedSlot> changedSlots() {
        return slots.changed();
    }

    @Override
    public void clearChangedSlots() {
        slots.clearChanged();
    }

    @Override
    public int busySlots() {
        return slots.busy();
    }

    @Override
    public int busyLeasedSlots() {
        return slots.busyLeased();
    }

    @Override
    public int slotsLeasedIn(LabId lab) {
        return slots.leasedIn(lab);
    }

    @Override
    public int room() {
        return slots.room();
    }

    @Override
    public boolean mayUse(WorkerId site) {
        return workers.allows(site);
    }

    @Override
    public boolean isCaughtUp(WorkerId site) {
        return link.isCaughtUp(site);
    }

    @Override
    public Collection<SentAttempt> movableAttempts() {
        return slots.movable();
    }

    @Override
    public int recalledAttempts() {
        return attempts.recalledCount();
    }

    @Override
    public Collection<SentAttempt> replicas() {
        return attempts.replicas();
    }

    @Override
    public boolean isUnconfirmed(Attempt attempt) {
        return attempts.unconfirmed().contains((SentAttempt) attempt);
    }

    @Override
    public void send(Task task, Slot slot, String reason, long bytesToFetch, long now) {
        attempts.send((OpenTask) task, (LeasedSlot) slot, reason, bytesToFetch, now);
    }

    @Override
    public void recall(Attempt attempt, long now) {
        attempts.recall((SentAttempt) attempt, now);
    }

    @Override
    public void withdraw(Attempt attempt, String cause, long now) {
        attempts.withdraw((SentAttempt) attempt, cause, now);
    }

    @Override
    public void ruleOut(Task task, WorkerId site, long now) {
        var open = (OpenTask) task;
        open.tooLargeFor.add(site);
        decider.decide(open, now);
    }

    @Override
    public void renew(Slot slot) {
        attempts.configure((LeasedSlot) slot);
    }

    @Override
    public void release(Slot slot) {
        effects.accept(new BrokerEffect.Send(
                new Message.Release(config.job(), slot.grant().lease())));
        slots.endLease((LeasedSlot) slot);
    }

    @Override
    public void demand(int count, int spare, AvoidList unwanted, boolean exact) {
        AvoidList avoid = workers.withUnusable(unwanted);
        Message.Demand last = stated;
        if (last != null && last.spare() == spare && last.avoid().equals(avoid)) {
            boolean slightlyLess = count < last.slots() && count > last.slots() / 4 * 3;
            if (count == last.slots() || (slightlyLess && !exact)) {
                return;
            }
        }
        stated = new Message.Demand(config.job(), count, spare, config.homeOnly(), avoid, link.ageMillis());
        effects.accept(new BrokerEffect.Send(stated));
    }
}

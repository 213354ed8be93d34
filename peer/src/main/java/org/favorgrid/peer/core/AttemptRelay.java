package org.favorgrid.peer.core;

import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.peer.ledger.FavorPricer;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.CachedBlob;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerOrder;
import org.favorgrid.protocol.WorkerReport;

/** Carries orders and reports between brokers and workers, and enters in the ledger what it sees go by. */
final class AttemptRelay {
    /** How much of a command the audit log keeps. */
    private static final int AUDITED_CHARS = 1000;

    private final LabId self;

    private final SlotTable pool;
    private final Consumer<Favor> ledger;
    private final PeerOutbox outbox;

    AttemptRelay(LabId self, SlotTable pool, Consumer<Favor> ledger, PeerOutbox outbox) {
        this.self = self;

        this.pool = pool;
        this.ledger = ledger;
        this.outbox = outbox;
    }

    /** An order for one of this lab's workers. */
    void toOwnWorker(ActiveJob job, Message.ToWorker message, long now) {
        ConnectedWorker host = pool.hosts.get(message.site().worker());
        if (host == null || !host.involved.contains(job.id)) {
            return;
        }
        if (message.order() instanceof WorkerOrder.Configure configure) {
            WorkerSlot slot = pool.leased(job.id, configure.lease()).orElse(null);
            // An empty slot costs its holder nothing, so only one that gives way to everyone may be renewed.
            if (slot == null || (slot.configured && !slot.isKeptWarm(now))) {
                return;
            }
            slot.configured = true;
            slot.engine = abridged(configure.setting().engine());
        } else if (message.order() instanceof WorkerOrder.Run run) {
            Optional<WorkerSlot> slot = pool.leased(job.id, run.lease());
            var pending = new ConnectedWorker.Pending(job.id, run.attempt().id());
            if (host.sent.containsKey(pending) || host.running.containsKey(pending)) {
                // The worker has it already. To call it dropped would have the broker send its task again and again.
                return;
            }
            // Twice a full queue, since one that was dropped may not have been reported yet.
            if (slot.isEmpty() || host.sent.size() >= 2 * host.slots.size() * Limits.SLOT_QUEUE) {
                outbox.send(
                        job.link,
                        new Message.FromWorker(
                                job.id,
                                host.site,
                                WorkerReport.Dropped.free(run.attempt().id())));
                return;
            }
            slot.get().occupant = job.id;
            slot.get().racing = run.attempt().replica();
            for (Blob blob : run.attempt().bulk()) {
                var input = new CachedBlob(job.id.owner(), blob);
                host.cached.add(input);
                pool.cached.add(input);
            }
            pool.use(slot.get(), job.shape().orLarger(Objects.requireNonNullElse(slot.get().inUse, job.shape())));
            host.sent.put(
                    pending,
                    new ConnectedWorker.Sent(
                            slot.get(),
                            job.shape(),
                            audited(slot.get(), run.attempt().script())));
        }
        outbox.send(host.link, message);
    }

    /** Notes an order from one of this lab's brokers, wherever it is bound. */
    void appraise(FavorPricer appraiser, Message.ToWorker message, long now) {
        if (message.order() instanceof WorkerOrder.Run run) {
            appraiser.dispatched(run.lease(), run.attempt().id(), now);
        } else if (message.order() instanceof WorkerOrder.Forget forget) {
            appraiser
                    .settled(message.site(), forget.attempt(), forget.accepted())
                    .forEach(ledger);
        } else if (message.order() instanceof WorkerOrder.Withdraw withdraw && withdraw.kill()) {
            appraiser.cancelled(message.site(), withdraw.attempt(), now).forEach(ledger);
        }
    }

    /** Notes a report for one of this lab's brokers, wherever it comes from. */
    void appraise(FavorPricer appraiser, Message.FromWorker message, long now) {
        if (message.report() instanceof WorkerReport.Finished finished) {
            appraiser.finished(message.site(), finished.result(), now);
        } else if (message.report() instanceof WorkerReport.Dropped dropped) {
            appraiser.dropped(message.site(), dropped.attempt());
        }
    }

    /** Notes a report from one of this lab's workers, whether or not its job is within reach. */
    void fromOwnWorker(ConnectedWorker host, Message.FromWorker message, int cpus, long now) {
        JobId job = message.job();
        if (message.report() instanceof WorkerReport.Started started) {
            var attempt = new ConnectedWorker.Pending(job, started.attempt());
            ConnectedWorker.Sent sent = host.sent.remove(attempt);
            if (started.slot() < host.slots.size() && host.running.size() < 2 * host.slots.size()) {
                host.running.put(attempt, host.slots.get(started.slot()));
            }
            if (sent != null) {
                sent.slot().lastStart = now;
                // Whatever ran there before it has gone.
                if (job.equals(sent.slot().occupant)) {
                    pool.use(sent.slot(), sent.shape());
                }
                outbox.add(new PeerEffect.Audit(job, started.attempt().task(), host.site.worker(), sent.script()));
            }
        } else if (message.report() instanceof WorkerReport.Finished finished) {
            WorkerSlot slot = host.running.remove(
                    new ConnectedWorker.Pending(job, finished.result().attempt()));
            if (slot != null && slot.holder != null) {
                pool.betweenTasks.add(slot);
            }
            // However it ended, or failing on purpose would make work free. One that we could not start took no time.
            if (finished.result().millis() > 0) {
                charge(
                        job,
                        host.site.worker() + "/" + finished.receipt(),
                        cpus * finished.result().millis());
            }
        } else if (message.report() instanceof WorkerReport.Dropped dropped) {
            var attempt = new ConnectedWorker.Pending(job, dropped.attempt());
            host.sent.remove(attempt);
            host.running.remove(attempt);
            if (dropped.cancelledMillis() > 0) {
                charge(job, host.site.worker() + "/" + dropped.receipt(), cpus * dropped.cancelledMillis());
            }
        }
    }

    private static String audited(WorkerSlot slot, String script) {
        return slot.engine.isEmpty() ? abridged(script) : slot.engine + " <<< " + abridged(script);
    }

    private static String abridged(String script) {
        int half = AUDITED_CHARS / 2;
        return script.length() <= AUDITED_CHARS
                ? script
                : script.substring(0, half) + " [" + (script.length() - AUDITED_CHARS) + " characters left out] "
                        + script.substring(script.length() - half);
    }

    /** The key is of our own making, so a borrower cannot dodge a charge by reusing an attempt's id. */
    private void charge(JobId job, String key, long millis) {
        if (!job.lab().equals(self)) {
            ledger.accept(new Favor(job.lab(), Favor.Direction.GIVEN, key, millis / 1000.0));
        }
    }
}

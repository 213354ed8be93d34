package org.favorgrid.peer.core;

import java.util.function.Consumer;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.peer.ledger.FavorPricer;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerReport;

/**
 * Carries orders from brokers to this lab's workers, and reports back. It enters the work that it sees go by in the
 * ledger and the audit log.
 */
final class AttemptRelay {
    /** How much of a script the audit log keeps. Only a whole one can be shown without its checks. */
    private static final int AUDITED_CHARS = 16_000;

    private final LabId self;

    private final SlotTable slotTable;
    private final Consumer<Favor> ledger;
    private final PeerOutbox outbox;

    AttemptRelay(LabId self, SlotTable slotTable, Consumer<Favor> ledger, PeerOutbox outbox) {
        this.self = self;
        this.slotTable = slotTable;
        this.ledger = ledger;
        this.outbox = outbox;
    }

    /** Passes an order on to one of this lab's workers, if the job has a right to give it. */
    void toOwnWorker(ActiveJob job, Message.ToWorker message, long now) {
        ConnectedWorker worker = slotTable.named(message.site().worker());
        if (worker == null || !worker.worksFor(job.id)) {
            // The lease may have been granted to the job's last run, and have reached this one.
            if (message.order() instanceof BrokerInstruction.Run run) {
                drop(job, message, run);
            }
            return;
        }
        if (message.order() instanceof BrokerInstruction.Configure configure) {
            WorkerSlot slot = slotTable.leased(job.id, configure.lease()).orElse(null);
            if (slot == null || !slot.configure(abridged(configure.setting().engine()), now)) {
                return;
            }
        } else if (message.order() instanceof BrokerInstruction.Run run) {
            WorkerSlot slot = slotTable.leased(job.id, run.lease()).orElse(null);
            if (worker.attempts.contains(job.id, run.attempt().id())) {
                // The worker has it already. To call it dropped would have the broker send its task again and again.
                return;
            }
            if (slot == null || worker.attempts.isFull()) {
                drop(job, message, run);
                return;
            }
            slotTable.attemptSent(
                    slot, job, run.attempt(), audited(slot, run.attempt().script()));
        }
        outbox.send(worker.link, message);
    }

    private void drop(ActiveJob job, Message.ToWorker message, BrokerInstruction.Run run) {
        var dropped = WorkerReport.Dropped.free(run.attempt().id());
        outbox.send(job.link, new Message.FromWorker(job.id, message.site(), dropped));
    }

    /** Notes an order from one of this lab's brokers, wherever it is bound. */
    void price(FavorPricer pricer, Message.ToWorker message, long now) {
        if (message.order() instanceof BrokerInstruction.Run run) {
            pricer.dispatched(run.lease(), run.attempt().id(), now);
        } else if (message.order() instanceof BrokerInstruction.Forget forget) {
            pricer.settled(message.site(), forget.attempt(), forget.accepted()).forEach(ledger);
        } else if (message.order() instanceof BrokerInstruction.Withdraw withdraw && withdraw.kill()) {
            pricer.cancelled(message.site(), withdraw.attempt(), now).forEach(ledger);
        }
    }

    /** Notes a report for one of this lab's brokers, wherever it comes from. */
    void price(FavorPricer pricer, Message.FromWorker message, long now) {
        if (message.report() instanceof WorkerReport.Finished finished) {
            pricer.finished(message.site(), finished.result(), now);
        } else if (message.report() instanceof WorkerReport.Dropped dropped) {
            pricer.dropped(message.site(), dropped.attempt());
        }
    }

    /** Notes a report from one of this lab's workers, whether or not its job is within reach. */
    void fromOwnWorker(ConnectedWorker worker, Message.FromWorker message, int cpus, long now) {
        JobId job = message.job();
        if (message.report() instanceof WorkerReport.Started started) {
            WorkerAttempts.Queued queued = worker.attempts.started(job, started.attempt(), started.slot());
            if (queued != null) {
                slotTable.attemptStarted(job, queued, now);
                outbox.add(new PeerEffect.Audit(job, started.attempt().task(), worker.name(), queued.script()));
            }
        } else if (message.report() instanceof WorkerReport.Finished finished) {
            WorkerSlot slot = worker.attempts.finished(job, finished.result().attempt());
            if (slot != null) {
                slotTable.attemptFinished(slot);
            }
            // Failed attempts are charged too, or failing on purpose would be free. One that never began took no time.
            if (finished.result().millis() > 0) {
                charge(
                        job,
                        worker.name() + "/" + finished.receipt(),
                        cpus * finished.result().millis());
            }
        } else if (message.report() instanceof WorkerReport.Dropped dropped) {
            worker.attempts.dropped(job, dropped.attempt());
            if (dropped.cancelledMillis() > 0) {
                charge(job, worker.name() + "/" + dropped.receipt(), cpus * dropped.cancelledMillis());
            }
        }
    }

    private static String audited(WorkerSlot slot, String script) {
        return slot.engine().isEmpty() ? abridged(script) : slot.engine() + " <<< " + abridged(script);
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

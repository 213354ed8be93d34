package org.favorgrid.worker.core;

import java.util.ArrayList;
import java.util.List;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.worker.core.WorkerCore.Effect;

/**
 * Collects the core's effects until the shell takes them. It can hold messages back a little, so that they travel
 * together.
 */
final class WorkerOutbox {
    private final WorkerId self;
    private final List<Effect> held = new ArrayList<>();
    private List<Effect> effects = new ArrayList<>();
    private long heldUntil = Long.MAX_VALUE;

    WorkerOutbox(WorkerId self) {
        this.self = self;
    }

    void add(Effect effect) {
        effects.add(effect);
    }

    void send(Message message) {
        held.add(new Effect.Send(message));
        heldUntil = 0;
    }

    void report(JobId job, WorkerReport report) {
        send(new Message.FromWorker(job, self, report));
    }

    /** Begins a new link with a hello, and drops the messages that were meant for the old one. */
    void startAgainWith(Message.Hello hello) {
        held.clear();
        effects.add(new Effect.Send(hello));
    }

    long heldUntil() {
        return heldUntil;
    }

    /** Holds the waiting messages back until that time, or until another is sent. */
    void holdUntil(long time) {
        heldUntil = time;
    }

    List<Effect> drain(long now) {
        if (now >= heldUntil) {
            effects.addAll(held);
            held.clear();
            heldUntil = Long.MAX_VALUE;
        }
        List<Effect> drained = effects;
        effects = new ArrayList<>();
        return drained;
    }
}

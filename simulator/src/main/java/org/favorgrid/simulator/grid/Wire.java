package org.favorgrid.simulator.grid;

import java.util.ArrayList;
import java.util.List;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;

/** A link: messages arrive in order after a delay, until it is cut. */
final class Wire {
    /** One side. */
    final class End {
        final Node node;
        private boolean open = true;
        private List<Message> batch = new ArrayList<>();

        End(Node node) {
            this.node = node;
        }

        End other() {
            return equals(near) ? far : near;
        }

        /** All that one turn sends arrives together. */
        void send(Message message) {
            if (!open || silent) {
                return;
            }
            if (batch.isEmpty()) {
                node.time.after(0, this::flush);
            }
            batch.add(message);
        }

        void cut() {
            Wire.this.cut(latency);
        }

        /** The other side learns of it only when the heartbeats stop. */
        void fallSilent() {
            silent = true;
            Wire.this.cut(Limits.SILENCE_MILLIS);
        }

        private void flush() {
            List<Message> sent = batch;
            batch = new ArrayList<>(2);
            node.time.after(latency, () -> other().deliver(sent));
        }

        private void deliver(List<Message> messages) {
            if (open && !node.stopped) {
                messages.forEach(message -> node.received(this, message));
                node.stir();
            }
        }

        private void close() {
            if (open) {
                open = false;
                node.closed(this);
                node.stir();
            }
        }
    }

    final End near;
    final End far;
    private final long latency;
    private boolean silent;

    Wire(Node near, Node far, long latency) {
        this.near = new End(near);
        this.far = new End(far);
        this.latency = latency;
    }

    /** What is already on its way still arrives. */
    private void cut(long noticedAfter) {
        near.node.time.after(noticedAfter + 1, () -> {
            near.close();
            far.close();
        });
    }
}

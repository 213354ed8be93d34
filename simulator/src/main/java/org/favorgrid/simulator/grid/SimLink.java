package org.favorgrid.simulator.grid;

import java.util.ArrayList;
import java.util.List;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Gossip;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;

/** A simulated link. Messages arrive in order after a delay until it breaks, and each side learns of a break in its own time. */
public final class SimLink {
    /** One side of a link. */
    public final class End {
        final SimProcess process;
        private boolean open = true;
        private List<Message> batch = new ArrayList<>();

        /** This field and the next three decide what becomes of the messages that this side sends. */
        private boolean silent;

        private boolean lost;
        private long heldUntil;
        private long repeatsUntil;

        End(SimProcess process) {
            this.process = process;
        }

        public End other() {
            return equals(near) ? far : near;
        }

        /**
         * Holds up this side's messages for the given time, as if they were behind a packet that must be sent again.
         */
        public void delay(long millis) {
            heldUntil = Math.max(heldUntil, process.time.now() + millis);
        }

        /** Makes each message arrive twice for the given time, which no real link does. */
        public void repeat(long millis) {
            repeatsUntil = process.time.now() + millis;
        }

        /**
         * Loses this side's messages, both those on their way and later ones. This side still hears the other until
         * that one gives up.
         */
        public void lose() {
            lost = true;
            closeAfter(2 * Limits.SILENCE_MILLIS);
            other().closeAfter(Limits.SILENCE_MILLIS);
        }

        /**
         * Stops new messages in both directions, although those on their way still arrive. Each side notices after its
         * given time.
         */
        public void sever(long hereMillis, long thereMillis) {
            silent = true;
            other().silent = true;
            closeAfter(hereMillis);
            other().closeAfter(thereMillis);
        }

        /** Severs the link so that both sides notice only when the heartbeats stop. */
        public void fallSilent() {
            sever(Limits.SILENCE_MILLIS, Limits.SILENCE_MILLIS);
        }

        /**
         * Closes the link from this side. If messages still get through, the other side learns of that after all that
         * was sent before.
         */
        public void cut() {
            closeAfter(latency);
            if (!silent && !lost) {
                other().closeAfter(transit());
            }
        }

        @Override
        public String toString() {
            return process + " to " + other().process;
        }

        /** Sends a message. All messages of one turn arrive together. */
        void send(Message message) {
            if (!open || silent) {
                return;
            }
            if (batch.isEmpty()) {
                process.time.after(0, this::flush);
            }
            batch.add(message);
            if (process.time.now() < repeatsUntil) {
                batch.add(message);
            }
        }

        /** Sends gossip, which a real link carries as a JGroups message. */
        void send(Gossip gossip) {
            End there = other();
            if (open && !silent) {
                process.time.after(transit(), () -> {
                    if (!lost) {
                        there.process.handle(() -> there.deliver(gossip));
                    }
                });
            }
        }

        /** Returns whether the blob could be fetched from the other side now. */
        boolean fetches(BlobRequest request) {
            End there = other();
            return open
                    && there.open
                    && !silent
                    && !lost
                    && !there.lost
                    && there.process.isUp()
                    && there.process.serves(there, request);
        }

        private long transit() {
            return Math.max(0, heldUntil - process.time.now()) + latency;
        }

        private void flush() {
            List<Message> sent = batch;
            batch = new ArrayList<>(2);
            process.time.after(transit(), () -> {
                if (!lost) {
                    other().process.handle(() -> other().deliver(sent));
                }
            });
        }

        private void deliver(List<Message> messages) {
            if (open && !process.stopped) {
                messages.forEach(message -> process.received(this, message));
                process.requestTurn();
            }
        }

        private void deliver(Gossip gossip) {
            if (open && !process.stopped && process instanceof SimLab lab) {
                lab.received(this, gossip);
            }
        }

        private void closeAfter(long millis) {
            process.time.after(millis + 1, () -> process.handle(this::close));
        }

        private void close() {
            if (open) {
                open = false;
                process.closed(this);
                process.requestTurn();
            }
        }
    }

    final End near;
    final End far;
    private final long latency;

    SimLink(SimProcess near, SimProcess far, long latency) {
        this.near = new End(near);
        this.far = new End(far);
        this.latency = latency;
    }
}

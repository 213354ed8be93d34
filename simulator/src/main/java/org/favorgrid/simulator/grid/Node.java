package org.favorgrid.simulator.grid;

import org.favorgrid.protocol.Message;

/** A process in the simulation: it gathers events, and then ends a turn, as a real shell does. */
abstract class Node {
    final Timeline time;

    /** Dead or frozen: nothing reaches it, and it does nothing. */
    boolean stopped;

    private boolean turnPlanned;
    private long alarm = Long.MAX_VALUE;

    Node(Timeline time) {
        this.time = time;
    }

    abstract void received(Wire.End end, Message message);

    abstract void closed(Wire.End end);

    /** Returns when it wants the next, as a core's {@code nextWake}. */
    abstract long endTurn();

    final void stir() {
        if (!turnPlanned) {
            turnPlanned = true;
            time.after(0, this::turn);
        }
    }

    private void turn() {
        turnPlanned = false;
        long wake = stopped ? Long.MAX_VALUE : endTurn();
        if (wake < alarm && wake < Long.MAX_VALUE / 8) {
            alarm = wake;
            time.after(wake - time.now(), () -> {
                if (alarm == wake) {
                    alarm = Long.MAX_VALUE;
                    stir();
                }
            });
        }
    }
}

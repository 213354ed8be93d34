package org.favorgrid.simulator.grid;

import java.util.Optional;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.jspecify.annotations.Nullable;

/** A worker or broker: it dials its own peer, and again after any break. */
abstract class Member extends Node {
    final SimLab lab;
    final Identity identity;
    private Wire.@Nullable End link;
    private long downUntil;

    Member(SimLab lab, Role role, String name) {
        super(lab.time);
        this.lab = lab;
        this.identity = new Identity(lab.id(), role, name);
    }

    abstract void connected();

    abstract void disconnected();

    abstract void received(Message message);

    final void dial() {
        if (stopped || link != null) {
            return;
        }
        Optional<Wire.End> end = lab.dial(this, identity, Grid.LAN_MILLIS);
        if (end.isEmpty()) {
            time.after(Grid.REDIAL_MILLIS, this::dial);
            return;
        }
        // What the core said while there was no link goes nowhere.
        endTurn();
        link = end.get();
        connected();
        stir();
    }

    final void send(Message message) {
        if (link != null) {
            link.send(message);
        }
    }

    /** The process ends, and its peer hears so. */
    final void hangUp() {
        stopped = true;
        if (link != null) {
            link.cut();
            link = null;
        }
    }

    /** The link dies without a word, and stays down for a while. */
    public final void loseNetwork(long millis) {
        if (link != null) {
            link.fallSilent();
            downUntil = time.now() + millis;
        }
    }

    @Override
    final void received(Wire.End end, Message message) {
        if (end.equals(link)) {
            received(message);
        }
    }

    @Override
    final void closed(Wire.End end) {
        if (end.equals(link)) {
            link = null;
            disconnected();
            time.after(Math.max(Grid.REDIAL_MILLIS, downUntil - time.now()), this::dial);
        }
    }
}

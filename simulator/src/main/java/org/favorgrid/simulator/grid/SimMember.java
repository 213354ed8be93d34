package org.favorgrid.simulator.grid;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.jspecify.annotations.Nullable;

/** A simulated worker or broker. It connects to its lab's peer, and connects again after any break. */
public abstract class SimMember extends SimProcess {
    public final SimLab lab;
    private SimLink.@Nullable End link;
    private long downUntil;

    SimMember(SimLab lab, Role role, String name) {
        super(lab.grid, new Identity(lab.id(), role, name));
        this.lab = lab;
    }

    /** Is called when a link has opened. Nothing is sent on the link until this returns. */
    abstract void connected();

    abstract void disconnected();

    abstract void received(Message message);

    @Override
    public final List<SimLink.End> links() {
        return link == null ? List.of() : List.of(link);
    }

    /** Makes the link fail silently, and keeps the network down for the given time. */
    public final void loseNetwork(long millis) {
        downUntil = time.now() + millis;
        links().forEach(SimLink.End::fallSilent);
    }

    final void dial() {
        Optional<SimLink.End> end = time.now() < downUntil ? Optional.empty() : lab.dial(this, SimGrid.LAN_MILLIS);
        if (end.isPresent()) {
            connected();
            link = end.get();
            linked(end.get());
        } else {
            redial();
        }
        requestTurn();
    }

    final void send(Message message) {
        if (link != null) {
            grid.observers.forEach(observer -> observer.said(this, lab.identity, message));
            requireNonNull(link).send(message);
        }
    }

    /** Ends the process and closes its link, so that its peer learns of the end. */
    final void hangUp() {
        stopped = true;
        links().forEach(SimLink.End::cut);
        link = null;
    }

    @Override
    final void received(SimLink.End end, Message message) {
        if (end.equals(link)) {
            received(message);
        }
    }

    @Override
    final void closed(SimLink.End end) {
        if (end.equals(link)) {
            tell("has lost its link");
            link = null;
            disconnected();
            redial();
        }
    }

    private void redial() {
        after(Math.max(SimGrid.REDIAL_MILLIS, downUntil - time.now()), this::dial);
    }
}

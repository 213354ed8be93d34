package org.favorgrid.peer.core;

import java.util.ArrayList;
import java.util.List;
import org.favorgrid.protocol.Message;

/** Collects the effects of the present turn, in order. */
final class PeerOutbox {
    private List<PeerEffect> effects = new ArrayList<>();

    void add(PeerEffect effect) {
        effects.add(effect);
    }

    void send(LinkEndpoint to, Message message) {
        effects.add(new PeerEffect.Send(to, message));
    }

    List<PeerEffect> drain() {
        List<PeerEffect> drained = effects;
        effects = new ArrayList<>();
        return drained;
    }
}

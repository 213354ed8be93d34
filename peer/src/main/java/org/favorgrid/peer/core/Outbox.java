package org.favorgrid.peer.core;

import java.util.ArrayList;
import java.util.List;
import org.favorgrid.protocol.Message;

/** The effects of the turn so far. */
final class Outbox {
    private List<Effect> effects = new ArrayList<>();

    void add(Effect effect) {
        effects.add(effect);
    }

    void send(Endpoint to, Message message) {
        effects.add(new Effect.Send(to, message));
    }

    List<Effect> drain() {
        List<Effect> drained = effects;
        effects = new ArrayList<>();
        return drained;
    }
}

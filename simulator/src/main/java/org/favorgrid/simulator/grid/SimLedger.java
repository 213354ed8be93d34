package org.favorgrid.simulator.grid;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.peer.ledger.LabAccount;
import org.favorgrid.peer.ledger.Ledger;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.jspecify.annotations.Nullable;

/** Simulates a peer's ledger on disk, where a turn's entries are lost unless they are committed. */
final class SimLedger implements Ledger {
    private record Line(Favor favor, Message cause) {}

    /** The message that the core is acting on, which is recorded as the cause of any favor that it enters. */
    @Nullable
    Message hearing;

    private final Ledger committed;
    private final BiConsumer<Favor, Message> booked;
    private final List<Line> pending = new ArrayList<>();

    /** The consumer is told of each favor that changes an account. */
    SimLedger(Ledger committed, BiConsumer<Favor, Message> booked) {
        this.committed = committed;
        this.booked = booked;
    }

    @Override
    public LabAccount account(LabId lab) {
        LabAccount account = committed.account(lab);
        for (Line line : pending) {
            account = line.favor().lab().equals(lab) ? account.plus(line.favor()) : account;
        }
        return account;
    }

    @Override
    public void enter(Favor favor) {
        pending.add(new Line(favor, requireNonNull(hearing)));
    }

    /**
     * Reverses favors at once, without waiting for the turn's commit, since only the underlying ledger knows their
     * total.
     */
    @Override
    public void reverse(LabId lab, String keyPrefix) {
        commit();
        committed.reverse(lab, keyPrefix);
    }

    boolean isWriting() {
        return !pending.isEmpty();
    }

    void commit() {
        for (Line line : pending) {
            LabAccount before = committed.account(line.favor().lab());
            committed.enter(line.favor());
            if (!committed.account(line.favor().lab()).equals(before)) {
                booked.accept(line.favor(), line.cause());
            }
        }
        pending.clear();
    }

    void rollBack() {
        pending.clear();
    }
}

package org.favorgrid.simulator.grid;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.math3.random.RandomGenerator;
import org.apache.commons.math3.random.Well19937c;
import org.favorgrid.peer.ledger.Ledger;
import org.favorgrid.peer.ledger.MemoryLedger;
import org.favorgrid.peer.overlay.KnownContact;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.SignedContact;

/** A simulated grid. The same seed and the same calls give the same run. */
public final class SimGrid {
    static final long LAN_MILLIS = 1;
    static final long WAN_MILLIS = 20;

    /** Opening a link between labs takes three round trips: TCP, TLS and the WebSocket's. */
    static final long DIAL_MILLIS = 6 * WAN_MILLIS;

    /** How long after a break a link is dialled again. */
    static final long REDIAL_MILLIS = 500;

    public final VirtualClock time = new VirtualClock();
    public final RandomGenerator random;

    final List<GridObserver> observers = new ArrayList<>();
    final Map<LabId, SimLab> labs = new LinkedHashMap<>();
    final IdentityHashMap<SignedContact, KnownContact> contacts = new IdentityHashMap<>();
    final Map<JobId, SimJob> jobs = new HashMap<>();

    public SimGrid(long seed) {
        random = new Well19937c(seed);
    }

    public void watch(GridObserver observer) {
        observers.add(observer);
    }

    public SimLab lab(String name) {
        return lab(name, LendingPolicy.OPEN, new MemoryLedger());
    }

    /** Adds a lab that accepts all other labs, and that they all accept. */
    public SimLab lab(String name, LendingPolicy policy, Ledger ledger) {
        var lab = new SimLab(this, new Identity(new LabId(token()), Role.PEER, name), policy, ledger);
        labs.values().forEach(other -> other.meet(lab));
        labs.put(lab.id(), lab);
        lab.start();
        return lab;
    }

    /** Removes the lab for good, and makes all others forget it. */
    public void remove(SimLab lab) {
        lab.kill();
        labs.remove(lab.id());
        labs.values().forEach(other -> other.forget(lab));
    }

    String token() {
        return HexFormat.of().toHexDigits(random.nextLong()) + HexFormat.of().toHexDigits(random.nextLong());
    }
}

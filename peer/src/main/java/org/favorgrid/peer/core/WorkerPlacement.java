package org.favorgrid.peer.core;

import java.util.List;
import java.util.Map;
import org.favorgrid.base.LruMap;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.expr.Attributes;

/** Works out what each worker is to the lab, from what it says of itself and what the operator has decided. */
final class WorkerPlacement {
    private static final int MAX_REMEMBERED = 4096;

    /** What stood against a worker when it left, so that connecting again does not clear it. */
    private record Standing(long revision, Map<String, ConnectedWorker.SetAside> setAside) {}

    private final Map<WorkerId, Standing> absent = new LruMap<>(MAX_REMEMBERED);
    private final String lab;
    private final SlotTable pool;
    private final NeighbourLabs labs;
    private final JobMatchmaker market;
    private final PeerOutbox outbox;

    WorkerPlacement(String lab, SlotTable pool, NeighbourLabs labs, JobMatchmaker market, PeerOutbox outbox) {
        this.lab = lab;
        this.pool = pool;
        this.labs = labs;
        this.market = market;
        this.outbox = outbox;
    }

    void joined(ConnectedWorker host, long now) {
        Standing before = absent.remove(host.site);
        if (before != null) {
            host.revision = before.revision();
            host.setAside.putAll(before.setAside());
        }
        review(host, now);
    }

    void left(ConnectedWorker host) {
        if (!host.setAside.isEmpty()) {
            absent.put(host.site, new Standing(host.revision, host.setAside));
        }
    }

    void reviewAll(long now) {
        pool.hosts.values().forEach(host -> review(host, now));
        market.supplyChanged();
    }

    void changed(ConnectedWorker host, Message.Condition condition, long now) {
        List<Object> before = market.viewOf(host, now);
        host.condition = condition;
        review(host, now);
        // Every worker's load changes every minute, which matters to few jobs.
        if (!market.viewOf(host, now).equals(before)) {
            market.supplyChanged();
        }
    }

    void blame(ConnectedWorker host, JobId job, String cause, long now) {
        host.blame(job.owner(), cause, now);
        market.supplyChanged();
    }

    private void review(ConnectedWorker host, long now) {
        LabRules rules = pool.quotas.rules;
        String name = host.site.worker();
        LabRules.Placement placement = rules.placement(host.member());
        LabRules.Duty duty = placement.duty();
        if (placement.revision() != host.revision) {
            host.setAside.clear();
        }
        host.revision = placement.revision();
        host.duty = duty;
        String before = host.pool;
        host.pool = rules.poolOf(
                host.member(),
                Attributes.ofWorker(host.condition.attributes(), name, lab, ""),
                market.matches.epochSeconds());
        if (!host.pool.equals(before)) {
            outbox.send(host.link, new Message.InPool(host.pool));
        }
        Attributes attributes = Attributes.ofWorker(host.condition.attributes(), name, lab, host.pool);
        host.attributes = attributes.equals(host.attributes) ? host.attributes : attributes;
        pool.place(
                host,
                duty == LabRules.Duty.ENABLED && host.condition.availability().isOpen(),
                // A cluster has given an account to someone in this lab, and not to the whole grid.
                host.site.cluster().isEmpty()
                        && host.sandboxed
                        && !labs.policy().keeps(name)
                        && rules.lends(host.pool),
                now);
        if (duty == LabRules.Duty.DISABLED) {
            host.slots.stream().filter(slot -> slot.occupant != null).forEach(pool::evict);
        }
    }
}

package org.favorgrid.peer.core;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.favorgrid.peer.ledger.Account;
import org.favorgrid.peer.ledger.Ledger;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;

/** The core's state as an operator sees it. */
final class StatusView {
    private StatusView() {}

    static LabStatus of(
            String name,
            Collection<Neighbour> labs,
            Pool pool,
            Collection<Job> jobs,
            Collection<Loans> loans,
            Ledger ledger) {
        Map<LabId, Integer> lent = new HashMap<>();
        jobs.forEach(job -> lent.merge(job.id.lab(), job.held.size(), Integer::sum));
        List<LabStatus.Lab> others = new ArrayList<>();
        for (Neighbour lab : labs) {
            Account account = ledger.account(lab.id);
            others.add(new LabStatus.Lab(
                    lab.name,
                    lab.id,
                    lab.heard || lab.link != null,
                    lab.accepted,
                    account.balance(),
                    account.given(),
                    account.received(),
                    lent.getOrDefault(lab.id, 0),
                    loans.stream().mapToInt(loan -> loan.heldAt(lab)).sum(),
                    lab.problem));
        }
        return new LabStatus(
                name, others, pool.hosts.values().stream().map(StatusView::of).toList());
    }

    private static LabStatus.Worker of(Host host) {
        int busy = (int) host.slots.stream()
                .filter(slot -> slot.holder != null || slot.occupant != null)
                .count();
        return new LabStatus.Worker(
                host.site.worker(), busy > 0 ? "busy" : "idle", host.slots.size(), busy, host.attributes);
    }
}

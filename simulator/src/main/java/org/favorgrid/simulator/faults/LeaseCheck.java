package org.favorgrid.simulator.faults;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.simulator.grid.GridObserver;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimProcess;
import org.favorgrid.simulator.grid.SimWorker;
import org.favorgrid.worker.core.SlotAssignment;

/**
 * Checks {@link Invariant#ONE_LEASE}. A peer may grant a slot only after it has announced the end of that slot's last lease, and a
 * worker may not run more than it has room for.
 */
final class LeaseCheck implements GridObserver {
    private record Place(WorkerId site, int slot) {
        @Override
        public String toString() {
            return "slot " + slot + " of " + site.worker();
        }
    }

    private final Map<Place, Message.Granted> standing = new HashMap<>();
    private final Set<Lease> issued = new HashSet<>();
    private final Map<Place, Integer> coresInUse = new HashMap<>();

    @Override
    public void restarted(SimProcess process) {
        if (process instanceof SimLab lab) {
            standing.keySet().removeIf(place -> place.site().lab().equals(lab.id()));
        }
    }

    @Override
    public void said(SimProcess from, Identity to, Message message) {
        if (!(from instanceof SimLab lab)) {
            return;
        }
        if (to.role() == Role.WORKER) {
            // A job that has ended or is away cannot be told that its leases are over, so the message to the worker
            // counts as their end.
            if (message instanceof Message.Away away) {
                end(away.job(), new WorkerId(to.lab(), to.name()));
            } else if (message instanceof Message.Ended ended) {
                end(ended.job(), new WorkerId(to.lab(), to.name()));
            }
        } else if (message instanceof Message.Granted granted
                && owns(lab, granted.lease().site())) {
            Place place = place(granted.lease());
            Message.Granted before = standing.put(place, granted);
            Invariant.ONE_LEASE.require(
                    before == null,
                    () -> place + " is leased to " + granted.job().user() + " while "
                            + requireNonNull(before).job().user() + " holds it");
            Invariant.ONE_LEASE.require(
                    issued.add(granted.lease()), () -> place + " has a lease that is equal to an earlier one");
        } else if (message instanceof Message.Revoked revoked
                && owns(lab, revoked.lease().site())) {
            standing.computeIfPresent(
                    place(revoked.lease()), (place, grant) -> grant.lease().equals(revoked.lease()) ? null : grant);
        } else if (message instanceof Message.WorkerLost lost && owns(lab, lost.site())) {
            end(lost.job(), lost.site());
        }
    }

    @Override
    public void began(SimWorker worker, int slot, SlotAssignment assignment) {
        Place place = place(worker, slot);
        Invariant.ONE_LEASE.require(
                coresInUse.put(place, assignment.shape().cpus()) == null, () -> place + " runs two attempts");
        int cores = IntStream.range(0, worker.capacity.slots())
                .map(each -> coresInUse.getOrDefault(place(worker, each), 0))
                .sum();
        Invariant.ONE_LEASE.require(
                cores <= worker.capacity.slots(), () -> worker + " runs attempts on more cores than it has");
    }

    @Override
    public void ended(SimWorker worker, int slot, SlotAssignment assignment, long millis) {
        coresInUse.remove(place(worker, slot));
    }

    private void end(JobId job, WorkerId site) {
        standing.values()
                .removeIf(
                        grant -> grant.job().equals(job) && grant.lease().site().equals(site));
    }

    private static boolean owns(SimLab lab, WorkerId site) {
        return site.lab().equals(lab.id());
    }

    private static Place place(Lease lease) {
        return new Place(lease.site(), lease.slot());
    }

    private static Place place(SimWorker worker, int slot) {
        return new Place(new WorkerId(worker.lab.id(), worker.identity.name()), slot);
    }
}

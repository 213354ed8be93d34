package org.favorgrid.web.snapshot;

import java.util.Locale;
import java.util.Optional;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.view.SlotCounts;
import org.favorgrid.peer.view.WorkerView;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Value;

/**
 * One of the lab's workers in a table. One that is offline has no slots, and empty text or zero for what only it can
 * tell.
 *
 * @param id its place in the order of joining
 * @param duty what the operator has set: enabled, drained or disabled
 * @param movedTo the pool that the operator has chosen, or nothing
 * @param amiss it reports a fault, though it takes tasks
 * @param memory in bytes
 * @param failures how many recent ones its page lists
 */
public record WorkerRow(
        int id,
        String name,
        String state,
        String reason,
        String duty,
        String movedTo,
        boolean amiss,
        String pool,
        boolean lendable,
        SlotCounts slots,
        String os,
        String arch,
        String version,
        String owner,
        long cores,
        long memory,
        long mips,
        long kflops,
        int failures) {

    static WorkerRow of(
            LabStatus.Worker worker, Optional<WorkerView> connected, MemberSnapshot members, ViewerRights rights) {
        Attributes stated = connected.map(WorkerView::attributes).orElse(Attributes.NONE);
        return new WorkerRow(
                members.workers().getOrDefault(worker.name(), 0),
                rights.worker(worker.name()),
                worker.state(),
                rights.either(worker.reason(), ""),
                members.placements()
                        .getOrDefault(worker.name(), LabRules.Placement.NONE)
                        .duty()
                        .name()
                        .toLowerCase(Locale.ROOT),
                members.placements()
                        .getOrDefault(worker.name(), LabRules.Placement.NONE)
                        .pool()
                        .orElse(""),
                !worker.reason().isEmpty()
                        && (worker.state().equals("idle") || worker.state().equals("busy")),
                worker.pool(),
                connected.filter(WorkerView::lendable).isPresent(),
                connected.map(WorkerView::slots).orElse(SlotCounts.NONE),
                text(stated, "os"),
                text(stated, "arch"),
                text(stated, "version"),
                rights.owner(text(stated, "owner")),
                number(stated, "cores"),
                number(stated, "memory") << 20,
                number(stated, "mips"),
                number(stated, "kflops"),
                connected.map(view -> view.failures().size()).orElse(0));
    }

    public boolean online() {
        return !state.equals("offline");
    }

    private static String text(Attributes stated, String name) {
        return stated.get(name) instanceof Value.Text text ? Texts.brief(text.value(), 64) : "";
    }

    private static long number(Attributes stated, String name) {
        return (long) Math.max(0, Math.min(1e12, stated.get(name).number().orElse(0)));
    }
}

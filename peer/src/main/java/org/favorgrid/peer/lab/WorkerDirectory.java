package org.favorgrid.peer.lab;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.WorkerAttribute;

/** A list of every worker of a lab, connected or not, which an operator can search with an expression. */
public record WorkerDirectory(String lab, List<LabStatus.Worker> workers) {
    /** Those that are not connected have the state "offline", and no attributes. */
    public static WorkerDirectory of(String lab, List<LabStatus.Worker> connected, MemberDatabase.Tables tables) {
        Map<String, LabRules.Placement> placements = tables.controls().placements();
        Map<String, LabStatus.Worker> all = new TreeMap<>();
        for (String name : tables.members().names(Role.WORKER)) {
            LabRules.Placement placement = placements.getOrDefault(name, LabRules.Placement.NONE);
            String reason = placement.duty() == LabRules.Duty.ENABLED ? "" : "it is " + Texts.word(placement.duty());
            all.put(
                    name,
                    new LabStatus.Worker(
                            name, "offline", reason, placement.pool().orElse(""), 0, 0, List.of()));
        }
        connected.forEach(worker -> all.put(worker.name(), worker));
        return new WorkerDirectory(lab, List.copyOf(all.values()));
    }

    /** Beside what jobs can require, the expression may read {@code state}. */
    public List<LabStatus.Worker> where(Expression condition) {
        long now = Instant.now().getEpochSecond();
        return workers.stream()
                .filter(worker -> condition.evaluate(attributes(worker), now).isTrue())
                .toList();
    }

    public Attributes attributes(LabStatus.Worker worker) {
        List<WorkerAttribute> stated = new ArrayList<>(worker.attributes());
        stated.add(WorkerAttribute.of("state", worker.state()));
        return Attributes.ofWorker(stated, worker.name(), lab, worker.pool());
    }
}

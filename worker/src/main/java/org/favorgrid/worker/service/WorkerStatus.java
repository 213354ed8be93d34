package org.favorgrid.worker.service;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.favorgrid.base.TextTable;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.Json;
import org.favorgrid.worker.owner.CombinedReadings;
import org.favorgrid.worker.probe.ProbeRunner;

/**
 * What {@code favor worker status} shows.
 *
 * @param state "open", "waiting", "paused" or "draining"
 * @param tasks how many attempts it holds
 * @param suspended whether those are stopped
 * @param uncollected how many results it keeps for brokers that have not taken them
 */
@JsonIgnoreProperties(ignoreUnknown = true) // during an upgrade the command may be older or newer than the worker
public record WorkerStatus(
        String name,
        String lab,
        boolean connected,
        String state,
        String reason,
        int slots,
        int tasks,
        boolean suspended,
        int uncollected,
        List<CombinedReadings.Health> detectors,
        List<ProbeRunner.Health> probes,
        Map<String, Object> attributes) {

    static String word(WorkerAvailability.State state) {
        return state == WorkerAvailability.State.OWNER ? "waiting" : Texts.word(state);
    }

    static Map<String, Object> typed(List<WorkerAttribute> attributes) {
        Map<String, Object> typed = new LinkedHashMap<>();
        attributes.forEach(attribute -> typed.put(attribute.name(), Json.of(attribute.value())));
        return typed;
    }

    public String summary() {
        String held = tasks == 0 ? "no task" : Texts.count(tasks, "task") + (suspended ? " suspended" : " running");
        String doing = state.equals("open") ? "taking tasks" + (reason.isEmpty() ? "" : "; " + reason) : reason;
        return Texts.printable("Worker %s of lab %s is %s.\nIt has %s and %s, and is %s to its peer."
                        .formatted(
                                name,
                                lab,
                                doing,
                                Texts.count(slots, "slot"),
                                held,
                                connected ? "connected" : "not connected"))
                + (uncollected == 0 || tasks > 0
                        ? ""
                        : "\nIt holds %s that no broker has collected, and keeps each for 72 hours. They go when their job is run again or cancelled; if the worker is stopped first, those tasks run again."
                                .formatted(Texts.count(uncollected, "result")));
    }

    public String inFull() {
        var watched = new TextTable("DETECTOR", "HEALTH", "WATCHES", "DETAIL");
        detectors.forEach(each -> watched.add(each.name(), each.health(), each.watches(), each.detail()));
        var probed = new TextTable("PROBE", "HEALTH", "DETAIL");
        probes.forEach(each -> probed.add(each.name(), each.health(), each.detail()));
        var facts = new TextTable("ATTRIBUTE", "VALUE");
        attributes.forEach((key, value) -> facts.add(key, value));
        return summary() + (detectors.isEmpty() ? "" : "\n\n" + watched) + "\n\n" + probed + "\n\n" + facts;
    }
}

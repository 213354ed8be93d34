package org.favorgrid.web.history;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.peer.view.PeerView;
import org.favorgrid.web.snapshot.LabRow;
import org.favorgrid.web.snapshot.LabSnapshot;
import org.favorgrid.web.snapshot.WorkerRow;
import org.jspecify.annotations.Nullable;

/** Exports the lab's figures to Prometheus. They come from a viewer's snapshot, so they name no user, job or worker. */
public final class PrometheusMetrics {
    public static final String TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final List<Consumer<LabSnapshot>> labelled = new ArrayList<>();
    private @Nullable LabSnapshot snapshot;

    public PrometheusMetrics() {
        gauges(
                "slots",
                "This lab's slots, and those that it borrows",
                "use",
                seen -> Map.of(
                        "own",
                        seen.slots().own(),
                        "lent",
                        seen.slots().lent(),
                        "borrowed",
                        seen.borrowed(),
                        "owner",
                        seen.slots().owner(),
                        "out",
                        seen.slots().out(),
                        "idle",
                        seen.slots().idle()));
        gauges(
                "workers",
                "Enrolled workers",
                "state",
                seen -> seen.workers().stream()
                        .collect(Collectors.groupingBy(WorkerRow::state, Collectors.counting())));
        gauges(
                "jobs",
                "This lab's jobs that have not ended",
                "state",
                seen -> Stream.of("running", "waiting")
                        .collect(Collectors.toMap(
                                state -> state,
                                state -> seen.jobs().stream()
                                        .filter(job -> job.own() && job.state().equals(state))
                                        .count())));
        perLab("lab.online", "1 if that lab is up", lab -> lab.online() ? 1 : 0);
        perLab("lab.given.core.seconds", "Work done for that lab", LabRow::given);
        perLab("lab.received.core.seconds", "Work that it did for this one", LabRow::received);
        perLab("lab.balance.core.seconds", "What this lab owes it", LabRow::balance);
        Gauge.builder("favor.tasks.waiting", () -> requireNonNull(snapshot).tasksWaiting())
                .description("Tasks of this lab's jobs that wait")
                .register(registry);
        counter("tasks", "Tasks of this lab's jobs", PeerView.Totals::tasksSucceeded, "outcome", "succeeded");
        counter("tasks", "Tasks of this lab's jobs", PeerView.Totals::tasksFailed, "outcome", "failed");
        counter("attempts", "Attempts that ended on this lab's workers", PeerView.Totals::attempts);
        String waste = "Slot time that gave no result";
        counter("wasted.seconds", waste, totals -> totals.costs().replicaMillis() / 1000.0, "cause", "replicas");
        counter("wasted.seconds", waste, totals -> totals.costs().preemptedMillis() / 1000.0, "cause", "preemption");
        counter("wasted.seconds", waste, totals -> totals.costs().checkMillis() / 1000.0, "cause", "checks");
        counter("input.needed.bytes", "Inputs that attempts needed", totals ->
                (double) totals.costs().bytesNeeded());
        counter("input.sent.bytes", "Inputs that brokers had to send", totals ->
                (double) totals.costs().bytesSent());
        new JvmMemoryMetrics().bindTo(registry);
        new UptimeMetrics().bindTo(registry);
    }

    public synchronized String scrape(LabSnapshot latest) {
        snapshot = latest;
        labelled.forEach(gauges -> gauges.accept(latest));
        return registry.scrape();
    }

    private void perLab(String name, String help, Function<LabRow, Number> figure) {
        gauges(name, help, "lab", seen -> seen.others().stream().collect(Collectors.toMap(LabRow::name, figure)));
    }

    private void gauges(
            String name, String help, String label, Function<LabSnapshot, Map<String, ? extends Number>> figures) {
        MultiGauge gauge = MultiGauge.builder("favor." + name).description(help).register(registry);
        labelled.add(seen -> gauge.register(
                figures.apply(seen).entrySet().stream()
                        .<MultiGauge.Row<?>>map(
                                each -> MultiGauge.Row.of(Tags.of(label, each.getKey()), each.getValue()))
                        .toList(),
                true));
    }

    private void counter(String name, String help, ToDoubleFunction<PeerView.Totals> count, String... tags) {
        FunctionCounter.builder(
                        "favor." + name,
                        this,
                        meters -> count.applyAsDouble(
                                requireNonNull(meters.snapshot).totals()))
                .description(help)
                .tags(tags)
                .register(registry);
    }
}

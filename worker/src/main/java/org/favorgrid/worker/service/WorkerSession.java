package org.favorgrid.worker.service;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.identity.Credentials;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.BlobCache;
import org.favorgrid.store.Json;
import org.favorgrid.transport.link.MemberConnection;
import org.favorgrid.worker.Worker;
import org.favorgrid.worker.core.AttemptAction;
import org.favorgrid.worker.detect.OwnerMonitor;
import org.favorgrid.worker.gpu.Gpu;
import org.favorgrid.worker.gpu.GpuFinder;
import org.favorgrid.worker.machine.MachineFacts;
import org.favorgrid.worker.owner.OwnerPolicy;
import org.favorgrid.worker.power.SleepInhibitor;
import org.favorgrid.worker.probe.AttributeProbe;
import org.favorgrid.worker.probe.BuiltInProbes;
import org.favorgrid.worker.probe.ProbeRunner;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.slot.ResourceCaps;
import org.favorgrid.worker.speed.SpeedRating;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running worker service under one key. It ties together the worker, its owner monitor, its probes and its link to
 * the peer.
 */
public final class WorkerSession implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerSession.class);

    private final WorkerSettings settings;
    private final MemberConnection member;
    private final Worker worker;
    private final WorkerLinkHandler link;
    private final OwnerMonitor ownerMonitor;
    private final ProbeRunner probes;
    private final CompletableFuture<Boolean> drained = new CompletableFuture<>();

    /** This file exists while the worker is paused, so that a restart does not resume it. */
    private final Path pausedFile;

    private OwnerPolicy.Verdict logged = new OwnerPolicy.Verdict(WorkerAvailability.OPEN, AttemptAction.RUN);

    public WorkerSession(WorkerSettings settings, Sandbox sandbox, Path keyFile, Path work) throws IOException {
        this.settings = settings;
        pausedFile = keyFile.resolveSibling("paused");
        member = new MemberConnection(keyFile);
        Credentials credentials = member.credentials();
        long free = work.toFile().getUsableSpace();
        List<Gpu> gpus = GpuFinder.onThisMachine(LOG::warn).find(settings.gpus);
        gpus.forEach(gpu -> LOG.info("it offers GPU {} ({})", gpu.id(), gpu.model()));
        var capacity = new WorkerCapacity(settings.slots, settings.memory, gpus.size(), settings.storage.orElse(free));
        ResourceCaps caps = settings.caps(free);
        if (sandbox.cgroup().isPresent()) {
            sandbox.cgroup().get().limitAll(caps.memoryBytes(), caps.processes(), capacity.slots());
        }
        worker = Worker.start(new Worker.Options(
                credentials.identity(),
                credentials.lab().name(),
                capacity,
                caps,
                sandbox,
                work.resolve("work"),
                BlobCache.open(work.resolve("cache"), settings.storage.orElse(BlobCache.DEFAULT_CAPACITY)),
                Optional.empty(),
                // The owner monitor and the probes replace this before the first link opens.
                new Message.Condition(WorkerAvailability.OPEN, List.of()),
                Long.MAX_VALUE,
                gpus));
        link = new WorkerLinkHandler(worker);
        ownerMonitor = new OwnerMonitor(
                settings.figures,
                new OwnerPolicy.Commands(Files.exists(pausedFile), false),
                () -> worker.load().oldestMillis(),
                this::apply);

        List<WorkerAttribute> fixed =
                new ArrayList<>(MachineFacts.fixed(capacity, settings.dedicated, sandbox.isSealed()));
        fixed.add(
                ThisSystem.IS_WINDOWS
                        ? MachineFacts.shares(true, List.of())
                        : MachineFacts.shares(sandbox.isSealed(), settings.shares));
        fixed.addAll(settings.attributes);
        List<AttributeProbe> chosen =
                new ArrayList<>(List.of(BuiltInProbes.machine(work, caps.diskBytes(), ownerMonitor::idleMillis)));
        Stream.of(
                        BuiltInProbes.loggedIn(),
                        BuiltInProbes.key(
                                keyFile, () -> member.credentials().chain().validUntil()),
                        BuiltInProbes.speed(keyFile.resolveSibling("speed"), SpeedRating::measure))
                .filter(probe -> settings.builtInProbes.contains(probe.name()))
                .forEach(chosen::add);
        // That probe and the engines themselves need bash.
        if (!ThisSystem.IS_WINDOWS && settings.builtInProbes.contains("engines")) {
            chosen.add(BuiltInProbes.engines(sandbox));
        }
        chosen.addAll(settings.probes);
        probes = new ProbeRunner(fixed, MachineFacts.moving(work, caps.diskBytes()), chosen);
    }

    /**
     * Works until it is stopped or drained, or another machine turns up with its key. Returns true only in that last
     * case.
     */
    @SuppressWarnings("try") // the inhibitor is only held
    public boolean work(CompletableFuture<?> stopped) {
        Credentials self = member.credentials();
        LOG.info(
                "worker {} of lab {} has {}",
                self.identity().name(),
                self.lab().name(),
                Texts.count(worker.slots(), "slot"));
        ownerMonitor.start(
                settings.dedicated
                        ? List.of()
                        : settings.detectors.create(() -> worker.load().cpuMillis()));
        probes.start(worker::advertise);
        member.stayConnected(link, link::failed);
        try (SleepInhibitor awake = SleepInhibitor.start(
                worker::isBusy,
                () -> ownerMonitor.decide().action() == AttemptAction.RUN,
                why -> LOG.warn(
                        "if this machine sleeps when idle, it will do so under running tasks ({}). A polkit rule must allow"
                                + " this user org.freedesktop.login1.inhibit-block-sleep",
                        why))) {
            CompletableFuture.anyOf(stopped, drained, worker.ended(), link.displaced)
                    .join();
        }
        if (drained.isDone()) {
            LOG.info("drained: no task is left, and every result has been collected");
        }
        return link.displaced.isDone()
                && !stopped.isDone()
                && !ownerMonitor.commands().draining();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // it only passes a completion on
    public String answer(ControlSocket.Request request) throws IOException {
        OwnerPolicy.Commands before = ownerMonitor.commands();
        switch (request) {
            case PAUSE -> {
                ownerMonitor.setCommands(new OwnerPolicy.Commands(true, before.draining()));
                Files.writeString(pausedFile, "");
            }
            case RESUME -> {
                ownerMonitor.setCommands(new OwnerPolicy.Commands(false, false));
                Files.deleteIfExists(pausedFile);
            }
            case DRAIN -> {
                ownerMonitor.setCommands(new OwnerPolicy.Commands(before.paused(), true));
                // A resume may have called it off by then.
                worker.drained().thenRun(() -> {
                    if (ownerMonitor.commands().draining()) {
                        drained.complete(true);
                    }
                });
            }
            case PROBE -> probes.runAll();
            case STATUS -> {}
        }
        return Json.line(status());
    }

    @Override
    public void close() throws IOException {
        worker.leave();
        member.close();
        ownerMonitor.close();
        try (worker) {
            probes.close();
        }
    }

    private WorkerStatus status() {
        OwnerPolicy.Verdict verdict = ownerMonitor.decide();
        return new WorkerStatus(
                member.credentials().identity().name(),
                member.credentials().lab().name(),
                link.isConnected(),
                WorkerStatus.word(verdict.availability().state()),
                verdict.availability().reason(),
                worker.slots(),
                worker.load().attempts(),
                verdict.action() == AttemptAction.SUSPEND,
                worker.uncollected(),
                ownerMonitor.health(),
                probes.health(),
                WorkerStatus.typed(probes.attributes()));
    }

    private void apply(OwnerPolicy.Verdict verdict) {
        WorkerAvailability availability = verdict.availability();
        worker.govern(availability, verdict.action());
        int attempts = worker.load().attempts();
        if (verdict.action() != logged.action() && attempts > 0) {
            String verb = switch (verdict.action()) {
                case RUN -> "resuming";
                case SUSPEND -> "suspending";
                case EVICT -> "evicting";
            };
            LOG.info("{} {}", verb, Texts.count(attempts, "task"));
        }
        String reason = availability.reason();
        if (!availability.equals(logged.availability()) && !reason.equals(OwnerPolicy.STARTING)) {
            LOG.info("{}", availability.isOpen() ? "taking tasks" + (reason.isEmpty() ? "" : "; " + reason) : reason);
        }
        logged = verdict;
    }
}

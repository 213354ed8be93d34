package org.favorgrid.worker;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.BlobCache;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.JoinedBlobs;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.favorgrid.worker.core.AttemptAction;
import org.favorgrid.worker.core.SlotAssignment;
import org.favorgrid.worker.core.WorkerCore;
import org.favorgrid.worker.gpu.Gpu;
import org.favorgrid.worker.inputs.EmbeddedJob;
import org.favorgrid.worker.inputs.InputProvider;
import org.favorgrid.worker.process.ProcessTree;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.slot.ActiveTimeClock;
import org.favorgrid.worker.slot.AttemptMonitor;
import org.favorgrid.worker.slot.ResourceCaps;
import org.favorgrid.worker.slot.SlotContext;
import org.favorgrid.worker.slot.SlotRunner;
import org.favorgrid.worker.slot.TaskResourceUsage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A worker, which runs the tasks that its peer passes on. This class owns the threads, the files and the link, and
 * carries out what {@link WorkerCore} decides.
 */
public final class Worker implements LinkHandler, AutoCloseable {
    /**
     * How a worker is set up.
     *
     * @param folder for sandboxes and kept results; emptied at start
     * @param local is present for the embedded run
     * @param endsAt when it will be stopped, by {@link EventLoop#now}; or {@link Long#MAX_VALUE}
     * @param gpus as many as the capacity says
     */
    public record Options(
            Identity self,
            String labName,
            WorkerCapacity capacity,
            ResourceCaps caps,
            Sandbox sandbox,
            Path folder,
            BlobCache cache,
            Optional<EmbeddedJob> local,
            Message.Condition condition,
            long endsAt,
            List<Gpu> gpus) {}

    private record Awaited(BooleanSupplier condition, CompletableFuture<?> met) {}

    /** What a stopping worker allows, beyond its tasks' grace, for their checkpoints to be fetched. */
    private static final long FETCH_CHECKPOINTS_MILLIS = 10_000;

    private static final long RESULT_DELAY_MILLIS = 1_000;

    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);

    private final Options options;
    private final WorkerCore core;
    private final SlotContext context;
    private final List<AttemptMonitor> monitors;
    private final ExecutorService signaller = Executors.newCachedThreadPool(DaemonThreads.named("signaller"));
    private final ScheduledExecutorService ticker = DaemonThreads.timer("clock");
    private final InputProvider inputs;
    private final List<SlotRunner> slots = new ArrayList<>();
    private final EventLoop loop = new EventLoop("worker", this::endTurn);
    private volatile @Nullable Link link;
    private volatile Attributes attributes;
    private List<WorkerAttribute> advertised;
    private volatile int uncollected;
    private String pool = "";
    private final List<Awaited> awaited = new ArrayList<>();
    private boolean closing;

    private Worker(Options options) throws IOException {
        this.options = options;
        var id = new WorkerId(options.self().lab(), options.self().name());
        FileTrees.delete(options.folder());
        Path folder = FileTrees.createPrivate(options.folder()).toRealPath();
        var timer = DaemonThreads.timer("worker-timer");
        timer.setRemoveOnCancelPolicy(true);
        advertised = withNetwork(options.condition().attributes());
        attributes = withOwnNames();
        // Both hold other jobs' files.
        Sandbox sandbox =
                options.sandbox().hiding(folder).hiding(options.cache().folder().orElse(folder));
        inputs = new InputProvider(
                id, options.cache(), () -> Optional.ofNullable(link), options.local(), sandbox::shareHolding, folder);
        context = new SlotContext(
                options.self(),
                options.labName(),
                () -> attributes,
                sandbox,
                options.local().flatMap(EmbeddedJob::runner),
                inputs,
                options.caps(),
                options.gpus(),
                Files.createDirectory(folder.resolve("slots")),
                Files.createDirectory(folder.resolve("results")),
                new ActiveTimeClock(EventLoop::now),
                timer,
                signaller);
        WorkerCapacity capacity = OpenFileLimit.fit(options.capacity());
        core = new WorkerCore(
                id,
                capacity,
                options.sandbox().isSealed(),
                new Message.Condition(options.condition().availability(), advertised),
                options.endsAt(),
                new Random().nextLong() >>> 2);
        for (int number = 0; number < capacity.slots(); number++) {
            slots.add(new SlotRunner(context));
        }
        monitors = AttemptMonitor.over(slots, context);
        if (!ProcessTree.abilities().contains(ProcessTree.Ability.MEASURE)) {
            LOG.warn("this system does not show tasks' processes, so their memory has no limit");
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the timer only posts, and ends with the worker
    public static Worker start(Options options) throws IOException {
        var worker = new Worker(options);
        worker.loop.start();
        // On a thread of its own, so that no other work of the timer's looks like a pause.
        worker.ticker.scheduleWithFixedDelay(
                worker.context.clock()::now, 0, ActiveTimeClock.TICK_MILLIS, TimeUnit.MILLISECONDS);
        worker.context
                .timer()
                .scheduleWithFixedDelay(() -> worker.loop.post(worker::reportProgress), 1, 1, TimeUnit.SECONDS);
        return worker;
    }

    /** Completes when the worker stops, exceptionally if it failed. */
    public CompletableFuture<@Nullable Void> ended() {
        return loop.ended();
    }

    /** Sets whether it takes new attempts, and what becomes of those that run. Any thread may call it. */
    public void govern(WorkerAvailability availability, AttemptAction action) {
        boolean possible =
                action != AttemptAction.SUSPEND || ProcessTree.abilities().contains(ProcessTree.Ability.SIGNAL);
        loop.post(() -> core.govern(availability, possible ? action : AttemptAction.EVICT, EventLoop.now()));
    }

    /** Replaces its attributes. Any thread may call it. */
    public void advertise(List<WorkerAttribute> latest) {
        List<WorkerAttribute> all = withNetwork(latest);
        loop.post(() -> {
            advertised = all;
            attributes = withOwnNames();
            core.advertise(all);
        });
    }

    /** Completes once it is not open, no attempt runs and every result has been collected. */
    public CompletableFuture<?> drained() {
        return when(core::isDrained);
    }

    /**
     * Begins to stop, while the link is still open. It ends the attempts, and returns when the checkpoints of those
     * that can save have been fetched, or the time for that has passed.
     */
    public void leave() {
        loop.post(() -> core.leave(EventLoop.now()));
        CompletableFuture.anyOf(when(core::canLeave), ended().exceptionally(failure -> null))
                .completeOnTimeout(
                        false, WorkerCore.LEAVING_GRACE_MILLIS + FETCH_CHECKPOINTS_MILLIS, TimeUnit.MILLISECONDS)
                .join();
    }

    /** Evicts every attempt by that time. The future completes when the checkpoints of those that can save have been fetched. */
    public CompletableFuture<?> giveWay(long deadline) {
        loop.post(() -> core.giveWay(deadline));
        return when(core::canLeave);
    }

    /** Returns its number of slots, which is less than was asked for if it may not open enough files. */
    public int slots() {
        return slots.size();
    }

    /** How many results it holds that no broker has collected. Any thread may call it. */
    public int uncollected() {
        return uncollected;
    }

    /** Whether any attempt is under way. Any thread may call it. */
    public boolean isBusy() {
        return slots.stream().anyMatch(SlotRunner::isBusy);
    }

    /** What its own tasks use now. Any thread may call it. */
    public TaskResourceUsage load() {
        return slots.stream().map(SlotRunner::load).reduce(TaskResourceUsage.NONE, TaskResourceUsage::plus);
    }

    @Override
    public void opened(Link opened) {
        loop.post(() -> {
            // What the core said while there was no link is out of date: it starts again with a hello.
            link = null;
            endTurn(EventLoop.now());
            link = opened;
            if (opened.remoteLab().isPresent()) {
                LOG.info("connected to the peer of lab {}", options.labName());
            }
            core.connected(options.cache().bulk(), EventLoop.now());
        });
    }

    @Override
    public void received(Link from, List<Message> messages) {
        // Tasks wait for some of these, and the core has no part in them.
        messages.forEach(inputs::received);
        loop.postWhenRoom(() -> {
            if (from.equals(link) && !closing) {
                messages.forEach(this::receive);
            }
        });
    }

    @Override
    public void closed(Link closed, String reason) {
        loop.post(() -> {
            if (closed.equals(link)) {
                link = null;
                core.disconnected(EventLoop.now());
                if (closed.remoteLab().isPresent()) {
                    LOG.warn("the link to the peer closed: {}", Texts.brief(reason, 300));
                }
            }
        });
    }

    @Override
    public InputStream serve(Link from, BlobRequest request) throws IOException {
        AttemptId attempt = request.origin()
                .orElseThrow(() -> new IOException("a worker serves only results"))
                .attempt();
        Path folder = resultFolder(request.job(), attempt)
                .orElseThrow(() -> new IOException("the worker no longer has that result"));
        return new JoinedBlobs(
                blob -> Files.newInputStream(folder.resolve(blob.digest())), request.blobs(), request.offset());
    }

    /** Returns the folder with an attempt's blobs, while the worker has its result. */
    public Optional<Path> resultFolder(JobId job, AttemptId attempt) throws IOException {
        return loop.ask(() -> core.receipt(job, attempt)).stream()
                .mapToObj(this::resultFolder)
                .findAny();
    }

    /** Kills what runs, and returns when no process or scratch file is left. */
    @Override
    public void close() throws IOException {
        loop.post(() -> closing = true);
        loop.close();
        Link last = link;
        if (last != null) {
            last.closeAndWait("the worker was stopped");
        }
        slots.stream().map(SlotRunner::shutDown).toList().forEach(CompletableFuture::join);
        monitors.forEach(AttemptMonitor::close);
        signaller.shutdownNow();
        ticker.shutdownNow();
        context.timer().shutdownNow();
        inputs.close();
        FileTrees.delete(options.folder());
    }

    private long endTurn(long now) {
        List<Message> outbox = new ArrayList<>();
        Map<JobId, List<Attempt>> queued = new HashMap<>();
        for (WorkerCore.Effect effect : core.drain(now)) {
            if (effect instanceof WorkerCore.Effect.Send send) {
                outbox.add(send.message());
            } else if (effect instanceof WorkerCore.Effect.Start start) {
                begin(start.slot(), start.assignment());
            } else if (effect instanceof WorkerCore.Effect.Prefetch next) {
                queued.computeIfAbsent(next.job(), job -> new ArrayList<>()).add(next.attempt());
            } else if (effect instanceof WorkerCore.Effect.Kill kill) {
                slots.get(kill.slot()).kill();
            } else if (effect instanceof WorkerCore.Effect.Suspend suspend) {
                slots.get(suspend.slot()).suspend(suspend.suspended());
            } else if (effect instanceof WorkerCore.Effect.Save save) {
                slots.get(save.slot()).save();
            } else if (effect instanceof WorkerCore.Effect.Vacate vacate) {
                slots.get(vacate.slot()).vacate();
            } else if (effect instanceof WorkerCore.Effect.Keep keep) {
                keep.blobs()
                        .forEach(blob -> options.cache()
                                .adopt(
                                        keep.job().owner(),
                                        blob,
                                        resultFolder(keep.receipt()).resolve(blob.digest())));
            } else if (effect instanceof WorkerCore.Effect.Discard discard) {
                Path files = resultFolder(discard.receipt());
                // Most results have none, and this is the cheapest way to ask.
                if (files.toFile().exists()) {
                    FileTrees.deleteQuietly(files);
                }
            }
        }
        queued.forEach(inputs::prefetch);
        uncollected = core.uncollected();
        Link current = link;
        if (current != null && !outbox.isEmpty()) {
            current.send(outbox);
        }
        awaited.removeIf(each -> each.met().isDone()
                || (each.condition().getAsBoolean() && each.met().complete(null)));
        return core.nextWake();
    }

    private void begin(int slot, SlotAssignment assignment) {
        slots.get(slot).start(assignment, result -> finished(slot, result));
        monitors.forEach(AttemptMonitor::wake);
    }

    private CompletableFuture<?> when(BooleanSupplier condition) {
        var met = new CompletableFuture<Void>();
        loop.post(() -> awaited.add(new Awaited(condition, met)));
        return met;
    }

    /** Adds the attribute that tells the peer that its own lab's tasks can have effects here beyond their outputs. */
    private List<WorkerAttribute> withNetwork(List<WorkerAttribute> given) {
        return options.sandbox().hasNetwork()
                ? Stream.concat(
                                given.stream()
                                        .filter(each -> !each.name().equalsIgnoreCase("network"))
                                        .limit(WorkerAttribute.MAX_COUNT - 1),
                                Stream.of(WorkerAttribute.of("network", true)))
                        .toList()
                : List.copyOf(given);
    }

    private Attributes withOwnNames() {
        return Attributes.ofWorker(advertised, options.self().name(), options.labName(), pool);
    }

    private void receive(Message message) {
        if (message instanceof Message.InPool placed) {
            pool = placed.pool();
            attributes = withOwnNames();
        } else {
            core.received(message, EventLoop.now());
        }
    }

    /**
     * Passes a result to the core. A cluster takes a node back by signalling every process on it, so a task may die of
     * that before this process has heard. A pilot therefore holds each result back for a moment.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // the timer only posts, and ends with the worker
    private void finished(int slot, AttemptResult result) {
        Runnable report = () -> loop.runOrPost(() -> core.finished(slot, result, EventLoop.now()));
        boolean good = result.outcome() == AttemptOutcome.SUCCEEDED || result.outcome() == AttemptOutcome.CHECKPOINTED;
        long delay = good ? Math.min(RESULT_DELAY_MILLIS, result.millis() / 50) : RESULT_DELAY_MILLIS;
        if (delay == 0 || options.endsAt() == Long.MAX_VALUE) {
            report.run();
        } else {
            context.timer().schedule(report, delay, TimeUnit.MILLISECONDS);
        }
    }

    private void reportProgress() {
        inputs.reportProgress();
        for (int number = 0; link != null && number < slots.size(); number++) {
            for (WorkerReport.Printed newOutput : slots.get(number).newOutput()) {
                core.printed(number, newOutput);
            }
        }
    }

    private Path resultFolder(long receipt) {
        return context.results().resolve(Long.toString(receipt));
    }
}

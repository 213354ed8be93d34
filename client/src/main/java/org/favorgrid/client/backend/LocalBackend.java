package org.favorgrid.client.backend;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.favorgrid.broker.Broker;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.peer.Peer;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.BlobCache;
import org.favorgrid.store.ErrorText;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.LocalDisk;
import org.favorgrid.transport.link.MemoryLink;
import org.favorgrid.worker.Worker;
import org.favorgrid.worker.gpu.Gpu;
import org.favorgrid.worker.gpu.GpuFinder;
import org.favorgrid.worker.inputs.EmbeddedJob;
import org.favorgrid.worker.machine.MachineFacts;
import org.favorgrid.worker.power.SleepInhibitor;
import org.favorgrid.worker.runner.TaskRunner;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.slot.ResourceCaps;
import org.jspecify.annotations.Nullable;

/** A peer and a worker inside this process, joined by in-memory links. It opens no port. */
final class LocalBackend implements JobBackend {
    private static final String NAME = "local";
    private static final LabId LAB = new LabId("0".repeat(32));

    private final JobRequest request;
    private final FavorHome home;
    private final JobStateDirectory folder;
    private final Consumer<String> notes;
    private final Optional<TaskRunner> runner;

    /** Trying bubblewrap and FUSE takes a moment, which planning can overlap. */
    private final CompletableFuture<Sandbox> sandbox;

    private @Nullable Peer peer;
    private @Nullable Worker worker;
    private @Nullable SleepInhibitor awake;

    /** The consumer turns this process's environment into that of the tasks. */
    LocalBackend(
            FavorHome home,
            JobRequest request,
            JobStateDirectory folder,
            Consumer<String> notes,
            Consumer<Map<String, String>> environment,
            Optional<TaskRunner> runner) {
        this.runner = runner;
        this.home = home;
        this.notes = notes;
        this.request = request;
        this.folder = folder;
        sandbox = request.mode() == FolderAccess.Mode.IN_PLACE
                ? CompletableFuture.completedFuture(Sandbox.inPlace(environment))
                : CompletableFuture.supplyAsync(() -> Sandbox.usersOwn(environment));
    }

    @Override
    public Identity user() {
        return new Identity(LAB, Role.USER, NAME);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // the callback is the point
    public void connect(Broker broker, List<TaskProfile> taskGroups) throws IOException {
        // Looking at the machine takes time that most jobs need not pay.
        boolean asks = taskGroups.stream()
                .anyMatch(group -> !group.needs().equals(TaskNeeds.NONE)
                        || !group.conditions().isEmpty());
        List<Gpu> gpus = taskGroups.stream().anyMatch(LocalBackend::mayUseGpus)
                ? GpuFinder.onThisMachine(warning -> notes.accept("Note: " + warning + "."))
                        .find(Optional.empty())
                : List.of();
        WorkerCapacity capacity = asks
                ? new WorkerCapacity(
                        Math.max(request.maxRunning(), MachineFacts.cores()),
                        MachineFacts.memory(),
                        gpus.size(),
                        folder.root().toFile().getUsableSpace())
                : WorkerCapacity.of(request.maxRunning());
        List<WorkerAttribute> attributes = asks
                ? Stream.concat(
                                MachineFacts.fixed(capacity, true, false).stream(),
                                MachineFacts.moving(folder.root()).stream())
                        .toList()
                : List.of();
        var lab = new Identity(LAB, Role.PEER, NAME);
        var self = new Identity(LAB, Role.WORKER, NAME);
        if (request.mode() == FolderAccess.Mode.WHOLE && !sandbox.join().hasNamespaces()) {
            notes.accept(
                    "Note: bubblewrap does not work here ("
                            + sandbox.join().whyCopied().orElse("")
                            + "), so tasks run in copies of the folder at another path. An absolute path in a script reaches the real folder.");
        }
        // Inside the job folder, it would be covered by the tasks' view of that.
        Path scratch = LocalDisk.folderFor(
                folder.scratch(), place -> !place.startsWith(request.folder()) && LocalDisk.isLocal(place));
        peer = Peer.embedded(lab);
        worker = Worker.start(new Worker.Options(
                self,
                NAME,
                capacity,
                ResourceCaps.NONE,
                sandbox.join(),
                scratch,
                BlobCache.none(),
                Optional.of(new EmbeddedJob(broker.localFolder(), home.layers(), runner)),
                new Message.Condition(WorkerAvailability.OPEN, attributes),
                Long.MAX_VALUE,
                gpus));
        // Over SSH the lock is always refused, and that is mostly on servers, so a refusal is not worth a note.
        awake = SleepInhibitor.start(worker::isBusy, () -> true, refusal -> {});
        CompletableFuture.anyOf(peer.ended(), worker.ended()).exceptionally(failure -> {
            broker.stop(JobState.FAILED, ErrorText.of(failure));
            return failure;
        });
        broker.takeResultsFrom(worker::resultFolder);
        MemoryLink.connect(self, worker, lab, peer);
        MemoryLink.connect(user(), broker, lab, peer);
    }

    /** Asking the driver can take seconds, so it is done only for tasks that want GPUs or whose expressions mention them. */
    private static boolean mayUseGpus(TaskProfile group) {
        return group.needs().shape().gpus() > 0
                || Stream.concat(
                                group.needs().requirements().stream().map(TaskNeeds.Requirement::expression),
                                group.conditions().stream())
                        .anyMatch(expression ->
                                expression.toLowerCase(Locale.ROOT).contains("gpus"));
    }

    @Override
    public void close() throws IOException {
        if (awake != null) {
            awake.close();
        }
        if (worker != null) {
            worker.close();
            worker = null;
            LocalDisk.delete(folder.scratch());
        }
        if (peer != null) {
            peer.close();
            peer = null;
        }
    }
}

package org.favorgrid.cli.job;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.favorgrid.broker.Broker;
import org.favorgrid.broker.describe.Profile;
import org.favorgrid.broker.journal.JobFolder;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.plan.JobRequest;
import org.favorgrid.cli.Main;
import org.favorgrid.cli.Terminal;
import org.favorgrid.cli.UsersEnvironment;
import org.favorgrid.peer.Peer;
import org.favorgrid.protocol.Attribute;
import org.favorgrid.protocol.Availability;
import org.favorgrid.protocol.Capacity;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Needs;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.BlobCache;
import org.favorgrid.store.LocalDisk;
import org.favorgrid.transport.link.MemoryLink;
import org.favorgrid.worker.Worker;
import org.favorgrid.worker.machine.MachineFacts;
import org.favorgrid.worker.slot.Caps;
import org.favorgrid.worker.slot.Sandbox;
import org.jspecify.annotations.Nullable;

/** A peer and a worker inside this process, joined by in-memory links. It opens no port. */
final class LocalVenue implements Venue {
    private static final String NAME = "local";
    private static final LabId LAB = new LabId("0".repeat(32));

    private final JobRequest request;
    private final JobFolder folder;

    /** Trying bubblewrap and FUSE takes a moment, which planning can overlap. */
    private final CompletableFuture<Sandbox> sandbox;

    private @Nullable Peer peer;
    private @Nullable Worker worker;

    LocalVenue(JobRequest request, JobFolder folder) {
        this.request = request;
        this.folder = folder;
        sandbox = request.mode() == FolderAccess.Mode.IN_PLACE
                ? CompletableFuture.completedFuture(Sandbox.inPlace(UsersEnvironment::restore))
                : CompletableFuture.supplyAsync(() -> Sandbox.usersOwn(UsersEnvironment::restore));
    }

    @Override
    public Identity user() {
        return new Identity(LAB, Role.USER, NAME);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // the callback is the point
    public void connect(Broker broker, List<Profile> parts) throws IOException {
        // Looking at the machine takes time that most jobs need not pay.
        boolean asks = parts.stream()
                .anyMatch(part ->
                        !part.needs().equals(Needs.NONE) || !part.conditions().isEmpty());
        Capacity capacity = asks
                ? new Capacity(
                        Math.max(request.mostAtOnce(), MachineFacts.cores()),
                        MachineFacts.memory(),
                        MachineFacts.gpus(),
                        folder.root().toFile().getUsableSpace())
                : Capacity.of(request.mostAtOnce());
        List<Attribute> attributes = asks
                ? Stream.concat(
                                MachineFacts.fixed(capacity, true, false).stream(),
                                MachineFacts.moving(folder.root()).stream())
                        .toList()
                : List.of();
        var lab = new Identity(LAB, Role.PEER, NAME);
        var self = new Identity(LAB, Role.WORKER, NAME);
        if (request.mode() == FolderAccess.Mode.WHOLE && !sandbox.join().hasNamespaces()) {
            Terminal.say(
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
                Caps.NONE,
                sandbox.join(),
                scratch,
                BlobCache.none(),
                Optional.of(broker.localFolder()),
                new Message.Condition(Availability.OPEN, attributes),
                Long.MAX_VALUE));
        CompletableFuture.anyOf(peer.ended(), worker.ended()).exceptionally(failure -> {
            broker.stop(JobState.FAILED, Main.describe(failure));
            return failure;
        });
        MemoryLink.connect(self, worker, lab, peer);
        MemoryLink.connect(user(), broker, lab, peer);
    }

    @Override
    public void close() throws IOException {
        if (worker != null) {
            worker.close();
            LocalDisk.delete(folder.scratch());
        }
        if (peer != null) {
            peer.close();
        }
    }
}

package org.favorgrid.web.snapshot;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.identity.LabChain;
import org.favorgrid.peer.lab.PeerHandle;
import org.favorgrid.peer.lab.PeerSettings;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.peer.view.PeerView;
import org.favorgrid.web.access.JobLinks;
import org.favorgrid.web.access.Viewer;
import org.jspecify.annotations.Nullable;

/**
 * Holds the latest {@link LabSnapshot} for viewers, for operators and for each user who has signed in. It asks the peer for a new view about once a
 * second at most, however many people are looking.
 */
public final class SnapshotCache {
    /** A view is kept this long, and a millisecond more for each worker and for every ten jobs, since a larger one costs more. */
    private static final long FRESH_MILLIS = 1000;

    private static final long PATIENCE_SECONDS = 5;

    private final LabChain self;
    private final PeerSettings settings;
    private final MemberDatabase database;
    private final PeerHandle lab;
    private final Supplier<List<JobView>> pastJobs;
    private final JobLinks links;
    private final ReentrantLock lock = new ReentrantLock();
    private final Map<Viewer, LabSnapshot> snapshots = new HashMap<>();
    private @Nullable PeerView view;
    private @Nullable MemberSnapshot members;
    private List<JobView> past = List.of();
    private long freshUntil;
    private volatile boolean outdated;

    public SnapshotCache(
            LabChain self,
            PeerSettings settings,
            MemberDatabase database,
            PeerHandle lab,
            Supplier<List<JobView>> pastJobs,
            JobLinks links) {
        this.pastJobs = pastJobs;
        this.links = links;
        this.self = self;
        this.settings = settings;
        this.database = database;
        this.lab = lab;
    }

    public PeerView view() throws IOException {
        return withView(Function.identity());
    }

    public LabSnapshot snapshot(Viewer viewer) throws IOException {
        return withView(fresh -> snapshots.computeIfAbsent(viewer, key -> {
            if (members == null) {
                members = database.with(tables -> MemberSnapshot.of(self.name(), fresh, tables));
            }
            return new LabSnapshot(
                    self.id(), settings, fresh, lab.reach(), past, members, links, new ViewerRights(viewer, members));
        }));
    }

    /** Someone has changed something, and expects to see it. */
    public void outdate() {
        outdated = true;
    }

    private <T> T withView(Function<PeerView, T> reader) throws IOException {
        try {
            if (!lock.tryLock(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
                throw new IOException("the peer does not answer");
            }
        } catch (InterruptedException e) {
            throw new IOException("interrupted", e);
        }
        try {
            if (view == null || outdated || EventLoop.now() >= freshUntil) {
                outdated = false;
                // Both are taken on the peer's thread, so that a job that is just ending is in exactly one.
                Map.Entry<PeerView, List<JobView>> both =
                        lab.ask(core -> Map.entry(core.view(EventLoop.now()), pastJobs.get()));
                view = both.getKey();
                past = both.getValue();
                freshUntil = EventLoop.now()
                        + FRESH_MILLIS
                        + view.workers().size()
                        + (view.jobs().size() + past.size()) / 10;
                members = null;
                snapshots.clear();
            }
            return reader.apply(view);
        } finally {
            lock.unlock();
        }
    }
}

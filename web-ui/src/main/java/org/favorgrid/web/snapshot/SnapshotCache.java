package org.favorgrid.web.snapshot;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.identity.LabChain;
import org.favorgrid.peer.lab.PeerSettings;
import org.favorgrid.peer.lab.RunningLab;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.view.PeerView;
import org.jspecify.annotations.Nullable;

/** Asks the peer for its view at a bounded rate, however many are looking. */
public final class SnapshotCache {
    /** A larger lab's view costs more, so it is kept longer: this, and a millisecond for each worker and job. */
    private static final long FRESH_MILLIS = 1000;

    private static final long PATIENCE_SECONDS = 5;

    private final LabChain self;
    private final PeerSettings settings;
    private final MemberDatabase register;
    private final RunningLab lab;
    private final ReentrantLock lock = new ReentrantLock();
    private final Map<Boolean, LabSnapshot> scenes = new HashMap<>();
    private @Nullable PeerView view;
    private @Nullable MemberSnapshot roster;
    private long freshUntil;
    private volatile boolean outdated;

    public SnapshotCache(LabChain self, PeerSettings settings, MemberDatabase register, RunningLab lab) {
        this.self = self;
        this.settings = settings;
        this.register = register;
        this.lab = lab;
    }

    public PeerView view() throws IOException {
        return withView(Function.identity());
    }

    public LabSnapshot scene(boolean operator) throws IOException {
        return withView(fresh -> scenes.computeIfAbsent(operator, key -> {
            if (roster == null) {
                roster = register.with(tables -> MemberSnapshot.of(self.name(), fresh, tables));
            }
            return new LabSnapshot(self.id(), settings, fresh, roster, new ViewerRights(operator, roster));
        }));
    }

    /** An operator has changed something, and expects to see it. */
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
                view = lab.ask(core -> core.view(EventLoop.now()));
                freshUntil = EventLoop.now()
                        + FRESH_MILLIS
                        + view.hosts().size()
                        + view.jobs().size();
                roster = null;
                scenes.clear();
            }
            return reader.apply(view);
        } finally {
            lock.unlock();
        }
    }
}

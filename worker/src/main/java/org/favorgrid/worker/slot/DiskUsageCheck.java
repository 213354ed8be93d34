package org.favorgrid.worker.slot;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongSupplier;
import org.favorgrid.base.loop.EventLoop;

/** Measures what the attempts have written, and stops those past the cap or about to fill the disk. */
final class DiskUsageCheck implements AttemptMonitor.Round {
    /** What is left for the machine's owner, whatever the cap. */
    private static final long RESERVE_BYTES = 256 << 20;

    /** Less than this is what a machine writes by itself. */
    private static final long NOTICEABLE_BYTES = 1 << 20;

    private static final long PAUSE_MILLIS = 100;
    private static final long WALK_PAUSE_MILLIS = 1000;

    /** Walks that nothing calls for take at most one part in so many of the time. */
    private static final int THRIFT = 100;

    private final long cap;
    private final LongSupplier freeSpace;
    private long freeAtWalk;
    private long usedAtWalk;
    private long nextWalk;

    DiskUsageCheck(long cap, LongSupplier freeSpace) {
        this.cap = cap;
        this.freeSpace = freeSpace;
    }

    /** The disk's free space is quick to read, and tells when a walk cannot wait. */
    @Override
    public long look(List<AttemptProcess> running) {
        long began = EventLoop.now();
        long free = freeSpace.getAsLong();
        long taken = freeAtWalk - free;
        boolean filling = free < RESERVE_BYTES && taken > NOTICEABLE_BYTES;
        if (running.stream().allMatch(AttemptProcess::isSuspended)
                || (began < nextWalk && usedAtWalk + taken <= cap && !filling)) {
            return PAUSE_MILLIS;
        }
        List<OveruseRule.Claim<AttemptProcess>> claims = new ArrayList<>();
        for (AttemptProcess run : running) {
            run.session().ifPresent(session -> claims.add(new OveruseRule.Claim<>(run, written(run, session), 0)));
        }
        OveruseRule.find(claims, cap).forEach((run, limit) -> run.stop(ExitClassifier.tooMuchDisk(limit, cap)));
        if (filling) {
            claims.stream()
                    .max(Comparator.comparingLong(OveruseRule.Claim::used))
                    .ifPresent(most -> most.attempt()
                            .stop(ExitClassifier.Verdict.workerFault("the worker's disk is nearly full")));
        }
        freeAtWalk = free;
        usedAtWalk = claims.stream().mapToLong(OveruseRule.Claim::used).sum();
        nextWalk = began + Math.max(WALK_PAUSE_MILLIS, THRIFT * (EventLoop.now() - began));
        return PAUSE_MILLIS;
    }

    private static long written(AttemptProcess run, SandboxSession session) {
        return session.workspace().writtenBytes(session.folders().diskBytes()) + run.out.size();
    }
}

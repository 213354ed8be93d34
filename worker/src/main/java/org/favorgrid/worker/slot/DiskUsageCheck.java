package org.favorgrid.worker.slot;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongSupplier;
import org.favorgrid.base.loop.EventLoop;

/** Measures what the attempts have written to disk, and stops those that are past the cap or about to fill the disk. */
final class DiskUsageCheck implements AttemptMonitor.Check {
    /** What is left for the machine's owner, whatever the cap. */
    private static final long RESERVE_BYTES = 256 << 20;

    /** Smaller changes in free space are put down to the machine's other programs. */
    private static final long NOTICEABLE_BYTES = 1 << 20;

    private static final long PAUSE_MILLIS = 100;
    private static final long WALK_PAUSE_MILLIS = 1000;

    /** The pause after a walk over the files is at least this many times as long as the walk took. */
    private static final int PAUSE_FACTOR = 100;

    private final long cap;
    private final LongSupplier freeSpace;
    private long freeAtWalk;
    private long usedAtWalk;
    private long nextWalk;

    DiskUsageCheck(long cap, LongSupplier freeSpace) {
        this.cap = cap;
        this.freeSpace = freeSpace;
    }

    /**
     * Reads the disk's free space, which is quick, and walks the files only when that calls for it or a walk is due.
     */
    @Override
    public long measureAndEnforce(List<AttemptProcess> running) {
        long began = EventLoop.now();
        long free = freeSpace.getAsLong();
        long taken = freeAtWalk - free;
        boolean filling = free < RESERVE_BYTES && taken > NOTICEABLE_BYTES;
        if (running.stream().allMatch(AttemptProcess::isSuspended)
                || (began < nextWalk && usedAtWalk + taken <= cap && !filling)) {
            return PAUSE_MILLIS;
        }
        List<OveruseRule.Claim<AttemptProcess>> claims = new ArrayList<>();
        for (AttemptProcess process : running) {
            process.session()
                    .ifPresent(session -> claims.add(new OveruseRule.Claim<>(process, written(process, session), 0)));
        }
        OveruseRule.find(claims, cap).forEach((process, limit) -> process.stop(ExitClassifier.tooMuchDisk(limit, cap)));
        if (filling) {
            claims.stream()
                    .max(Comparator.comparingLong(OveruseRule.Claim::used))
                    .ifPresent(most -> most.attempt()
                            .stop(ExitClassifier.Verdict.workerFault("the worker's disk is nearly full")));
        }
        freeAtWalk = free;
        usedAtWalk = claims.stream().mapToLong(OveruseRule.Claim::used).sum();
        nextWalk = began + Math.max(WALK_PAUSE_MILLIS, PAUSE_FACTOR * (EventLoop.now() - began));
        return PAUSE_MILLIS;
    }

    private static long written(AttemptProcess process, SandboxSession session) {
        return session.workspace().writtenBytes(session.folders().diskBytes()) + process.out.size();
    }
}

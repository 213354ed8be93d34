package org.favorgrid.replication;

import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;

/**
 * Decides which workers a task should avoid when it waits again. It avoids as many doubtful workers as it can while some worker is
 * left. If it must, it first allows the labs where nothing has succeeded, then the workers that keep failing or could not run the
 * task, and last the workers on which the task itself failed.
 */
public final class RetryPlacement {
    /** The workers that the task group may use. */
    public interface Workers {
        /** Whether one of these labs has an available worker that the list does not bar. */
        boolean anyBeyond(AvoidList barred, Predicate<LabId> labs);

        /** Whether a worker that the list does not bar is drained, paused or in use by its owner. */
        boolean anyHeldUpBeyond(AvoidList barred);

        /** Whether more workers may soon be known, because the link to the peer has only just been restored. */
        boolean mayBeIncomplete();

        default boolean anyBeyond(AvoidList barred) {
            return anyBeyond(barred, lab -> true);
        }
    }

    /**
     * A task that is to wait again.
     *
     * @param forbidden where it may never go
     * @param failedOn where it failed by its own fault
     * @param faultedOn where the worker could not run it
     * @param hadWorker whether a worker that has not failed it has been available since its last failure
     */
    public record Retry(
            AvoidList forbidden, Set<WorkerId> failedOn, Set<WorkerId> faultedOn, int failures, boolean hadWorker) {}

    /** The workers to avoid, and whether all the others are held up for now. */
    public record Placement(AvoidList avoid, boolean heldUp) {}

    private final Workers workers;
    private final FaultyWorkerDetector blame;
    private final boolean onSameWorker;

    /** With {@code onSameWorker}, a task goes back to a worker on which it failed if there is no other. */
    public RetryPlacement(Workers workers, FaultyWorkerDetector blame, boolean onSameWorker) {
        this.workers = workers;
        this.blame = blame;
        this.onSameWorker = onSameWorker;
    }

    /** Returns nothing if no worker is left to try, so that the task fails. */
    public Optional<Placement> place(Retry retry) {
        boolean hasFailed = retry.failures() > 0;
        AvoidList tried = retry.forbidden().and(retry.failedOn(), Set.of());
        AvoidList doubtfulWorkers =
                tried.and(retry.faultedOn(), Set.of()).and(hasFailed ? blame.failingWorkers() : Set.of(), Set.of());
        AvoidList doubtfulLabs = doubtfulWorkers.and(Set.of(), hasFailed ? blame.failingLabs() : Set.of());
        if (!doubtfulLabs.equals(doubtfulWorkers) && workers.anyBeyond(doubtfulLabs, blame::isProven)) {
            return avoiding(doubtfulLabs);
        }
        if (doubtfulWorkers.equals(retry.forbidden()) || workers.anyBeyond(doubtfulWorkers)) {
            return avoiding(doubtfulWorkers);
        }
        if (retry.failedOn().isEmpty() || workers.mayBeIncomplete() || workers.anyBeyond(tried)) {
            return avoiding(tried);
        }
        if (onSameWorker) {
            return avoiding(retry.forbidden());
        }
        // Only a retry that had a worker waits for it to return. Otherwise every bad task would wait until the desktops
        // are free.
        return retry.hadWorker() && workers.anyHeldUpBeyond(tried)
                ? Optional.of(new Placement(tried, true))
                : Optional.empty();
    }

    private static Optional<Placement> avoiding(AvoidList avoid) {
        return Optional.of(new Placement(avoid, false));
    }
}

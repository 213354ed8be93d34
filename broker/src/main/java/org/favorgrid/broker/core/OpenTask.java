package org.favorgrid.broker.core;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.WorkerId;
import org.jspecify.annotations.Nullable;

/** A task in the core's window: it has no result yet. */
final class OpenTask {
    /** A success that awaits comparison with others. */
    record Entrant(WorkerId site, AttemptResult result, String digest) {}

    final SchedulableTask task;
    final List<SentAttempt> tries = new ArrayList<>(1);
    final List<Entrant> entrants = new ArrayList<>(0);

    /** Where it failed by its own fault, where a worker could not run it, and where its inputs would not fit. */
    final Set<WorkerId> failedOn = new HashSet<>(0);

    final Set<WorkerId> faultedOn = new HashSet<>(0);
    final Set<WorkerId> tooLargeFor = new HashSet<>(0);

    /** Results already counted, since a worker repeats one until it is told to forget it. */
    final Set<AttemptId> counted = new HashSet<>(0);

    /** It needs files that are not named, so no other lab may run it. */
    boolean staysAtHome;

    /** Its last attempt that was void for that. */
    @Nullable
    AttemptId voided;

    int started;
    int failures;
    int losses;

    Checkpoint checkpoint;

    /** What it had saved last, and how many times in a row it has saved just that. */
    String saved = "";

    int savedAlike;

    /** The serial of the attempt that saved its checkpoint, if that was in this run. */
    long savedBy;

    @Nullable
    AttemptId lastFailure;

    /** How many failures it had when a worker was last there for its retry. */
    int failuresWhenQueued;

    /** Why it cannot go just anywhere. */
    String restriction = "";

    OpenTask(SchedulableTask task) {
        this.task = task;
        this.started = task.attempts();
        this.checkpoint = task.checkpoint();
        this.staysAtHome = task.staysAtHome();
    }

    boolean goesAnywhere() {
        return failedOn.isEmpty() && faultedOn.isEmpty() && tooLargeFor.isEmpty() && entrants.isEmpty() && !staysAtHome;
    }
}

package org.favorgrid.broker.core;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.SchedulingContext;
import org.jspecify.annotations.Nullable;

/** A task that has been read from the journal and has no result yet, with what has happened to it in this run. */
final class OpenTask implements SchedulingContext.Task {
    /** A successful result that waits to be compared with another, for {@code --verify}. */
    record UncheckedResult(WorkerId site, AttemptResult result, String digest) {}

    final SchedulableTask spec;
    final List<SentAttempt> attempts = new ArrayList<>(1);
    final List<UncheckedResult> unchecked = new ArrayList<>(0);

    /** The workers on which it failed by its own fault. */
    final Set<WorkerId> failedOn = new HashSet<>(0);

    /** The workers that could not run it. */
    final Set<WorkerId> faultedOn = new HashSet<>(0);

    /** The workers that have no room for its inputs, or do not let it run for long enough. */
    final Set<WorkerId> tooLargeFor = new HashSet<>(0);

    /** The attempts whose results have been counted. A worker repeats a result until it is told to forget it. */
    final Set<AttemptId> counted = new HashSet<>(0);

    /** Whether it needs files that are not named, so that no other lab may run it. */
    boolean staysAtHome;

    /** Its last attempt that was void for lack of such files. */
    @Nullable
    AttemptId lastVoid;

    /** Whether it has failed in another lab, which lacks some of the job's software, and the own lab is to try it next. */
    boolean triesAtHome;

    /** Whether it has failed with all of the job's software, so that its failures elsewhere need no other explanation. */
    boolean failedAtHome;

    /** The longest time limit of a lease that has stopped it, or zero, and the attempt that was stopped last. */
    long outlastedMillis;

    @Nullable
    AttemptId lastOverTime;

    /** How many of its attempts have started, in all runs. */
    int started;

    int failures;

    /** How many running attempts it has lost through their workers' fault since its last checkpoint. */
    int losses;

    Checkpoint checkpoint;

    /** The digest of the files that it saved last, and how many times in a row it has saved the same again. */
    String checkpointDigest = "";

    int sameCheckpoints;

    /** The serial of the attempt that saved its checkpoint, if that was in this run. */
    long checkpointSerial;

    @Nullable
    AttemptId lastFailure;

    /** How many failures it had when a worker was last available for its retry. */
    int failuresWithWorker;

    /** Tells the user why it cannot go just anywhere. */
    String restriction = "";

    OpenTask(SchedulableTask spec) {
        this.spec = spec;
        this.started = spec.attempts();
        this.checkpoint = spec.checkpoint();
        this.staysAtHome = spec.staysAtHome();
    }

    @Override
    public int number() {
        return spec.number();
    }

    @Override
    public long inputBytes() {
        return spec.inputBytes();
    }

    @Override
    public long outlastedMillis() {
        return outlastedMillis;
    }

    @Override
    public List<Blob> bulk() {
        return spec.bulk();
    }

    @Override
    public List<SentAttempt> attempts() {
        return attempts;
    }

    @Override
    public boolean staysAtHome() {
        return staysAtHome || triesAtHome;
    }

    @Override
    public boolean goesAnywhere() {
        return failedOn.isEmpty()
                && faultedOn.isEmpty()
                && tooLargeFor.isEmpty()
                && unchecked.isEmpty()
                && !staysAtHome();
    }
}

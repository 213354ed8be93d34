package org.favorgrid.simulator.grid;

import java.util.List;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Manifest;

/** Says how long a simulated worker takes for its tasks, and what results it returns. */
public interface MachineModel {
    /** Returns how long the work takes if it starts now. Work is measured in milliseconds at speed 1. */
    long millisFor(long work, long now);

    /** Returns the result that the machine reports for an attempt that took the given time. */
    default AttemptResult report(AttemptId attempt, long millis, boolean succeeds) {
        return new AttemptResult(
                attempt,
                succeeds ? AttemptOutcome.SUCCEEDED : AttemptOutcome.FAILED,
                succeeds ? 0 : 1,
                succeeds ? "" : "exit 1",
                millis,
                0,
                Blob.EMPTY,
                Blob.EMPTY,
                Manifest.EMPTY,
                List.of());
    }

    static MachineModel steady(double speed) {
        return (work, now) -> Math.round(work / speed);
    }
}

package org.favorgrid.simulator.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.simulator.grid.MachineModel;

/**
 * A simulated machine whose results can be checked, since each task prints its own number. Of every three tasks, one
 * leaves no file, one leaves a file that travels in its result message, and one leaves a file that must be fetched.
 *
 * @param lies whether it prints a wrong number, which is always the same for a given task
 */
record CheckableMachine(double speed, boolean lies) implements MachineModel {
    static boolean isRight(AttemptResult result) {
        return result.outcome() == AttemptOutcome.SUCCEEDED
                && result.stdout().equals(Blob.of(text(result.attempt(), false)));
    }

    @Override
    public long millisFor(long work, long now) {
        return Math.round(work / speed);
    }

    @Override
    public AttemptResult report(AttemptId attempt, long millis, boolean succeeds) {
        if (!succeeds) {
            return MachineModel.super.report(attempt, millis, false);
        }
        byte[] text = text(attempt, lies);
        Blob blob = Blob.of(text);
        int kind = attempt.task() % 3;
        return new AttemptResult(
                attempt,
                AttemptOutcome.SUCCEEDED,
                0,
                "",
                millis,
                0,
                blob,
                Blob.EMPTY,
                kind == 0 ? Manifest.EMPTY : new Manifest(List.of(ManifestEntry.file("out", blob, 0644, 0)), List.of()),
                kind == 2 ? List.of() : List.of(new Bytes(text)));
    }

    private static byte[] text(AttemptId attempt, boolean lies) {
        return Integer.toString(lies ? -attempt.task() : attempt.task()).getBytes(UTF_8);
    }
}

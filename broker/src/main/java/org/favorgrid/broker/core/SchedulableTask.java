package org.favorgrid.broker.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.HeapEstimate;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.protocol.WindowsCommand;
import org.favorgrid.protocol.WorkerId;

/**
 * What the core needs to know of a task in order to send it to a worker.
 *
 * @param key a secret hash, which changes whenever the command or an input does
 * @param attempts how many attempts have started in earlier runs
 * @param bulk its few largest inputs
 * @param staysAtHome whether its checkpoint holds what other labs may not see
 * @param checked whether the job has a command that checks its result at home
 */
public record SchedulableTask(
        int number,
        long key,
        int attempts,
        String script,
        Optional<WindowsCommand> windows,
        Manifest inputs,
        long inputBytes,
        List<Blob> bulk,
        OutputSelection outputs,
        Checkpoint checkpoint,
        boolean staysAtHome,
        boolean checked) {
    /** Estimates the memory that the task takes. */
    long footprint() {
        return HeapEstimate.of(script)
                + windows.map(WindowsCommand::footprint).orElse(0L)
                + HeapEstimate.of(inputs)
                + HeapEstimate.of(outputs.required())
                + HeapEstimate.of(outputs.optional())
                + HeapEstimate.of(outputs.checkpoint())
                + HeapEstimate.of(outputs.appends());
    }

    /** Computes the seal of an attempt's id, which ties the attempt to this task and this worker. */
    long seal(long serial, WorkerId site) {
        MessageDigest digest = Blob.newDigest();
        digest.update(ByteBuffer.allocate(20)
                .putInt(number)
                .putLong(key)
                .putLong(serial)
                .array());
        digest.update(site.lab().hex().getBytes(UTF_8));
        return ByteBuffer.wrap(digest.digest(site.worker().getBytes(UTF_8))).getLong();
    }

    /** Returns a number from 0 to 1 that the worker cannot foresee, to decide whether its result is checked. */
    double draw(WorkerId site) {
        return (double) (seal(-1, site) >>> 11) / (1L << 53);
    }
}

package org.favorgrid.worker.slot;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.security.DigestOutputStream;
import java.util.Arrays;
import java.util.Optional;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.WorkerReport;
import org.jspecify.annotations.Nullable;

/**
 * Collects the standard output or standard error of one attempt. It keeps that in memory while it is small, and then on
 * disk.
 */
final class OutputCapture extends OutputStream {
    /** Standard error keeps its first {@link Limits#LIVE_STREAM_BYTES} and this much of its end. */
    private static final int TAIL_BYTES = 256 * 1024;

    private final ResultFiles files;
    private final boolean stderr;
    private final ByteArrayOutputStream head = new ByteArrayOutputStream(0);
    private final ByteArrayOutputStream tail = new ByteArrayOutputStream(0);
    private @Nullable DigestOutputStream spill;
    private long size;
    private long pastHead;
    private int sentLive;

    OutputCapture(ResultFiles files, boolean stderr) {
        this.files = files;
        this.stderr = stderr;
    }

    @Override
    public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        int first = Math.min(length, Limits.LIVE_STREAM_BYTES - head.size());
        head.write(bytes, offset, first);
        size += first;
        if (first == length) {
            return;
        }
        if (stderr) {
            pastHead += length - first;
            tail.write(bytes, offset + first, length - first);
            if (tail.size() > 2 * TAIL_BYTES) {
                byte[] all = tail.toByteArray();
                tail.reset();
                tail.write(all, all.length - TAIL_BYTES, TAIL_BYTES);
            }
            return;
        }
        if (size + length > Limits.BLOB_BYTES) {
            throw new IOException("standard output passed the limit of 1 TiB");
        }
        if (spill == null) {
            spill = new DigestOutputStream(Files.newOutputStream(files.temporary()), Blob.newDigest());
            head.writeTo(spill);
        }
        spill.write(bytes, offset + first, length - first);
        size += length - first;
    }

    /** Returns what has been written since the last call, for a user who follows a long task. */
    synchronized Optional<WorkerReport.Printed> newOutput(AttemptId attempt) {
        int from = sentLive;
        if (from == head.size()) {
            return Optional.empty();
        }
        sentLive = Math.min(head.size(), from + 64 * 1024);
        byte[] fresh = Arrays.copyOfRange(head.toByteArray(), from, sentLive);
        return Optional.of(new WorkerReport.Printed(attempt, stderr, from, new Bytes(fresh)));
    }

    /** Returns the number of bytes written, including those that were not kept. */
    synchronized long receivedBytes() {
        return size + pastHead;
    }

    synchronized long size() {
        return size;
    }

    /** Throws the output away. It replaces {@link #finish} when there is no room to keep the output. */
    synchronized Blob discard() throws IOException {
        if (spill != null) {
            spill.close();
            Files.delete(files.temporary());
        }
        return Blob.EMPTY;
    }

    synchronized Blob finish() throws IOException {
        if (spill != null) {
            spill.close();
            return files.keep(
                    files.temporary(), Blob.of(spill.getMessageDigest().digest(), size));
        }
        if (pastHead > tail.size()) {
            head.writeBytes("\n[favor: %,d bytes of standard error left out here]\n"
                    .formatted(pastHead - tail.size())
                    .getBytes(UTF_8));
        }
        tail.writeTo(head);
        sentLive = head.size();
        return files.keep(head.toByteArray());
    }

    @Override
    public synchronized void close() throws IOException {
        if (spill != null) {
            spill.close();
        }
    }
}

package org.favorgrid.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.favorgrid.base.Require;

/**
 * The result of an attempt: how it ended, what it printed and which files it left.
 *
 * @param exitStatus -1 if the shell did not exit by itself
 * @param cause why it failed; after a success, a remark for the user or nothing
 * @param peakMemory in bytes, or zero if it was too short to sample
 * @param usage a {@link FileUsage} in its stored form
 * @param inline the small ones among its blobs
 */
public record AttemptResult(
        AttemptId attempt,
        AttemptOutcome outcome,
        int exitStatus,
        String cause,
        long millis,
        long peakMemory,
        Blob stdout,
        Blob stderr,
        Manifest outputs,
        Bytes usage,
        List<Bytes> inline) {
    public AttemptResult {
        inline = List.copyOf(inline);
        cause = cause.substring(0, Math.min(cause.length(), Limits.TEXT_CHARS));
        Require.that(millis >= 0 && peakMemory >= 0, "negative run time or memory");
        Require.that(
                inline.stream().allMatch(bytes -> bytes.array().length <= Limits.INLINE_BLOB_BYTES),
                "an inline blob is too large");
    }

    /** The result of an attempt that used no file. */
    public AttemptResult(
            AttemptId attempt,
            AttemptOutcome outcome,
            int exitStatus,
            String cause,
            long millis,
            long peakMemory,
            Blob stdout,
            Blob stderr,
            Manifest outputs,
            List<Bytes> inline) {
        this(attempt, outcome, exitStatus, cause, millis, peakMemory, stdout, stderr, outputs, Bytes.NONE, inline);
    }

    public static AttemptResult workerFault(AttemptId attempt, long millis, String cause) {
        return new AttemptResult(
                attempt,
                AttemptOutcome.WORKER_FAULT,
                -1,
                cause,
                millis,
                0,
                Blob.EMPTY,
                Blob.EMPTY,
                Manifest.EMPTY,
                List.of());
    }

    /** Whether every blob came with it, so that there is nothing to fetch. */
    public boolean isWhole() {
        Set<Blob> here = new HashSet<>(List.of(Blob.EMPTY));
        inline.forEach(bytes -> here.add(Blob.of(bytes.array())));
        return outputs.listings().isEmpty()
                && here.contains(stdout)
                && here.contains(stderr)
                && outputs.entries().stream().allMatch(entry -> here.contains(entry.blob()));
    }

    public AttemptResult with(AttemptOutcome newOutcome, String newCause) {
        return new AttemptResult(
                attempt, newOutcome, exitStatus, newCause, millis, peakMemory, stdout, stderr, outputs, usage, inline);
    }

    public AttemptResult with(Bytes newUsage) {
        return new AttemptResult(
                attempt, outcome, exitStatus, cause, millis, peakMemory, stdout, stderr, outputs, newUsage, inline);
    }

    /** Equal for results with the same standard output and files, whenever they were made. The files are its outputs, all listed. */
    public String digest(Collection<ManifestEntry> files) {
        return stdout.digest() + digestOf(files);
    }

    public static String digestOf(Collection<ManifestEntry> files) {
        MessageDigest digest = Blob.newDigest();
        files.stream()
                .map(file -> file.path() + "\0" + file.mode() + file.content() + "\0")
                .sorted()
                .forEach(line -> digest.update(line.getBytes(UTF_8)));
        return Blob.of(digest.digest(), 0).digest();
    }
}

package org.favorgrid.protocol;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What an attempt left.
 *
 * @param exitStatus -1 if the shell did not exit by itself
 * @param cause why it failed; after a success, a remark for the user or nothing
 * @param inline the small ones among its blobs
 */
public record Result(
        AttemptId attempt,
        Outcome outcome,
        int exitStatus,
        String cause,
        long millis,
        Blob stdout,
        Blob stderr,
        Manifest outputs,
        List<Bytes> inline) {
    public Result {
        inline = List.copyOf(inline);
        cause = cause.substring(0, Math.min(cause.length(), Limits.TEXT_CHARS));
        Require.that(millis >= 0, "negative run time");
        Require.that(
                inline.stream().allMatch(bytes -> bytes.array().length <= Limits.INLINE_BLOB_BYTES),
                "an inline blob is too large");
    }

    public static Result workerFault(AttemptId attempt, String cause) {
        return new Result(
                attempt, Outcome.WORKER_FAULT, -1, cause, 0, Blob.EMPTY, Blob.EMPTY, Manifest.EMPTY, List.of());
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
}

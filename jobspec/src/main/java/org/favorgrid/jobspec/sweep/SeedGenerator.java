package org.favorgrid.jobspec.sweep;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.favorgrid.protocol.Blob;

/**
 * Gives each task a seed from 1 to 2^31 - 1. It is a hash of the task's values and not of its place, so it stays when the sweep
 * grows. A task whose hash is taken draws again.
 */
final class SeedGenerator {
    /** Past this many draws the tasks are alike, and only their numbers tell them apart. */
    private static final int DRAWS_BY_VALUE = 32;

    private final long base;
    private final MessageDigest digest = Blob.newDigest();

    /** The low halves of the seeds given so far, sorted, by their high halves: two bytes a task. */
    private final char[][] taken = new char[1 << 15][0];

    SeedGenerator(long base) {
        this.base = base;
    }

    /** The entry counts the commands that the sweep is applied to. */
    int next(int entry, Map<String, String> values, int task) {
        var key = new StringBuilder().append(base).append('\0').append(entry);
        new TreeMap<>(values)
                .forEach((name, value) ->
                        key.append('\0').append(name).append('\0').append(value));
        for (int draw = 0; ; draw++) {
            String drawn = key + "\0" + draw + (draw < DRAWS_BY_VALUE ? "" : "\0" + task);
            int seed = ByteBuffer.wrap(digest.digest(drawn.getBytes(UTF_8))).getInt() & Integer.MAX_VALUE;
            if (seed > 0 && take(seed)) {
                return seed;
            }
        }
    }

    private boolean take(int seed) {
        char[] before = taken[seed >>> 16];
        int at = -Arrays.binarySearch(before, (char) seed) - 1;
        if (at < 0) {
            return false;
        }
        char[] after = Arrays.copyOf(before, before.length + 1);
        System.arraycopy(before, at, after, at + 1, before.length - at);
        after[at] = (char) seed;
        taken[seed >>> 16] = after;
        return true;
    }
}

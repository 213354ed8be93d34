package org.favorgrid.broker.view;

import java.util.concurrent.atomic.AtomicLongArray;
import org.apache.commons.lang3.ArrayUtils;
import org.favorgrid.base.Hashes;

/**
 * A Bloom filter of paths, which saves nearly all queries to the journal about paths that it does not have. It adds a larger layer
 * whenever the last is full, so a small job needs little memory. Past a few million paths it gives more false positives. Safe for many
 * threads.
 */
public final class PathBloomFilter {
    private static final int FIRST_BITS = 1 << 13;
    private static final int MAX_BITS = 1 << 25;
    private static final int GROWTH = 16;
    private static final int BITS_PER_PATH = 32;
    private static final int ROUNDS = 3;

    private volatile AtomicLongArray[] layers = {};

    /** How many more paths the last layer takes. */
    private long room;

    public synchronized void add(String key) {
        long hash = Hashes.of(key);
        if (mayHave(hash)) {
            return;
        }
        if (room-- == 0) {
            grow();
        }
        AtomicLongArray last = layers[layers.length - 1];
        for (int round = 0; round < ROUNDS; round++) {
            int bit = bit(last, hash, round);
            last.set(bit >>> 6, last.get(bit >>> 6) | 1L << bit);
        }
    }

    public boolean mayHave(String key) {
        return !isEmpty() && mayHave(Hashes.of(key));
    }

    public boolean isEmpty() {
        return layers.length == 0;
    }

    private boolean mayHave(long hash) {
        for (AtomicLongArray layer : layers) {
            boolean hasAll = true;
            for (int round = 0; hasAll && round < ROUNDS; round++) {
                int bit = bit(layer, hash, round);
                hasAll = (layer.get(bit >>> 6) & 1L << bit) != 0;
            }
            if (hasAll) {
                return true;
            }
        }
        return false;
    }

    private void grow() {
        int bits = isEmpty() ? FIRST_BITS : GROWTH * Long.SIZE * layers[layers.length - 1].length();
        layers = ArrayUtils.add(layers, new AtomicLongArray(bits / Long.SIZE));
        room = bits == MAX_BITS ? Long.MAX_VALUE : bits / BITS_PER_PATH;
    }

    private static int bit(AtomicLongArray layer, long hash, int round) {
        return ((int) hash + round * (int) (hash >>> 32)) & (layer.length() * Long.SIZE - 1);
    }
}

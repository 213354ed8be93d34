package org.favorgrid.broker.view;

import java.util.concurrent.atomic.AtomicLongArray;
import org.favorgrid.base.Hashes;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter of paths, which saves nearly all queries to the journal about paths that it does not have. Its size is
 * fixed, so past a few million paths it gives more false positives. Safe for many threads.
 */
public final class PathBloomFilter {
    private static final int BITS = 1 << 25;

    private volatile @Nullable AtomicLongArray words;

    public synchronized void add(String key) {
        AtomicLongArray all = words;
        if (all == null) {
            all = new AtomicLongArray(BITS / 64);
            words = all;
        }
        long hash = Hashes.of(key);
        for (int round = 0; round < 3; round++) {
            int bit = bit(hash, round);
            all.set(bit >>> 6, all.get(bit >>> 6) | 1L << bit);
        }
    }

    public boolean mayHave(String key) {
        AtomicLongArray all = words;
        if (all == null) {
            return false;
        }
        long hash = Hashes.of(key);
        for (int round = 0; round < 3; round++) {
            int bit = bit(hash, round);
            if ((all.get(bit >>> 6) & 1L << bit) == 0) {
                return false;
            }
        }
        return true;
    }

    public boolean isEmpty() {
        return words == null;
    }

    private static int bit(long hash, int round) {
        return ((int) hash + round * (int) (hash >>> 32)) & (BITS - 1);
    }
}

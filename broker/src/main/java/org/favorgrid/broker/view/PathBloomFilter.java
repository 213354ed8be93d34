package org.favorgrid.broker.view;

import java.util.concurrent.atomic.AtomicLongArray;
import org.favorgrid.base.Hashes;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter, which spares the journal nearly all questions about paths that it does not have. It takes the same memory for any
 * number of paths, and past some millions only saves less. Safe for many threads.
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

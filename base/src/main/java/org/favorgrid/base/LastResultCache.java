package org.favorgrid.base;

import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A function that remembers its last answer, for a long run of arguments that are mostly the same. For one thread. */
public final class LastResultCache<K, V> implements Function<K, V> {
    private final Function<K, V> function;
    private Map.@Nullable Entry<K, V> last;

    public LastResultCache(Function<K, V> function) {
        this.function = function;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // only a short cut
    public V apply(K argument) {
        if (last == null || (last.getKey() != argument && !last.getKey().equals(argument))) {
            last = Map.entry(argument, function.apply(argument));
        }
        return last.getValue();
    }
}

package org.favorgrid.protocol.expr;

import static org.favorgrid.protocol.expr.Value.Missing.UNDEFINED;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A worker's attributes, by names that ignore case. */
public final class Attributes {
    public static final Attributes NONE = new Attributes(List.of());

    private final NavigableMap<String, Value> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** Of two with one name, the later counts. */
    public Attributes(List<WorkerAttribute> attributes) {
        attributes.forEach(attribute -> values.put(attribute.name(), attribute.value()));
    }

    public static Attributes of(Map<String, Value> values) {
        var all = new Attributes(List.of());
        all.values.putAll(values);
        return all;
    }

    public Attributes with(String name, Value value) {
        Attributes more = of(values);
        more.values.put(name, value);
        return more;
    }

    /** What a worker states, and what its peer adds, which it cannot override. */
    public static Attributes ofWorker(List<WorkerAttribute> stated, String name, String lab, String pool) {
        var all = new Attributes(stated);
        all.values.putAll(
                Map.of("name", new Value.Text(name), "lab", new Value.Text(lab), "pool", new Value.Text(pool)));
        return all;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other || (other instanceof Attributes attributes && values.equals(attributes.values));
    }

    @Override
    public int hashCode() {
        return values.size();
    }

    public Value get(String name) {
        return values.getOrDefault(name, UNDEFINED);
    }

    public Set<String> names() {
        return Collections.unmodifiableSet(values.keySet());
    }
}

package org.favorgrid.store;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import org.favorgrid.protocol.expr.Value;

/** Reads and writes JSON. It is a class of its own so that Jackson is loaded only when it is needed. */
public final class Json {
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private Json() {}

    public static String pretty(Object value) throws IOException {
        return MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(value);
    }

    public static String line(Object value) throws IOException {
        return MAPPER.writeValueAsString(value);
    }

    public static <T> T read(String text, Class<T> type) throws IOException {
        return MAPPER.readValue(text, type);
    }

    /** An attribute's value as JSON has it. */
    public static Object of(Value value) {
        if (value instanceof Value.Int whole) {
            return whole.value();
        }
        if (value instanceof Value.Real real) {
            return real.value();
        }
        if (value instanceof Value.Items items) {
            return items.values().stream().map(Json::of).toList();
        }
        return value instanceof Value.Bool bool ? bool.value() : value.plain();
    }
}

package org.favorgrid.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;

/** JSON for scripts. It is loaded only when asked for. */
public final class Json {
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private Json() {}

    public static String pretty(Object value) throws IOException {
        return MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(value);
    }

    public static String line(Object value) throws IOException {
        return MAPPER.writeValueAsString(value);
    }
}

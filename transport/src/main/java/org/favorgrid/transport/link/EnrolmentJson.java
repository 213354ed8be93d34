package org.favorgrid.transport.link;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Role;

/**
 * Reads and writes the JSON bodies of enrolment. It is a class of its own so that Jackson loads only when someone
 * enrols.
 */
final class EnrolmentJson {
    private static final ObjectMapper MAPPER = new ObjectMapper()
            .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    /** The key and its proof are in Base64. Only a lab has an address. */
    record Application(Role role, String name, String key, String proof, String address) {}

    private EnrolmentJson() {}

    static byte[] write(Object value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (JacksonException e) {
            throw new IllegalStateException(e);
        }
    }

    static <T> T read(byte[] body, Class<T> type) {
        try {
            T value = MAPPER.readValue(body, type);
            Require.that(value != null, "the body is empty");
            return value;
        } catch (IOException e) {
            throw new IllegalArgumentException("the body is not the JSON expected", e);
        }
    }
}

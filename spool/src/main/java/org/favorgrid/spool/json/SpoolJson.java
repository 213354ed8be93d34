package org.favorgrid.spool.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.favorgrid.base.FavorException;

/** Turns requests and answers into JSON and back. No field may be missing, and one of a later release is skipped. */
public final class SpoolJson {
    private static final int MAX_MESSAGE_BYTES = 32 << 20;

    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
            .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
            .build();

    private SpoolJson() {}

    public static String line(Object value) throws IOException {
        return MAPPER.writeValueAsString(value);
    }

    public static <T> T parse(String text, Class<T> type) {
        try {
            return Optional.ofNullable(MAPPER.readValue(text, type)).orElseThrow(IOException::new);
        } catch (IOException e) {
            throw notUnderstood(e);
        }
    }

    public static byte[] encode(Object value) throws IOException {
        return line(value).getBytes(UTF_8);
    }

    /** Reads a message that is all of the stream. */
    public static <T> T read(InputStream in, Class<T> type) throws IOException {
        return parse(new String(in.readNBytes(MAX_MESSAGE_BYTES), UTF_8), type);
    }

    public static FavorException notUnderstood(Exception cause) {
        return new FavorException(
                "your machine and the lab's peer do not understand each other. Use the same version of FavorGrid.",
                cause);
    }
}

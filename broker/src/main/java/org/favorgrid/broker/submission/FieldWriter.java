package org.favorgrid.broker.submission;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collection;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;

/** Writes the numbers, texts and lists that a {@link FieldReader} reads. */
final class FieldWriter {
    private final DataOutputStream out;

    FieldWriter(OutputStream stream) {
        out = new DataOutputStream(stream);
    }

    void number(long value) throws IOException {
        out.writeLong(value);
    }

    void flag(boolean value) throws IOException {
        out.writeBoolean(value);
    }

    void bytes(byte[] value) throws IOException {
        out.writeInt(value.length);
        out.write(value);
    }

    void text(String value) throws IOException {
        bytes(value.getBytes(UTF_8));
    }

    void texts(Collection<String> values) throws IOException {
        list(values, this::text);
    }

    void pairs(Map<String, String> values) throws IOException {
        list(values.entrySet(), pair -> {
            text(pair.getKey());
            text(pair.getValue());
        });
    }

    <T> void list(Collection<T> values, IOConsumer<T> element) throws IOException {
        out.writeInt(values.size());
        for (T value : values) {
            element.accept(value);
        }
    }
}

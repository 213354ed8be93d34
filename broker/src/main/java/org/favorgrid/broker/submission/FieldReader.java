package org.favorgrid.broker.submission;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.lang3.EnumUtils;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.JobPaths;

/**
 * Reads numbers, texts and lists from a stream that is not trusted. Each value is charged to an allowance before memory is taken
 * for it. It throws IllegalArgumentException for a value that is not valid.
 */
final class FieldReader {
    /** About what an object takes on the heap beyond its contents. */
    private static final int OVERHEAD_BYTES = 32;

    private final DataInputStream in;
    private long allowance;
    private String ifSpent = "";

    FieldReader(InputStream stream) {
        in = new DataInputStream(stream);
    }

    /** Sets how much may be read from now on, and the complaint if there is more. */
    void allow(long bytes, String complaint) {
        allowance = bytes;
        ifSpent = complaint;
    }

    long number() throws IOException {
        return in.readLong();
    }

    int number(int least, int most) throws IOException {
        long value = number();
        Require.that(value >= least && value <= most, "a number is out of range");
        return (int) value;
    }

    boolean flag() throws IOException {
        return in.readBoolean();
    }

    byte[] bytes() throws IOException {
        byte[] value = new byte[count(1)];
        in.readFully(value);
        return value;
    }

    String text() throws IOException {
        var value = new String(bytes(), UTF_8);
        Require.that(value.indexOf('\0') < 0, "a text holds a NUL character");
        return value;
    }

    /** Reads a path within the job folder, or one of {@link JobPaths#outside}. The folder itself is the empty one. */
    String jobPath() throws IOException {
        String path = text();
        Require.that(path.isEmpty() || JobPaths.isPlain(path), "a path leads out of the job folder");
        return path;
    }

    Path absolutePath() throws IOException {
        String path = text();
        Require.that(JobPaths.isAbsolute(path), "a folder's path is not absolute");
        return Path.of(path);
    }

    <E extends Enum<E>> E constant(Class<E> type) throws IOException {
        E constant = EnumUtils.getEnum(type, text());
        Require.that(constant != null, "a choice is unknown");
        return requireNonNull(constant);
    }

    List<String> texts() throws IOException {
        return list(this::text);
    }

    Map<String, String> pairs() throws IOException {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (int left = count(OVERHEAD_BYTES); left > 0; left--) {
            pairs.put(text(), text());
        }
        return pairs;
    }

    <T> List<T> list(IOSupplier<T> element) throws IOException {
        List<T> values = new ArrayList<>();
        for (int left = count(OVERHEAD_BYTES); left > 0; left--) {
            values.add(element.get());
        }
        return List.copyOf(values);
    }

    /** Reaching the end is what makes gzip compare its checksum. */
    void end() throws IOException {
        Require.that(in.read() < 0, "it goes on after its end");
    }

    private int count(int bytesEach) throws IOException {
        int count = in.readInt();
        Require.that(count >= 0, "a length is negative");
        allowance -= OVERHEAD_BYTES + (long) count * bytesEach;
        Require.that(allowance >= 0, ifSpent);
        return count;
    }
}

package org.favorgrid.jobspec.condor;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Lines that are kept as UTF-8 in large pieces, and so take no more memory than in their file. */
final class PackedLines {
    private static final int PIECE_CHARS = 1 << 16;

    private final List<byte[]> pieces = new ArrayList<>();
    private final StringBuilder last = new StringBuilder();

    void add(String line) {
        if (last.append(line).append('\n').length() >= PIECE_CHARS) {
            pieces.add(last.toString().getBytes(StandardCharsets.UTF_8));
            last.setLength(0);
        }
    }

    /** What the function makes of each piece, which is whole lines. */
    Stream<String> split(Function<String, Stream<String>> function) {
        return Stream.concat(pieces.stream(), Stream.of(last.toString().getBytes(StandardCharsets.UTF_8)))
                .flatMap(piece -> function.apply(new String(piece, StandardCharsets.UTF_8)));
    }
}

package org.favorgrid.worker.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class LauncherPipeReaderTest {
    @Property(seed = "4", tries = 500)
    void outputThatLooksLikeTheMarkSurvivesWhereverThePipeBreaksIt(@ForAll long seed) throws IOException {
        var random = new Random(seed);
        List<String> pieces = List.of("\0", "\0to", "\0toke", "token", "\0\0", "x");
        List<String> outputs = IntStream.range(0, 3)
                .mapToObj(n -> random.ints(random.nextInt(9), 0, pieces.size())
                        .mapToObj(pieces::get)
                        .collect(Collectors.joining())
                        .replace("\0token", "-"))
                .toList();
        byte[] pipe = outputs.stream()
                .map(output -> output + "\0token0 none\0")
                .collect(Collectors.joining())
                .getBytes(UTF_8);
        var stream = new LauncherPipeReader(
                new ByteArrayInputStream(pipe) {
                    @Override
                    public synchronized int read(byte[] into, int offset, int length) {
                        return super.read(into, offset, Math.min(length, 1 + random.nextInt(7)));
                    }
                },
                "token");

        for (String output : outputs) {
            var copy = new ByteArrayOutputStream();
            assertThat(stream.copyTo(copy)).contains("0 none");
            assertThat(copy.toString(UTF_8)).isEqualTo(output);
        }
        assertThat(stream.copyTo(OutputStream.nullOutputStream())).isEmpty();
    }
}

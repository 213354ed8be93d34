package org.favorgrid.broker.stream.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LineSourceTest {
    @TempDir
    Path folder;

    /** In the last case the writer ends together with the stream, as at a Ctrl-C. */
    @ParameterizedTest
    @CsvSource({"false, true, true", "true, true, true", "true, false, false", "true, false, true"})
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aStopKeepsALastLineWithoutABreakIfTheInputHadEnded(boolean isLive, boolean hadEnded, boolean isClosedAtStop)
            throws IOException {
        var closed = new AtomicBoolean(hadEnded);
        var input = new BufferedLineInput(
                new ByteArrayInputStream(("line\n".repeat(99) + "last").getBytes(UTF_8)), isLive, closed::get);
        var spool = new LineSpool(folder.resolve("spool"));
        List<String> notes = new ArrayList<>();
        var lines = new LineSource(input, spool, new TreeMap<>(), notes::add);
        lines.start(() -> {});
        while (lines.backlog() < 64) {
            Thread.onSpinWait();
        }
        closed.set(isClosedAtStop);
        lines.stopping();
        lines.stop();

        assertThat(LineSource.leftIn(spool, new TreeMap<>(), notes::add)).hasSize(hadEnded ? 100 : 99);
        assertThat(notes).hasSize(hadEnded ? 0 : 1);
        assertThat(lines.backlog()).isZero();
    }
}

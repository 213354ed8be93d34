package org.favorgrid.worker.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.favorgrid.fuzz.Inputs;

class EngineFuzzTest {
    /** What an engine prints, with the launcher's marks, reads the same wherever the pipe cuts it. */
    @FuzzTest
    void answers(byte[] input) throws IOException {
        byte[] printed = Inputs.text(input).getBytes(UTF_8);
        int cut = Math.floorMod(Arrays.hashCode(input), printed.length + 1);
        List<String> whole = read(new ByteArrayInputStream(printed));
        if (!whole.contains("too long")) {
            assertThat(read(new SequenceInputStream(
                            new ByteArrayInputStream(printed, 0, cut),
                            new ByteArrayInputStream(printed, cut, printed.length - cut))))
                    .isEqualTo(whole);
        }
    }

    private static List<String> read(InputStream pipe) throws IOException {
        var stream = new LauncherPipeReader(pipe, "mark");
        List<String> seen = new ArrayList<>();
        Optional<String> report;
        do {
            var out = new ByteArrayOutputStream();
            var answer = new EngineAnswer(out);
            report = stream.copyTo(answer);
            seen.addAll(List.of(
                    out.toString(UTF_8),
                    answer.isWhole() + answer.error(),
                    report.filter(text -> text.length() < 256).orElse(report.isEmpty() ? "" : "too long")));
        } while (report.isPresent());
        return seen;
    }
}

package org.favorgrid.cli.simulate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class ClusterCommandsTest {
    private static final String EXPORT = """
            JobID|Submit|Elapsed|Timelimit|NCPUS
            1|2025-01-01T00:00:00|01:00:00|02:00:00|3
            2|2025-01-01T00:10:00|01:00:00|02:00:00|1
            3|2025-01-09T00:00:00|01:00:00|02:00:00|9
            """;

    @TempDir
    Path folder;

    private static String run(Callable<Integer> command, String... arguments) throws Exception {
        new CommandLine(command).parseArgs(arguments);
        PrintStream before = System.out;
        var out = new ByteArrayOutputStream();
        System.setOut(new PrintStream(out, true, UTF_8));
        try {
            assertThat(command.call()).isZero();
        } finally {
            System.setOut(before);
        }
        return out.toString(UTF_8);
    }

    @Test
    void aGzippedExportGivesTheWaitTheBagsAndAChart() throws Exception {
        Path log = folder.resolve("jobs.txt.gz");
        try (var out = new GZIPOutputStream(Files.newOutputStream(log))) {
            out.write(EXPORT.getBytes(StandardCharsets.UTF_16));
        }
        Path chart = folder.resolve("chart.svg");
        JsonNode report = new ObjectMapper()
                .readTree(run(
                        new SimulateClusterCommand(),
                        "--trace=" + log,
                        "--processors=4",
                        "--unit=2",
                        "--tasks=8",
                        "--seeds=2",
                        "--json",
                        "--chart=" + chart));
        // In units of two, the first job takes the whole machine.
        assertThat(report.get("meanWait").asDouble()).isEqualTo(3000 / 2.0);
        assertThat(report.get("jobsLeftOut").asInt()).isEqualTo(1);
        assertThat(report.get("bags")).hasSize(6);
        assertThat(chart).content().contains("adaptive", "tasks of 5 min", "local jobs wait");
    }

    @Test
    void whatCannotBeReplayedIsRefusedWithTheRemedy() throws IOException {
        String log = "--trace=" + Files.writeString(folder.resolve("jobs.txt"), EXPORT);
        String misnamed = "--trace=" + Files.writeString(folder.resolve("jobs.gz"), EXPORT);
        assertThatThrownBy(() -> run(new SimulateClusterCommand(), log)).hasMessageContaining("Give --processors");
        assertThatThrownBy(() -> run(new SimulateClusterCommand(), misnamed)).hasMessageContaining("not gzipped");
        assertThatThrownBy(() -> run(new SimulateClusterCommand(), log, "--processors=9", "--max-time=1h"))
                .hasMessageContaining("raise --max-time");
        assertThatThrownBy(() -> run(new SimulateTorusCommand(), "--machine=8x8x8"))
                .hasMessageContaining("at most 256");
    }

    @Test
    void torusComparesTheWiringsAndChartsEachMix() throws Exception {
        Path chart = folder.resolve("chart.svg");
        assertThat(run(
                        new SimulateTorusCommand(),
                        "--machine=4x2x2",
                        "--jobs=20",
                        "--load=100,50",
                        "--seeds=1",
                        "--chart=" + chart))
                .contains("at 100% load, multi-toroidal over plain: mesh 1.00, torus ");
        assertThat(chart).content().contains("mesh jobs", "torus jobs", "mixed jobs", "<polyline");
    }
}

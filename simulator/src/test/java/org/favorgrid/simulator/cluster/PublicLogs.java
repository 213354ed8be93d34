package org.favorgrid.simulator.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.favorgrid.simulator.cluster.trace.BatchJob;
import org.favorgrid.simulator.cluster.trace.ClusterTrace;

/** Logs of the Parallel Workloads Archive. Tests that need them skip where they are absent. */
final class PublicLogs {
    private PublicLogs() {}

    static BufferedReader open(String name) throws IOException {
        String data = System.getenv("FAVOR_TEST_DATA");
        assumeTrue(data != null, "FAVOR_TEST_DATA is not set");
        return new BufferedReader(new InputStreamReader(
                new GZIPInputStream(Files.newInputStream(Path.of(requireNonNull(data), "cluster/traces", name))),
                UTF_8));
    }

    static List<BatchJob> jobs(String name) throws IOException {
        try (Reader text = open(name + ".swf.gz")) {
            return ClusterTrace.read(name, text).jobs();
        }
    }
}

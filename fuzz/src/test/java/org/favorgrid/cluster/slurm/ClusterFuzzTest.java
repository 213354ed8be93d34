package org.favorgrid.cluster.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.favorgrid.cluster.core.BatchQueueException;
import org.favorgrid.cluster.core.PilotStrategy;
import org.favorgrid.fuzz.Inputs;
import org.favorgrid.simulator.cluster.trace.ClusterTrace;
import org.favorgrid.store.TextFiles;

class ClusterFuzzTest {
    /** In Standard Workload Format, or from sacct. */
    @FuzzTest
    void log(byte[] input) throws IOException {
        Inputs.asFile(input, "log", file -> {
            try (Reader text = TextFiles.open(Files.newInputStream(file))) {
                assertThat(ClusterTrace.read("log", text).jobs())
                        .allMatch(job -> job.submit() >= 0 && job.run() > 0 && job.size() > 0);
            }
        });
    }

    /** The answers of Slurm's commands in the order in which they are asked, with an empty line between. The first byte also chooses the strategy. */
    @FuzzTest
    void answers(byte[] input) throws IOException {
        Inputs.asFile(input, "answers", file -> {
            Iterator<String> answers =
                    List.of(TextFiles.read(file, 1).split("\n\n")).iterator();
            var commands = new SlurmCommands(Map.of(), 0) {
                @Override
                List<String> run(List<String> command) {
                    return answers.hasNext() ? answers.next().lines().toList() : List.of();
                }
            };
            PilotStrategy strategy =
                    input.length > 0 && input[0] == '1' ? PilotStrategy.ADAPTIVE : PilotStrategy.TRANSPARENT;
            var options = new SlurmQueue.Options("ours", strategy, "", 0, 3_600_000, List.of("--qos=low"));
            try {
                new SlurmQueue(commands, options, new PilotFiles(file.getParent()), () -> 1_000_000).look();
            } catch (BatchQueueException refusal) {
                assertThat(refusal).hasMessageStartingWith("Slurm's ");
            }
        });
    }
}

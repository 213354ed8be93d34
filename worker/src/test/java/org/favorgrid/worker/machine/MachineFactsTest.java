package org.favorgrid.worker.machine;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MachineFactsTest {
    @Test
    void factsAreTypedSoThatJobsCanCompareThem(@TempDir Path folder) {
        List<WorkerAttribute> facts =
                new ArrayList<>(MachineFacts.fixed(new WorkerCapacity(3, 2L << 30, 1, 0), true, false));
        facts.addAll(MachineFacts.moving(folder, 4096));
        for (Expression part : Expression.parse(
                        "OpSys == \"LINUX\" && Cpus == 3 && Memory == 2048 && GPUs == 1 && cores >= 1 && glibc >= 217"
                                + " && dedicated && !sandbox && Disk == 4 && LoadAvg >= 0 && size(Machine) > 0")
                .conjuncts()) {
            assertThat(part.evaluate(new Attributes(facts), 0).isTrue())
                    .as(part.toString())
                    .isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource({"ubuntu, \"22.04\", Ubuntu22, 22", "\"rhel\", \"9.3\", RedHat9, 9"})
    void aDistributionIsNamedAsInHtcondor(String id, String version, String name, int major) {
        assertThat(MachineFacts.distribution(Map.of("ID", id, "VERSION_ID", version)))
                .containsExactly(WorkerAttribute.of("OpSysAndVer", name), WorkerAttribute.of("OpSysMajorVer", major));
    }
}

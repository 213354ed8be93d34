package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The example of the Java API, run as its comment says. */
class JavaApiIT {
    private static final String EXAMPLE =
            "LC_ALL=C.UTF-8 %s/bin/java -XX:TieredStopAtLevel=1 -cp %s/cli/target/favor.jar %2$s/examples/java/Factors.java"
                    .formatted(System.getProperty("java.home"), Rig.CHECKOUT);

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void theExampleRunsOnThisMachine() throws IOException {
        runExample(rig.machine("user"), "local");
    }

    @Test
    void theSameExampleRunsOnALab() throws IOException {
        Lab lab = rig.lab("alpha");
        lab.worker("oak", 2);
        runExample(lab.user("ana"), "alpha");
    }

    private static void runExample(Machine user, String lab) throws IOException {
        Running run = user.bash(EXAMPLE).succeeds();

        assertThat(run.out().lines())
                .hasSize(10)
                .startsWith("1000: 2 2 2 5 5 5")
                .endsWith("1009: 1009");
        assertThat(run.err()).contains("10 of 10 done", "The job succeeded.");
        var state = new JobStateDirectory(
                FileTrees.children(user.home.resolve("jobs")).get(0));
        assertThat(state.status().orElseThrow().resultsByLab()).containsOnlyKeys(lab);
    }
}

package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.favorgrid.cli.rig.DocExample;
import org.favorgrid.cli.rig.InnerLab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.cli.rig.Sleepers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real Snakemake hands its steps to a lab through the shipped profile. */
class SnakemakeIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void stepsRunOnAWorkerWithTheirResourcesSayWhyTheyFailAndStopWithSnakemake() throws IOException {
        var lab = new InnerLab(rig);
        rig.machine("w1")
                .withoutSlowProbes()
                .favor("worker", "--join", lab.inviteWorker("w1"), "--slots=3", "--dedicated");
        // With CI set, Snakemake asks for its steps' status every second and not every ten.
        Machine ana = lab.user(false)
                .in(rig.root().resolve("my project"))
                .withFavorOnPath()
                .with("CI", "true");
        ana.with("EXAMPLE", Rig.CHECKOUT.resolve("examples/snakemake").toString())
                .bash("cp -r \"$EXAMPLE\"/. .")
                .succeeds();

        Running example = ana.bash("set -e\n" + DocExample.of("workflows.md", "Snakemake", "sh"));

        assertThat(example.succeeds().out()).as("the primes below 10,000").isEqualTo("1229\n");

        var sleepers = new Sleepers();
        ana.write("Snakefile", """
                rule bad:
                    output: "bad.txt"
                    log: "bad.log"
                    threads: 2
                    shell: "echo $OMP_NUM_THREADS threads on $FAVOR_WORKER > {log}; false"
                rule slow:
                    output: "slow.txt"
                    resources: mem_mb=700, runtime=5
                    shell: "%s"
                """.formatted(sleepers.one()));
        Running messy = ana.bash("exec env --default-signal=INT snakemake --profile profile --keep-going bad slow");
        messy.awaitErr("Error executing rule bad");
        assertThat(messy.err()).contains("2 threads on w1");
        sleepers.await(1);
        assertThat(ana.bash("cat /proc/$(cat .snakemake/favor/step-slow-*.pid)/cmdline")
                        .succeeds()
                        .out())
                .contains("--memory=700MB", "--timeout=5m");

        messy.signal("INT");

        sleepers.await(0);
    }
}

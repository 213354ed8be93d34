package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.LocalSlurm;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Pilots on a real Slurm. One story, since the cluster and the lab take long to start. */
class SlurmIT {
    private static final String PILOTS = "squeue -h --me -o '%j %i %T %C %l' | sed -n 's/^favor-hpc-[0-9a-f]* //p'";

    @RegisterExtension
    final Rig rig = new Rig();

    private LocalSlurm slurm;
    private Lab lab;
    private Machine login;
    /** Tasks wait until this folder holds a file, so that they are sure to be running when a local job comes. */
    private Path gate;

    private Path scratch;

    @Test
    void aLabBorrowsAClusterUnderEachStrategy() throws IOException {
        Machine reference = rig.machine("reference");
        assumeTrue(
                reference.bash("dpkg -s ncbi-blast+ mmseqs2-examples").exitStatus() == 0,
                "BLAST and its sample data are not installed");
        Running prepared = reference.bash(Rig.CHECKOUT.resolve("examples/blast.sh") + " . 6");
        slurm = LocalSlurm.start(rig, 2);
        // With its pages, which must cope with a cluster.
        lab = new Lab(rig, "alpha", "alpha", List.of("--web", "127.0.0.1:" + Rig.freePorts()));
        login = rig.machine("login").with("SLURM_CONF", slurm.configuration());
        gate = Files.createDirectory(rig.root().resolve("gate"));
        scratch = rig.root().resolve("scratch");
        prepared.succeeds();
        lab.operator.bash("cp -a " + reference.folder + "/. .").succeeds();
        Running inBash = reference.bash("bash tasks.txt");

        blastFinishesWhileLocalJobsPreemptIt();
        inBash.succeeds();
        assertThat(lab.operator.tree()).isEqualTo(reference.tree());

        aPreemptedPilotLetsItsTaskSaveAndThenLeaves();

        slurm.run("sbatch -n1 -t10 --wrap 'sleep 600' && sbatch -n2 -t10 --wrap true");
        lab.operator.run("sleep 600\n".repeat(3));
        adaptiveFillsTheHoleBeforeAWaitingJob();
        staticQueuesForTheLargestRequestAndSaysWhenSlurmRefuses();
    }

    private void blastFinishesWhileLocalJobsPreemptIt() throws IOException {
        String invitation = lab.invite("worker", "hpc");
        Running command = lend("--join", login.write("invitation", invitation).toString());
        String wait = "until [ -e " + gate + "/open ]; do sleep 0.1; done";
        Running job = lab.operator.again("-i", "db", "--retries", "0", "--setup", wait);
        lab.operator.awaitJob(status -> status.running() == 2);
        String pilot = slurm.run(PILOTS);
        String id = pilot.split(" ", -1)[0];
        assertThat(slurm.run("scontrol show job " + id + "; scontrol write batch_script " + id
                        + " -; ps -ww -eo args | grep cluster"))
                .contains("cluster pilot")
                .doesNotContain(invitation, "PRIVATE KEY");

        command.kill();
        command = lend();
        command.awaitErr("1 pilot; no more of the cluster is idle");
        assertThat(slurm.run(PILOTS)).isEqualTo(pilot);

        slurm.run("srun -n1 true");
        assertThat(slurm.run("squeue -h -t all -o %T -j " + id)).isEqualTo("PREEMPTED");
        Files.createFile(gate.resolve("open"));
        lab.operator.awaitJob(status -> status.succeeded() > 0);
        slurm.run("srun -n2 true");
        job.succeeds();
        assertThat(lab.operator.favor("logs", "tasks", "1").succeeds().err())
                .contains("preempted")
                .doesNotContain("lost");

        Rig.eventually().until(() -> slurm.run(PILOTS).isEmpty());
        assertThat(scratch).isEmptyDirectory();
        assertThat(lab.status().get("workers").findValuesAsText("name")).containsExactly("hpc");
        stop(command);
    }

    private void aPreemptedPilotLetsItsTaskSaveAndThenLeaves() throws IOException {
        slurm.run("scontrol update partition=scavenge prioritytier=2");
        assertThat(lend().exits(2).err()).contains("also in normal", "PriorityTier above 2");

        // With so long a grace time, a pilot that used all of it would fail the test.
        slurm.run("scontrol update partition=scavenge prioritytier=1 gracetime=900");
        Running command = lend();
        lab.operator.write("slow.sh", """
                [ -e state ] && exec cat state
                trap 'sleep 1; echo saved >> state; exit' TERM
                : > $TMPDIR/ready
                sleep 600
                """);
        Running job =
                lab.operator.favor("run", "--name=saving", "--retries=0", "--checkpoint=state", "--", "bash slow.sh");
        Rig.eventually()
                .until(() ->
                        slurm.run("find " + scratch + " -name ready || true").endsWith("/ready"));
        slurm.run("srun -n2 true");
        assertThat(job.succeeds().out()).isEqualTo("saved\n");
        stop(command);
    }

    private void adaptiveFillsTheHoleBeforeAWaitingJob() throws IOException {
        Rig.eventually().until(() -> slurm.run("squeue -h -t PD -o %S").matches("[0-9].*"));
        Running command = lend("--strategy", "adaptive");
        Rig.eventually().untilAsserted(() -> assertThat(slurm.run(PILOTS)).matches("[0-9]+ RUNNING 1 [2-8]:00"));
        stop(command);
    }

    private void staticQueuesForTheLargestRequestAndSaysWhenSlurmRefuses() throws IOException {
        Running command = lend("--strategy", "static", "--max-pilots", "1");
        command.awaitErr("1 pilot; the limit on pilots, 1, is reached");
        assertThat(slurm.run(PILOTS)).matches("[0-9]+ PENDING 2 1:00:00");

        slurm.run("scontrol update partition=normal state=drain");
        command.awaitErr("in the state drain");
        JsonNode status = login.json("cluster", "status", "--json");
        assertThat(status.get("trouble").asBoolean()).isTrue();
        assertThat(status.get("reason").asText()).isEqualTo("Slurm's partition normal is in the state drain");
        Rig.eventually().untilAsserted(() -> assertThat(lab.status().toString()).contains("in the state drain"));
        stop(command);
    }

    private Running lend(String... options) throws IOException {
        Stream<String> usual = Stream.of("cluster", "slurm", "--poll=1s", "--share=" + gate, "--work-dir=" + scratch);
        return login.favor(Stream.concat(usual, Stream.of(options)).toArray(String[]::new));
    }

    private void stop(Running command) throws IOException {
        command.signal("TERM");
        command.succeeds();
        Rig.eventually().until(() -> slurm.run(PILOTS).isEmpty());
    }
}

package org.favorgrid.cli.rig;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.favorgrid.store.ExternalProgram;
import org.favorgrid.store.FileTrees;

/** A real one-node Slurm on loopback, with partition "normal" preempting "scavenge". It needs no root. */
public final class LocalSlurm implements AutoCloseable {
    private static final List<String> DAEMONS = List.of("/usr/sbin/munged", "/usr/sbin/slurmctld", "/usr/sbin/slurmd");

    private final Path folder;
    private final Deque<Process> daemons = new ArrayDeque<>();

    private LocalSlurm(Path folder) {
        this.folder = folder;
    }

    /** Skips the test on a machine where Slurm cannot run like this. */
    public static LocalSlurm start(Rig rig, int cpus) throws IOException {
        assumeTrue(DAEMONS.stream().allMatch(path -> Files.exists(Path.of(path))), "Slurm is not installed");
        InetAddress host = InetAddress.getLocalHost();
        assumeTrue(host.isLoopbackAddress(), "Slurm listens where the host name leads, and that is not loopback");
        Path folder = Files.createDirectory(rig.root().resolve("slurm"));
        LocalSlurm slurm = rig.closeLater(new LocalSlurm(folder));
        slurm.configure(host, cpus);
        slurm.daemon(
                DAEMONS.get(0),
                "--foreground",
                "--force",
                "--origin=" + host.getHostAddress(),
                "--socket=" + folder + "/munge.sock",
                "--key-file=" + folder + "/munge.key",
                "--pid-file=" + folder + "/munged.pid",
                "--seed-file=" + folder + "/munged.seed");
        Rig.eventually().until(() -> Files.exists(folder.resolve("munge.sock")));
        slurm.daemon(DAEMONS.get(1), "-D");
        slurm.daemon(DAEMONS.get(2), "-D", "-N", "n1");
        Rig.eventually()
                .ignoreExceptions()
                .until(() -> slurm.run("sinfo -h -p normal -o %t").equals("idle"));
        return slurm;
    }

    public String configuration() {
        return folder.resolve("slurm.conf").toString();
    }

    /** What a line of bash prints. It must succeed. */
    public String run(String line) throws IOException {
        return ExternalProgram.output(builder("bash", "-c", line), Rig.PATIENCE.toMillis())
                .strip();
    }

    @Override
    public void close() throws IOException {
        try {
            run("scancel --me");
            Rig.eventually().until(() -> run("squeue -h").isEmpty());
        } finally {
            daemons.forEach(daemon -> daemon.destroyForcibly().onExit().join());
        }
    }

    private void configure(InetAddress host, int cpus) throws IOException {
        byte[] key = new byte[128];
        new SecureRandom().nextBytes(key);
        FileTrees.setMode(Files.write(folder.resolve("munge.key"), key), 0600);
        Files.createDirectory(folder.resolve("spool"));
        int port = Rig.freePorts();
        // With so long a KillWait, a pilot that did not leave when told would fail the test.
        Files.writeString(Path.of(configuration()), """
                ClusterName=test
                SlurmctldHost=%1$s(%2$s)
                NodeName=n1 NodeHostname=%1$s NodeAddr=%2$s CPUs=%3$d
                SlurmctldPort=%4$d
                SlurmdPort=%5$d
                CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
                SlurmUser=%6$s
                SlurmdUser=%6$s
                AuthInfo=socket=%7$s/munge.sock
                StateSaveLocation=%7$s
                SlurmdSpoolDir=%7$s/spool
                SlurmctldPidFile=%7$s/slurmctld.pid
                SlurmdPidFile=%7$s/slurmd.pid
                MessageTimeout=30
                ProctrackType=proctrack/linuxproc
                SlurmdParameters=config_overrides
                SelectType=select/cons_tres
                SelectTypeParameters=CR_CPU
                SchedulerParameters=bf_interval=1,sched_interval=1,batch_sched_delay=0
                PreemptType=preempt/partition_prio
                PreemptMode=CANCEL
                KillWait=300
                PartitionName=normal Nodes=n1 MaxTime=60 PriorityTier=2 PreemptMode=OFF Default=YES
                PartitionName=scavenge Nodes=n1 MaxTime=60 PriorityTier=1
                """.formatted(
                        host.getHostName().replaceFirst("\\..*", ""),
                        host.getHostAddress(),
                        cpus,
                        port,
                        port + 1,
                        System.getProperty("user.name"),
                        folder));
    }

    private void daemon(String... command) throws IOException {
        daemons.push(builder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        folder.resolve("daemons.log").toFile()))
                .start());
    }

    private ProcessBuilder builder(String... command) {
        var builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().put("SLURM_CONF", configuration());
        return builder;
    }
}

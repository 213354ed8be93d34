package org.favorgrid.worker;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.URISyntaxException;
import java.nio.channels.Selector;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.worker.TestPeer.Task;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.slot.ResourceCaps;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Programs that use several processes or threads, in a sealed sandbox without a network. */
class ParallelProgramsTest {
    @TempDir
    Path home;

    /** What the Java task runs. */
    public static final class Sum {
        private Sum() {}

        public static void main(String[] arguments) throws IOException {
            Selector.open().close();
            System.out.println(IntStream.rangeClosed(1, 100).parallel().sum() + " "
                    + new ProcessBuilder("true").start().onExit().join().exitValue() + " "
                    + InetAddress.getLocalHost().getHostName());
        }
    }

    @Test
    void pythonsMultiprocessingRuns() throws IOException {
        assertThat(run("/usr/bin/python3 program", """
                import multiprocessing
                from multiprocessing import shared_memory
                if __name__ == "__main__":
                    for method in "fork", "forkserver":
                        with multiprocessing.get_context(method).Pool(2) as pool:
                            print(pool.map(abs, [-1, -2]))
                    with multiprocessing.Manager() as manager:
                        print(manager.list([3])[0])
                    block = shared_memory.SharedMemory(create=True, size=1 << 20)
                    block.buf[-1] = 4
                    print(block.buf[-1])
                    block.close()
                    block.unlink()
                """)).isEqualTo("[1, 2]\n[1, 2]\n3\n4\n");
    }

    @Test
    void rsParallelRunsOnForksAndOnSockets() throws IOException {
        assertThat(run("Rscript program", """
                library(parallel)
                cat(unlist(mclapply(1:2, function(n) n * 2, mc.cores = 2)), detectCores() > 0, "")
                cluster <- makeCluster(1)
                cat(unlist(parLapply(cluster, 3:4, function(n) n * 2)))
                stopCluster(cluster)
                """)).isEqualTo("2 4 TRUE 6 8");
    }

    @Test
    void javaRunsThreadsAndProcesses() throws IOException, URISyntaxException {
        Path java = Path.of(System.getProperty("java.home"));
        Path classes = Path.of(
                Sum.class.getProtectionDomain().getCodeSource().getLocation().toURI());

        assertThat(run(java + "/bin/java -cp '" + classes + "' '" + Sum.class.getName() + "'", "", java, classes))
                .isEqualTo("5050 0 favor\n");
    }

    @Test
    void openMpiRunsOnOneMachine() throws IOException {
        // A large message goes straight from one process's memory to the other's.
        assertThat(run("mpirun.openmpi --oversubscribe --mca mpi_yield_when_idle 1 -n 2 /usr/bin/python3 program", """
                from mpi4py import MPI
                world = MPI.COMM_WORLD
                parts = world.gather(bytes(1 << 20))
                total = world.allreduce(world.rank + 1)
                if world.rank == 0:
                    print(total, sum(map(len, parts)) >> 20)
                """))
                .isEqualTo("3 2\n");
    }

    private String run(String command, String program, Path... shares) throws IOException {
        var task = new Task(command);
        task.inputs.put("program", program);
        task.shape = new ResourceRequest(2, 1 << 30, 0, Map.of());
        try (var peer = new TestPeer(home, Sandbox.sealed(home, List.of(shares), false), ResourceCaps.NONE)) {
            AttemptResult result = peer.run(task);
            assertThat(result.exitStatus())
                    .as(result.cause() + peer.text(result.stderr()))
                    .isZero();
            return peer.text(result.stdout());
        }
    }
}

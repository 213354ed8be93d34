package org.favorgrid.worker.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class LinuxProcessTreeTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    /** As where bubblewrap does not work. */
    @Test
    void withoutANamespaceOrphansAreFoundByTheirSession() throws Exception {
        Process leader = new ProcessBuilder("setsid", "bash", "-c", "(sleep 60 & echo $!); read -r").start();
        long orphan = Long.parseLong(leader.inputReader().readLine());
        try {
            ProcessTree tree = ProcessTree.below(leader.pid(), false);

            tree.suspend();
            await().atMost(PATIENCE)
                    .until(() -> LinuxProcess.of(orphan).orElseThrow().isStopped());
            assertThat(LinuxProcess.of(leader.pid()).orElseThrow().isStopped()).isFalse();

            assertThat(tree.terminate()).isPresent();
            await().atMost(PATIENCE)
                    .until(() ->
                            LinuxProcess.of(orphan).map(LinuxProcess::hasEnded).orElse(true));
            assertThat(leader.isAlive()).isTrue();
        } finally {
            ProcessHandle.of(orphan).ifPresent(ProcessHandle::destroyForcibly);
            leader.destroyForcibly();
        }
    }
}

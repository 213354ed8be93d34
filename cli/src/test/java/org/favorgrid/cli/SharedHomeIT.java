package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.favorgrid.cli.rig.Account;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The second machine sees FAVOR_HOME through a mount of its own, with its own locks and cache, as on a file server without shared locks. */
class SharedHomeIT {
    private static final String THERE = """
      mkdir -p ../mount
      exec unshare -Urmpf --kill-child --mount-proc bash -c '
        bindfs -f --no-allow-other -o attr_timeout=0,entry_timeout=0 "$FAVOR_HOME" ../mount &
        until [ -d ../mount/jobs ]; do sleep 0.02; done
        FAVOR_HOME=$PWD/../mount "$0" "$@"' %s %s
      """;

    @RegisterExtension
    final Rig rig = new Rig();

    private static Running elsewhere(Machine user, String arguments) throws IOException {
        return user.bash(THERE.formatted(Rig.CHECKOUT.resolve("favor"), arguments));
    }

    @Test
    void anotherMachineWatchesAndCancelsAJobAndNoFinishedTaskRunsAgain() throws IOException {
        assumeTrue(Account.canHaveFuse(), "this machine has no FUSE");
        Machine user = rig.machine("user");
        Path ran = rig.root().resolve("ran");
        String lines = IntStream.rangeClosed(1, 60)
                .mapToObj(n -> "while [ %d -gt $(cat %s/allowed) ]; do sleep 0.05; done; echo %1$d | tee -a %s\n"
                        .formatted(n, rig.root(), ran))
                .collect(Collectors.joining());
        Files.writeString(rig.root().resolve("allowed"), "20");
        Running run = user.run(lines, "-j", "1");
        user.awaitJob(status -> status.succeeded() == 20);

        assertThat(elsewhere(user, "status tasks").succeeds().out()).contains("is running: 20 of 60");
        assertThat(elsewhere(user, "run tasks.txt").exits(2).err()).contains("already running");
        Running following = elsewhere(user, "logs tasks --follow");
        Rig.eventually().until(() -> following.out().endsWith("20\n"));
        Files.move(
                Files.writeString(rig.root().resolve("next"), "40"),
                rig.root().resolve("allowed"),
                StandardCopyOption.ATOMIC_MOVE);
        Rig.eventually().until(() -> following.out().endsWith("40\n"));
        assertThat(elsewhere(user, "cancel tasks").succeeds().err()).contains("was cancelled: 40 of 60");
        run.exits(130);
        following.succeeds();

        Files.writeString(rig.root().resolve("allowed"), "60");
        assertThat(elsewhere(user, "run tasks.txt").succeeds().out().lines()).hasSize(60);
        assertThat(Files.readAllLines(ran)).hasSize(60);
    }
}

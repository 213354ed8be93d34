package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A job that is handed to the lab, through the commands of its user and the lab's operator. */
class SubmitIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void aJobOutlastsItsMachineAndAKilledPeerAndResumesWhenItIsSubmittedAgain() throws IOException {
        Lab alpha = rig.lab("alpha");
        Machine laptop = alpha.user("ana");
        Machine desktop = rig.machine("desktop");
        Files.copy(
                laptop.home.resolve("user/user.key"),
                FileTrees.createPrivate(desktop.home.resolve("user")).resolve("user.key"));
        writeJob(laptop);
        String out =
                laptop.favor("submit", "tasks.txt", "--retries", "0").succeeds().out();
        assertThat(out).matches("[0-9a-f]{12}\n");
        String id = out.strip();
        FileTrees.delete(laptop.folder);
        FileTrees.delete(laptop.home);

        alpha.restart();
        alpha.worker("w1", 1);

        assertThat(alpha.operator.favor("fetch", id).exits(2).err()).contains("no job is called " + id);
        desktop = desktop.in(laptop.folder);
        writeJob(desktop);
        assertThat(desktop.favor("wait", id).exits(1).err()).contains("stayed on your machine; add -i .token");
        assertThat(desktop.read("out")).isEqualTo("DATA\n");
        assertThat(desktop.read("log")).isEqualTo("one\n");

        Running again = desktop.favor("submit", "tasks.txt", "-i", ".token").succeeds();
        assertThat(again.out()).isEqualTo(out);
        assertThat(again.err()).contains("Sending the 7 B that the lab lacks", "1 of 2 tasks already done");
        desktop.favor("wait", id).succeeds();
        assertThat(desktop.read("log")).isEqualTo("one\nsecret\n");

        Path backup = rig.root().resolve("alpha.zip");
        alpha.operator.favor("peer", "backup", backup.toString(), "--jobs").succeeds();
        assertThat(desktop.favor("clean", id).succeeds().err()).contains("Deleted job " + id);
        alpha.peer.kill();
        FileTrees.delete(alpha.operator.home.resolve("peer"));
        assertThat(alpha.operator
                        .favor("peer", "restore", backup.toString())
                        .succeeds()
                        .err())
                .contains("1 submitted job");
        assertThat(alpha.operator.home.resolve("peer/spool/ana"))
                .isDirectoryRecursivelyContaining("glob:**/folder/log");
    }

    private static void writeJob(Machine machine) throws IOException {
        machine.write("tasks.txt", "tr a-z A-Z < in > out; echo one >> log\ncat $(cat name) >> log\n");
        machine.write("in", "data\n");
        machine.write("name", ".token");
        machine.write(".token", "secret\n");
    }
}

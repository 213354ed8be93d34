package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Large inputs in an eighth of the heap that bench/limits gives them, and what happens when memory or descriptors run out. */
class SmallHeapIT {
    /** One such letter makes Java keep a whole string at two bytes a character. */
    private static final String WIDE = "ж";

    private static final String ECHO = "executable = /bin/echo\ntransfer_executable = false\narguments = $(x)\n";

    @RegisterExtension
    final Rig rig = new Rig();

    private Machine user;

    @BeforeEach
    void signIn() throws IOException {
        user = rig.machine("user").with("FAVOR_JAVA_OPTS", "-Xms32m -Xmx32m");
    }

    @Test
    void aJobTomlOfManyTasksIsReadToItsLastLine() throws IOException {
        user.write("job.toml", "[[task]]\ncommand = \"true\"\n".repeat(100_000) + "[[task]]\ncomand = \"true\"\n");

        assertThat(user.favor("run", "job.toml").exits(2).err()).contains("job.toml:200002: comand is not a setting");
    }

    @Test
    void aJdfNeedNotFitInMemory() throws IOException {
        user.write(
                "job.jdf",
                "job :\n" + ("# " + WIDE.repeat(500) + "\n").repeat(30_000) + "task :\nremote : echo last\n");

        assertThat(user.favor("run", "job.jdf").succeeds().out()).isEqualTo("last\n");
    }

    @Test
    void aSubmitFileAndItsItemsNeedNotFitInMemory() throws IOException {
        user.write("items", (WIDE + "x".repeat(500) + "\n").repeat(40_000) + "listed\n");
        user.write(
                "job.sub",
                ECHO + "x = 1\n".repeat(300_000) + "queue x from [-1:] items\nqueue x in [-1:] (\n"
                        + "a b c d\n".repeat(300_000) + "inline\n)\n");

        assertThat(user.favor("run", "job.sub").succeeds().out()).isEqualTo("listed\ninline\n");
    }

    @Test
    void manyLongCommandsAreWrittenAndReadAFewAtATime() throws IOException {
        user.write("tasks", ("true # " + WIDE + "x".repeat(100_000) + "\n").repeat(200));

        assertThat(user.favor("run", "tasks", "--dry-run", "--json").succeeds().out())
                .hasLineCount(200);
    }

    @Test
    void runningOutOfMemoryIsOneLineAndTheJobResumes() throws IOException {
        String first = "echo once >> log\nfalse\n";
        user.run(first).exits(1);

        Running starved = user.run(first + "true || echo"
                + IntStream.range(0, 25)
                        .mapToObj(word -> " file-" + word + "-{1..9999}")
                        .collect(Collectors.joining()));

        // A busy machine also says how far the plan has come.
        assertThat(starved.exits(2).err().replaceAll("(?m)^Planning: .*\n", ""))
                .hasLineCount(1)
                .contains("ran out of memory", "FAVOR_JAVA_OPTS=-Xmx1g");
        user.with("FAVOR_JAVA_OPTS", "-Xmx256m");
        assertThat(user.again().exits(1).err()).contains("1 of 3 tasks already done");
        assertThat(user.read("log")).isEqualTo("once\n");
    }

    @Test
    void withFewDescriptorsAJobUsesFewerSlotsAndWithTooFewItIsRefused() throws IOException {
        user.write("tasks", "echo $FAVOR_TASK > out$FAVOR_TASK\n".repeat(20));
        String run = "; exec " + Rig.CHECKOUT.resolve("favor") + " run tasks -j 8";

        assertThat(user.bash("ulimit -n 31" + run).exits(2).err())
                .hasLineCount(1)
                .contains("ulimit -Hn");
        assertThat(user.bash("ulimit -n 32" + run).succeeds().err())
                .contains("using 1 of 8 slots")
                .doesNotContain("lost");
    }
}

package org.favorgrid.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A job that release 0.1.0 left with two of its three tasks done. */
class ReleasedJournalIT {
    private static final String MARK = "1142622076\n";

    @RegisterExtension
    final Rig rig = new Rig();

    private Machine user;

    @BeforeEach
    void restoreTheJob() throws IOException, SQLException {
        Path gate = Files.createFile(rig.root().resolve("gate"));
        user = rig.machine("ana").with("GATE", gate.toString());
        user.write("tasks.txt", """
                echo $RANDOM$RANDOM > mark; sort in > sorted; echo one >> log; echo first
                tr a-z A-Z < old > new; rm old; echo two >> log
                [ -e "$GATE" ] || exit 3; echo three >> log; echo last
                """);
        user.write("in", "b\na\n");
        user.write("mark", MARK);
        user.write("sorted", "a\nb\n");
        user.write("new", "TEXT\n");
        user.write("log", "one\ntwo\n");
        Path journal = Files.createDirectories(user.job().root()).resolve("journal.db");
        try (InputStream dump = getClass().getResourceAsStream("/journal-0.1.0.sql");
                Connection database = DriverManager.getConnection("jdbc:sqlite:" + journal);
                Statement script = database.createStatement()) {
            script.executeUpdate(new String(dump.readAllBytes(), UTF_8).replace("{folder}", user.folder.toString()));
        }
    }

    @Test
    void itOpensAndResumesWithoutRunningAFinishedTaskAgain() throws IOException {
        assertThat(user.favor("status", "tasks").succeeds().out()).contains("2 of 3 tasks succeeded", "task 3: exit 3");
        assertThat(user.favor("logs", "tasks", "1").succeeds().out()).isEqualTo("first\n");

        Running run = user.again("--resume").succeeds();

        assertThat(run.err()).contains("2 of 3 tasks already done");
        assertThat(run.out()).isEqualTo("first\nlast\n");
        assertThat(user.read("mark")).isEqualTo(MARK);
        assertThat(user.read("log")).isEqualTo("one\ntwo\nthree\n");
    }

    @Test
    void aTaskWhoseInputHasChangedRunsAgainAndAppendsOnce() throws IOException {
        user.write("in", "d\nc\n");

        assertThat(user.again("--resume").succeeds().err()).contains("1 of 3 tasks already done");

        assertThat(user.read("sorted")).isEqualTo("c\nd\n");
        assertThat(user.read("log")).isEqualTo("one\ntwo\nthree\n");
    }
}

package org.favorgrid.broker.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.favorgrid.base.FavorException;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.list.TaskList;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.TaskShell;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WindowsTaskPlannerTest {
    private JobFixture job;
    private TaskNeeds needs = TaskNeeds.NONE.with(TaskShell.CMD);

    @BeforeEach
    void makeJob(@TempDir Path temporary) throws IOException {
        job = new JobFixture(temporary);
        job.onGrid = true;
        job.mode = FolderAccess.Mode.ONLY_NAMED;
        job.write("sim.exe", "MZ");
        job.write("data/table.csv", "1");
    }

    @AfterEach
    void close() {
        job.close();
    }

    @Test
    void aTaskGetsWhatIsNamedAndTheUserHearsOfTheRest() throws IOException {
        JobPlanner.Plan plan =
                plan("@echo off\r\nREM a remark\r\nsim DATA\\Table.csv > out\\it's.txt && echo data\r\n", "sim.exe");

        assertThat(plan.total()).isEqualTo(1);
        assertThat(job.task(1).inputs().entries())
                .extracting(ManifestEntry::path)
                .containsExactlyInAnyOrder("out", "sim.exe");
        assertThat(plan.notes()).singleElement().asString().endsWith("add -i data/table.csv");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            data/a:b | it has the character :
            data/aux.txt | aux is the name of a device
            data/old./x | ends with a dot
            data/Table.csv | differ only in case
            """)
    void aFolderWithANameThatWindowsCannotHoldIsRefused(String path, String cause) throws IOException {
        job.write(path, "");

        assertThatThrownBy(() -> plan("dir", "data"))
                .isInstanceOf(FavorException.class)
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sim > Data\\out.txt | differ only in case
            sim > com1.log | com1 is the name of a device
            ./sim.exe | leave out the ./
            set N=1 | only sets shell state
            """)
    void aBadLineIsNamed(String line, String cause) {
        assertThatThrownBy(() -> plan("dir\n" + line, "data"))
                .hasMessageStartingWith("tasks.txt:2: ")
                .hasMessageContaining(cause);
    }

    @Test
    void aRunOnThisMachineIsRefused() {
        job.onGrid = false;

        assertThatThrownBy(() -> plan("dir")).hasMessageContaining("Join a lab that has a Windows worker");
    }

    @Test
    void bashThatRequiresWindowsIsRefused() {
        needs = TaskNeeds.NONE.and(new TaskNeeds.Requirement("os == \"windows\"", ""));

        assertThatThrownBy(() -> plan("ls")).hasMessageContaining("Windows workers do not run bash");
    }

    private JobPlanner.Plan plan(String text, String... inputs) throws IOException {
        return job.plan(new TaskList(
                "tasks.txt",
                new ByteArrayInputStream(text.getBytes(UTF_8)),
                new TaskTransfers.Inferred(List.of(inputs), List.of(), List.of(), List.of()),
                TaskProfile.PLAIN.with(needs)));
    }
}

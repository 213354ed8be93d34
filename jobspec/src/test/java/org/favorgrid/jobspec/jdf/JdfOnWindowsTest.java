package org.favorgrid.jobspec.jdf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.favorgrid.protocol.TaskShell;
import org.favorgrid.protocol.WindowsCommand.FileStep;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JdfOnWindowsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mem > 1 | none | BASH
            os = linux | put sim.exe sim.exe | BASH
            os != windows | none | BASH
            os = Windows and mem > 1 | none | CMD
            os = windows or os = linux | none | BASH_OR_CMD
            mem > 1 | put sim.exe sim.exe | CMD
            mem > 1 | put sim.exe other.exe | BASH
            mem > 1 | if os = linux then put sim sim;else put sim.exe sim;endif | BASH_OR_CMD
            mem > 1 | if os = linux then put sim sim;else put sim.mac sim;endif | BASH
            """)
    void requirementsAndProgramsChooseTheSystem(String requirements, String init, TaskShell shell) throws IOException {
        JdfJobs job = read(
                "requirements : %s\ntask :\ninit : %s\nremote : sim".formatted(requirements, init.replace(';', '\n')));

        assertThat(job.tasks().get(0).profile().shell()).isEqualTo(shell);
        assertThat(job.transfers(1).windows().isPresent()).isEqualTo(shell.runsOnWindows());
        assertThat(!job.transfers(1).script().isEmpty()).isEqualTo(shell.runsOnLinux());
    }

    @Test
    void windowsTakesOnlyItsOwnBranchAndCanStartTheProgram() throws IOException {
        JdfJobs job = read(
                "task :\ninit : if os = windows then put sim.exe sim\nelse put sim sim\nput sim aux\nendif\nremote : sim");

        assertThat(job.transfers(1).windows().orElseThrow().before())
                .filteredOn(step -> step.kind() != FileStep.Kind.MAKE_FOLDER)
                .extracting(FileStep::from, FileStep::to, FileStep::condition)
                .containsExactly(
                        tuple("in/0", "playpen/sim", "FAVOR_CONDITION_1=true"),
                        tuple("playpen/sim", "playpen/sim.exe", "FAVOR_CONDITION_1=true"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ./sim $STORAGE/in > out-$JOB.${TASK} | .\\sim %STORAGE%\\in > out-%JOB%.%TASK%
            dir /b data/x | dir /b data\\x
            get https://example.org/a | get https://example.org/a
            for %%f in (*) do type %%f | for %f in (*) do type %f
            """)
    void aCommandGetsTheVariablesAndPathsOfCmd(String remote, String translated) {
        assertThat(JdfWindowsCommand.translate(remote)).isEqualTo(translated);
    }

    @Test
    void aNameThatWindowsCannotHoldIsRefusedWithItsLine() {
        assertThatThrownBy(() -> read("task :\ninit : if os = windows then put sim.exe con.exe\nendif\nremote : con"))
                .hasMessageContaining("job.jdf:")
                .hasMessageContaining("con is the name of a device");
    }

    private JdfJobs read(String text) throws IOException {
        Files.writeString(folder.resolve("sim.exe"), "MZ");
        return JdfJobs.read(Files.writeString(folder.resolve("job.jdf"), "job :\n" + text + "\n"));
    }
}

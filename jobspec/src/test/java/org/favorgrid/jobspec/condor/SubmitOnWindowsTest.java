package org.favorgrid.jobspec.condor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.TaskShell;
import org.favorgrid.protocol.WindowsCommand;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubmitOnWindowsTest {
    private static final String REQUIRED = "requirements = (Target.OpSys == \"WINDOWS\") && (Arch == \"X86_64\")\n";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '¦', textBlock = """
            sim ¦ Memory > 1 ¦ BASH
            sim ¦ OpSys == "WINDOWS" ¦ CMD
            sim.exe ¦ Memory > 1 ¦ CMD
            run.bat ¦ Memory > 1 ¦ CMD
            sim.exe ¦ OpSys == "LINUX" ¦ BASH
            sim.exe ¦ OpSys == "LINUX" || OpSys == "WINDOWS" ¦ CMD
            """)
    void theRequirementsOrElseTheProgramChooseTheSystem(String program, String requirements, TaskShell shell)
            throws IOException {
        Files.writeString(folder.resolve("sim.exe"), "MZ");

        assertThat(read("executable = %s\nrequirements = %s".formatted(program, requirements))
                        .profile()
                        .shell())
                .isEqualTo(shell);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '~', textBlock = """
            bin\\sim.exe ¦ "'a b' c\\d ""e"" 50%" ¦ "C:\\t\\sim.exe" "a b" c\\d "\\"e\\"" 50%
            sim ¦ -n \\"a b\\" ¦ "C:\\t\\sim.exe" -n "a b"
            run.bat ¦ "a&b $(Process)" ¦ /c ""C:\\t\\run.bat" "a&b" 0"
            run.ps1 ¦ x ¦ -File "C:\\t\\run.ps1" x
            """)
    void theProgramGetsItsArgumentsAsItWouldReadThem(String program, String arguments, String end) throws IOException {
        Submitted job = read(REQUIRED + "executable = %s\narguments = %s".formatted(program, arguments));

        assertThat(command(job).commandLine()).endsWith(end);
    }

    @Test
    void pathsHaveBackslashesAndVariablesAreSeparatedByBars() throws IOException {
        Submitted job = read(REQUIRED + """
                executable = run.bat
                input = NUL
                output = log\\$(Process).out
                error = NUL
                transfer_input_files = data\\table.csv
                getenv = HOME, LAB_KEY
                environment = LIBS=C:\\a;C:\\b|N=2""");

        assertThat(job.listed().sends())
                .extracting(TaskTransfers.Send::from)
                .containsExactly("data/table.csv", "run.bat");
        assertThat(job.listed().fetches()).extracting(TaskTransfers.Fetch::to).containsExactly("log/0.out");
        assertThat(command(job).streams()).isEqualTo(new WindowsCommand.Streams("", "_condor_stdout", "NUL"));
        assertThat(command(job).environment())
                .containsExactly("LAB_KEY=k", "LIBS=C:\\a;C:\\b", "N=2", "_CONDOR_SCRATCH_DIR=C:\\t");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            arguments = 50% | percent sign
            transfer_input_files = https://example.org/a | cannot download
            container_image = docker://debian | run no containers
            """)
    void whatWindowsCannotDoIsRefused(String line, String cause) {
        assertThatThrownBy(() -> read(REQUIRED + "executable = run.bat\n" + line))
                .hasMessageContaining("job.sub:")
                .hasMessageContaining(cause);
    }

    private Submitted read(String text) throws IOException {
        return Submitted.of(folder, text + "\nqueue\n");
    }

    private static WindowsCommand command(Submitted job) {
        return job.listed().windows().orElseThrow().on("C:\\t", "C:\\system", "oak");
    }
}

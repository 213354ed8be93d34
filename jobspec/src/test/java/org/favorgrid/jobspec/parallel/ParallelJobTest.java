package org.favorgrid.jobspec.parallel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.favorgrid.base.FavorException;
import org.favorgrid.jobspec.JobReach;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.options.RunOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParallelJobTest {
    @TempDir
    Path folder;

    private final Map<String, String> variables = new HashMap<>();
    private boolean onGrid;
    private String input = "a\n";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--line-buffer echo|--line-buffer is not an option",
                "--results=out echo|--results is not an option",
                "-kX echo|-X is not an option",
                "-S host echo|after `favor join`",
                "--tag=x echo|--tag takes no value",
                "-j ::: a|-j needs a value",
                "-j many echo|-j many: give a number",
                "--timeout 200% echo|A percentage is not supported",
                "--halt now echo|--halt now: write now or soon",
                "--halt now,fail=0 echo|at least 1",
                "--colsep ( echo|not a regular expression",
                "--header ^#.* echo|--header ^#.*: give :",
                "--resume echo|Add --joblog",
                "--pipe|give a command",
                "--pipe cat ::: a|only standard input",
                "echo {=s/a/b/=}|holds Perl",
                "echo :::: missing|cannot read the values in missing"
            })
    void refusesWhatItCannotDoByName(String words, String message) {
        assertThatThrownBy(() -> read(words)).isInstanceOf(FavorException.class).hasMessageContaining(message);
    }

    @Test
    void namesTheLineOfABadValue() {
        input = "a\nb\0c\n";

        assertThatThrownBy(() -> read("echo")).hasMessageContainingAll("standard input:2", "add -0");
    }

    @ParameterizedTest
    @CsvSource({"-j3,3,3", "-P+2,10,''", "-j-20,1,''", "--jobs=50%,4,''", "-j0,250,''", "-k,8,''", "-j900,300,300"})
    void countsSlotsFromThisMachinesCoresOnlyInPlace(String option, String inPlace, String onTheGrid)
            throws IOException {
        input = "a\n".repeat(300);

        assertThat(read(option + " echo").source().settings().text(RunOption.JOBS))
                .isEqualTo(inPlace);
        onGrid = true;
        assertThat(read(option + " echo").source().settings().text(RunOption.JOBS))
                .isEqualTo(onTheGrid);
    }

    @Test
    void takesDefaultsFromTheEnvironment() throws IOException {
        variables.put("PARALLEL", "--will-cite --retries 3 --timeout 1");

        TaskSpec task = firstTask("--timeout 1m30.5s echo");

        assertThat(task.profile().retries()).contains(2);
        assertThat(task.profile().timeoutMillis()).isEqualTo(90_500);
    }

    @Test
    void sendsOnlyTheFunctionsThatTheCommandReaches() throws IOException {
        onGrid = true;
        variables.putAll(Map.of(
                "BASH_FUNC_outer%%", "() { inner $1\n}",
                "BASH_FUNC_inner%%", "() { outer; }",
                "BASH_FUNC_forScripts%%", "() { :; }",
                "BASH_FUNC_private%%", "() { :; }"));

        assertThat(firstTask("--env forScripts outer").script())
                .contains("export -f outer", "export -f inner", "export -f forScripts")
                .doesNotContain("private");
    }

    @Test
    void refusesToResumeFromAFileThatIsNoLog() throws IOException {
        Files.writeString(folder.resolve("notes"), "1\t:\t0\t0\t0\t0\t0\t0\techo a\nshopping\n");

        assertThatThrownBy(() -> read("--resume --joblog notes echo")).hasMessageContaining("notes:2");
    }

    private TaskSpec firstTask(String words) throws IOException {
        return read(words)
                .source()
                .tasks()
                .open(number -> 0, JobReach.ANY_LAB)
                .next()
                .orElseThrow();
    }

    private ParallelJob read(String words) throws IOException {
        var job = new ParallelJob(
                new ParallelCommandLine(List.of(words.split(" ", -1)), variables.getOrDefault("PARALLEL", ""), folder),
                new ParallelJob.Context(
                        new ByteArrayInputStream(input.getBytes(UTF_8)), variables, onGrid, 8, warning -> {}));
        job.read();
        return job;
    }
}

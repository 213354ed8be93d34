package org.favorgrid.broker.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.favorgrid.broker.journal.CommandPaths;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.ManifestEntry;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamedFileFinderTest {
    private JobFixture job;

    @BeforeEach
    void makeJob(@TempDir Path temporary) throws IOException {
        job = new JobFixture(temporary);
        job.onGrid = true;
        for (String path : List.of("data/a.csv", "data/b.csv", "data/notes.txt", "data/.secret", "other.txt")) {
            job.write(path, path);
        }
    }

    @AfterEach
    void close() {
        job.close();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "cat data/a.csv | data data/a.csv",
                "cat data/*.csv | data data/a.csv data/b.csv",
                "tar c data | data data/a.csv data/b.csv data/notes.txt",
                "cd data && wc a.csv | data data/a.csv data/b.csv data/notes.txt",
                "./fit --table=other.txt | other.txt",
                "cat ../job/other.txt | other.txt",
                "cat /etc/passwd missing.txt other.txt | other.txt",
                "echo 1 > new/deep/out | new new/deep"
            })
    void aTaskTakesWhatItsWordsNameAndNothingElse(String line, String paths) throws IOException {
        assertThat(inputsOf(line).keySet()).containsExactly(paths.split(" ", -1));
    }

    @Test
    void aDeclaredFolderBringsItsHiddenFilesToo() throws IOException {
        job.transfers = job.transfers.withInputs(List.of("data"));

        assertThat(inputsOf("true")).containsKey("data/.secret").doesNotContainKey("other.txt");
    }

    @Test
    void anIgnoredFileTravelsOnlyIfItIsDeclared() throws IOException {
        job.write(".favorignore", "*.csv");
        assertThat(inputsOf("cat data/a.csv")).doesNotContainKey("data/a.csv");

        job.transfers = job.transfers.withInputs(List.of("data/a.csv"));
        assertThat(inputsOf("cat data/a.csv data/b.csv"))
                .containsKey("data/a.csv")
                .doesNotContainKey("data/b.csv");
    }

    @Test
    void theOldContentOfAnOutputTravelsOnlyIfTheTaskReadsItFirst() throws IOException {
        assertThat(inputsOf("echo 1 > other.txt").get("other.txt").isPlaceholder())
                .isTrue();
        assertThat(inputsOf("cp other.txt old; echo 1 > other.txt")
                        .get("other.txt")
                        .blob())
                .isEqualTo(Blob.of("other.txt".getBytes(UTF_8)));
    }

    @Test
    void aFolderThatTheCommandMakesIsNotMadeForIt() throws IOException {
        assertThat(inputsOf("mkdir new && echo 1 > new/out")).isEmpty();
    }

    @Test
    void aLinkTravelsWithItsTargetAndALoopOfLinksEnds() throws IOException {
        Files.createSymbolicLink(job.folder.resolve("latest"), Path.of("data/a.csv"));
        Files.createSymbolicLink(job.folder.resolve("loop"), Path.of("loop"));

        assertThat(inputsOf("cat latest loop")).containsOnlyKeys("latest", "loop", "data", "data/a.csv");
    }

    @Test
    void aLargeFolderIsStoredOnceForAllTasks() throws IOException {
        for (int n = 0; n < 20; n++) {
            job.write("many/" + n, "x");
        }

        job.plan("./fit 1 many", "./fit 2 many");

        assertThat(job.task(1).inputs().listings())
                .hasSize(1)
                .isEqualTo(job.task(2).inputs().listings());
        assertThat(job.task(1).inputBytes()).isEqualTo(20);
    }

    @Test
    void redirectionsAreToldApart() throws IOException {
        job.plan("./fit > out 2> errors; date >> log");

        CommandPaths paths = job.task(1).paths();
        assertThat(paths.writes()).containsExactly("out", "errors");
        assertThat(paths.appends()).containsExactly("log");
        assertThat(paths.logs()).containsExactly("errors");
        assertThat(paths.programs()).containsExactly("fit");
    }

    @Test
    void anOutsidePathThatHoldsKeysOrBelongsToTheSystemIsRefused() {
        job.transfers = TaskTransfers.Inferred.NONE.withOutputs(List.of("../*"));
        assertThatThrownBy(() -> job.plan("true")).hasMessageContaining("covers the job folder");

        job.transfers = TaskTransfers.Inferred.NONE.withOutputs(List.of("/etc/motd"));
        assertThatThrownBy(() -> job.plan("true")).hasMessageContaining("is in a folder of the system");

        job.transfers = TaskTransfers.Inferred.NONE.withInputs(List.of("../state"));
        assertThatThrownBy(() -> job.plan("true")).hasMessageContaining("FavorGrid's own state");

        job.transfers = TaskTransfers.Inferred.NONE.withInputs(List.of("../nothing"));
        assertThatThrownBy(() -> job.plan("true")).hasMessageContaining("/nothing does not exist");
    }

    @Test
    void aRunOnThisMachineListsNoInputs() throws IOException {
        job.onGrid = false;

        assertThat(inputsOf("cat data/a.csv")).isEmpty();
        assertThat(job.task(1).paths().named()).containsExactly("data/a.csv");
    }

    private Map<String, ManifestEntry> inputsOf(String line) throws IOException {
        job.plan(line);
        return job.journal().files().expand(job.task(1).inputs());
    }
}

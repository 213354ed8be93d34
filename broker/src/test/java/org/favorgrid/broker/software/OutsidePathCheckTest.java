package org.favorgrid.broker.software;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.favorgrid.broker.plan.JobFixture;
import org.favorgrid.jobspec.JobReach;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.options.JobOptions;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.jobspec.options.OptionValue;
import org.favorgrid.jobspec.options.RunOption;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.Value;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In the lines, @ stands for the folder that holds the job folder, the user's home and their data. */
class OutsidePathCheckTest {
    private JobFixture job;
    private String root;

    @BeforeEach
    void makeJob(@TempDir Path temporary) throws IOException {
        job = new JobFixture(temporary);
        job.onGrid = true;
        root = temporary.toRealPath().toString();
        for (String file : List.of("data/a.fq", "data/b.fq", "data/index.1.bt2", "user/notes", "scratch/old")) {
            job.write("../" + file, file);
        }
    }

    @AfterEach
    void close() {
        job.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            wc @/data/a.fq; -i @/data/a.fq
            wc < ../data/a.fq; -i @/data/a.fq
            [ -s ~/notes ]; -i @/user/notes
            cat ~/notes; -i @/user/notes
            cat @/data/*.fq; -i '@/data/*.fq'
            align --index=@/data/index; -i '@/data/index.*'
            sort -o @/scratch/new @/data/a.fq; -o @/scratch/new -i @/data/a.fq
            """)
    void whatAShareCouldBringIsLeftToTheWorkersAnswers(String line, String options) throws IOException {
        job.plan("true", at(line));

        assertThat(job.journal().software().ifUnshared())
                .startsWith("tasks.txt:2: ")
                .contains("Add " + at(options) + " ", "--only-inputs");
        assertThat(job.journal().profiles().all()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            date > ../out; @/out
            date >> ~/log; @/user/log
            cp x @/scratch; @/scratch
            date > /no/such/folder/out; /no/such/folder/out
            """)
    void writingOutsideIsRefusedAtOnce(String line, String path) {
        assertThatThrownBy(() -> job.plan(at(line)))
                .hasMessageContainingAll("tasks.txt:1: ", "Add -o " + at(path) + " ");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo @/data/a.fq",
                "/bin/cat /etc/passwd /proc/cpuinfo > /dev/null",
                "date > /tmp/now && cat /tmp/now",
                "mkdir -p @/scratch && date > @/scratch/x && cat @/scratch/old",
                "[ -e @/scratch/new ] || [[ -s ../nothing ]] || test -d ~/later",
                "ls ~ .. /tmp /",
                "sed /start/d ../job/x | awk '/end/'",
                "seq 1..5 /no/such/file"
            })
    void theseNeedNothingOfTheUsers(String line) throws IOException {
        job.plan(at(line));

        assertThat(job.journal().software().ifUnshared()).isEmpty();
    }

    @Test
    void optionsAndSoftwareCoverTheirPaths() throws IOException {
        job.transfers = new TaskTransfers.Inferred(
                List.of("../data/*.fq"), List.of(at("@/scratch/*.bam")), List.of(), List.of());
        job.software = List.of(Path.of(at("@/user/notes")));

        job.plan(at("cd @/data; align a.fq ~/notes > @/scratch/a.bam"));

        assertThat(job.journal().software().ifUnshared()).isEmpty();
    }

    @Test
    void aLinkOnTheWayToSoftwareDoesNotCoverWhatIsBesideThat() throws IOException {
        Files.writeString(Path.of(at("@/data/tool")), "");
        Path link = Files.createSymbolicLink(Path.of(at("@/link")), Path.of("data"));
        job.software = List.of(link.resolve("tool"));

        job.plan(at("cat @/link/tool @/link/a.fq"));

        assertThat(job.journal().software().ifUnshared())
                .contains(at("-i @/link/a.fq"))
                .doesNotContain("link/tool");
    }

    @Test
    void onlyInputsSkipsTheCheck() throws IOException {
        job.mode = FolderAccess.Mode.ONLY_NAMED;

        assertThat(job.plan("date > ../out").total()).isOne();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            date > @/scratch/s{n}.bam; @/scratch/s{n}.bam
            date > @/scratch/{seed}-{task}.bam; @/scratch/*.bam
            """)
    void oneOptionServesAllTasksOfASweep(String line, String option) throws IOException {
        JobOptions sweep =
                JobOptions.NONE.with(RunOption.EACH, OptionValue.of(RunOption.EACH, "n=11..3000", job.folder));
        JobSource source = JobSource.ofCommand(job.folder, List.of(at(line)), sweep, note -> {});

        assertThatThrownBy(() -> job.plan(source.tasks().open(n -> n, JobReach.ANY_LAB)))
                .hasMessageContaining("Add -o '" + at(option) + "' for");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            /data:/opt/apps; true
            /; true
            /data/ref:/opt; true
            /data; false
            /data/re:/opt; false
            /Data:/opt; false
            '';false
            """)
    void aWorkerMustShareEveryPathOrAFolderAboveIt(String shares, boolean matches) {
        assertThat(matches(List.of("/data/ref/a", "/data/ref/b", "/opt/apps/x"), shares))
                .isEqualTo(matches);
    }

    @Property(tries = 50, seed = "17")
    void anyNumberOfPathsIsOneRequirementThatTheirCommonFolderMeets(
            @ForAll @Size(min = 1, max = 60) List<@Size(min = 1, max = 9) List<@IntRange(max = 3) Integer>> names) {
        List<String> paths = names.stream()
                .map(path -> path.stream()
                        .map(name -> "/a \"long\" name " + name)
                        .collect(Collectors.joining("", "/data", "")))
                .toList();

        assertThat(matches(paths, "/data")).isTrue();
        assertThat(matches(paths, "/other")).isFalse();
    }

    private static boolean matches(List<String> paths, String shares) {
        return Expression.parse(ShareRequirement.of(paths).expression())
                .evaluate(Attributes.of(Map.of("shares", new Value.Text(shares))), 0)
                .isTrue();
    }

    private String at(String text) {
        return text.replace("@", root);
    }
}

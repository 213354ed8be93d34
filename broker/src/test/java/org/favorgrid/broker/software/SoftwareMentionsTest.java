package org.favorgrid.broker.software;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.broker.plan.JobFixture;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.shell.ShellReader;
import org.favorgrid.software.SoftwareRequest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SoftwareMentionsTest {
    private JobFixture job;

    @BeforeEach
    void makeJob(@TempDir Path temporary) throws IOException {
        job = new JobFixture(temporary);
    }

    @AfterEach
    void close() {
        job.close();
    }

    @Test
    void programsAreWhatTheSetupAndTheLineCallOrPassOnButNotWhatTheyEcho() {
        job.setup = "conda activate sci";

        SoftwareRequest request = of("echo spoken; nice first | xargs second; cd sub; parallel third");

        assertThat(request.programs())
                .contains("conda", "nice", "first", "second", "third")
                .doesNotContain("spoken", "echo", "cd");
        assertThat(request.words()).contains("sci", "spoken");
    }

    @Test
    void shellScriptsAreFollowedWithoutTheirComments() throws IOException {
        job.write("run.sh", "#!/bin/bash\n# retired\nsource lib/setup.sh\nstep() { align; } # old\nstep");
        job.write("lib/setup.sh", ". \"$(dirname \"$0\")/more.sh\"");
        job.write("lib/more.sh", "python3 fit.py");
        job.write("fit.py", "import numpy.linalg # or scipy");

        SoftwareRequest request = of("./run.sh");

        assertThat(request.programs()).contains("align", "python3").doesNotContain("retired", "old", "step", "numpy");
        assertThat(request.scripts()).contains(job.folder.resolve("fit.py"));
        assertThat(request.words()).contains("numpy").doesNotContain("retired", "scipy");
    }

    @Test
    void aProgramCountsHoweverLateItComesAndTheWordsOfAllTheLinesBeforeDoNot() {
        SoftwareRequest request =
                of(Stream.concat(IntStream.range(0, 5000).mapToObj(n -> "sim sample" + n), Stream.of("xargs merge"))
                        .toArray(String[]::new));

        assertThat(request.programs()).contains("merge").hasSizeLessThan(SoftwareMentions.LINES_READ_WHOLE + 10);
    }

    @Test
    void theExecutableOfASubmitFileIsAScriptOfTheJobAndNoProgramOnThePath() throws IOException {
        job.write("bin/sim", "#!/bin/sh\nRscript fit.R");
        var mentions = new SoftwareMentions(job.request());

        mentions.addListed("sim 1", List.of(new TaskTransfers.Send("bin/sim", "sim", true)));

        assertThat(mentions.request(List.of(), true).programs())
                .contains("Rscript")
                .doesNotContain("sim");
    }

    private SoftwareRequest of(String... lines) {
        var mentions = new SoftwareMentions(job.request());
        for (String line : lines) {
            mentions.addCommand(line, ShellReader.read(job.setup, line, name -> Optional.empty()));
        }
        return mentions.request(List.of(), true);
    }
}

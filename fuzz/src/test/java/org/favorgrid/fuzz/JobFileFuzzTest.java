package org.favorgrid.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.favorgrid.jobspec.JobReach;
import org.favorgrid.jobspec.condor.SubmitContext;
import org.favorgrid.jobspec.condor.SubmitFile;
import org.favorgrid.jobspec.jdf.JdfFile;
import org.favorgrid.jobspec.parallel.ParallelCommandLine;
import org.favorgrid.jobspec.parallel.ParallelJob;

class JobFileFuzzTest {
    @FuzzTest
    void submitFile(byte[] input) throws IOException {
        Inputs.asFile(
                input,
                "job.sub",
                file -> Inputs.readTasks(SubmitFile.open(
                        file,
                        new SubmitContext(
                                file.getParent(),
                                Map.of("HOME", "/home/ada"),
                                position -> position + 1,
                                JobReach.OWN_LAB))));
    }

    @FuzzTest
    void jdf(byte[] input) throws IOException {
        Inputs.asFile(input, "job.jdf", file -> Inputs.readTasks(JdfFile.open(file)));
    }

    /** A word on each line. The second file is also standard input. */
    @FuzzTest
    void parallelCommandLine(byte[] input) throws IOException {
        Inputs.asFile(input, "words", file -> {
            String[] parts = Inputs.text(input).split("\f", 2);
            var line = new ParallelCommandLine(List.of(parts[0].split("[\n\0]", -1)), "", file.getParent());
            var stdin = new ByteArrayInputStream(parts[parts.length - 1].getBytes(UTF_8));
            // Its blocks go with the file system.
            var job = new ParallelJob(
                    line, new ParallelJob.Context(stdin, Map.of("TMPDIR", "data"), true, 2, warning -> {}));
            job.read();
            if (job.size() > 0) {
                Inputs.readTasks(job.source().tasks().open(number -> 1, JobReach.ANY_LAB));
            }
        });
    }
}

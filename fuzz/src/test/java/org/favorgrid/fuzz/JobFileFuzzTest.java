package org.favorgrid.fuzz;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.util.Map;
import org.favorgrid.broker.describe.Reach;
import org.favorgrid.broker.describe.condor.Submission;
import org.favorgrid.broker.describe.condor.SubmitFile;
import org.favorgrid.broker.describe.jdf.Jdf;

class JobFileFuzzTest {
    @FuzzTest
    void submitFile(byte[] input) throws IOException {
        Inputs.asFile(
                input,
                "job.sub",
                file -> Inputs.readTasks(SubmitFile.open(
                        file,
                        new Submission(
                                file.getParent(),
                                Map.of("HOME", "/home/ada"),
                                position -> position + 1,
                                Reach.OWN_LAB))));
    }

    @FuzzTest
    void jdf(byte[] input) throws IOException {
        Inputs.asFile(input, "job.jdf", file -> Inputs.readTasks(Jdf.open(file)));
    }
}

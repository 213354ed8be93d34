package org.favorgrid.fuzz;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.util.Map;
import org.favorgrid.jobspec.JobReach;
import org.favorgrid.jobspec.condor.SubmitContext;
import org.favorgrid.jobspec.condor.SubmitFile;
import org.favorgrid.jobspec.jdf.JdfFile;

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
}

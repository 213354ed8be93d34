package org.favorgrid.jobspec.condor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.TaskNeeds;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The lines of a submit file that could be ignored only at the cost of a wrong result. */
class JobPolicyExpressionsTest {
    @TempDir
    Path folder;

    private Submitted submit(String lines) throws IOException {
        return Submitted.of(folder, "executable = /bin/true\n" + lines.replace(" ; ", "\n") + "\nqueue\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
      on_exit_remove = true # 0 # 0
      on_exit_remove = ExitCode == 0 # 100 # 0
      on_exit_remove = (ExitBySignal == False && ExitCode == 0) || NumJobStarts >= 3 # 2 # 0
      on_exit_remove = MY.ExitCode =?= 0 || JobRunCount > 4 # 4 # 0
      +OnExitRemove = ExitCode =?= 0 ; periodic_remove = NumJobStarts > 5 # 5 # 0
      max_retries = 7 ; on_exit_remove = ExitCode == 0 # 7 # 0
      on_exit_hold = (ExitBySignal == True) || (ExitCode != 0) # 0 # 0
      on_exit_hold = ExitCode =!= 0 ; periodic_release = (NumJobStarts < 5) && ((CurrentTime - EnteredCurrentStatus) > 600) # 4 # 0
      periodic_remove = (JobStatus == 2) && (time() - EnteredCurrentStatus) > (4 * 3600) # 0 # 14400
      periodic_remove = RemoteWallClockTime > 90 ; allowed_job_duration = 60 # 0 # 60
      periodic_hold = JobStatus == 2 && time() - JobCurrentStartDate > 600 ; periodic_release = NumJobStarts < 3 # 2 # 600
      periodic_remove = JobStatus == 5 && time() - EnteredCurrentStatus > 86400 # 0 # 0
      periodic_release = HoldReasonSubCode == 2 # 0 # 0
      """)
    void whatMeansRetriesOrATimeLimitIsCarriedOut(String lines, int retries, long seconds) throws IOException {
        TaskProfile profile = submit(lines).profile();

        assertThat(profile.retries()).contains(retries);
        assertThat(profile.timeoutMillis()).isEqualTo(seconds * 1000);
    }

    @Test
    void onlyTheFailuresThatThePolicyKeepsInTheQueueAreRetried() throws IOException {
        Submitted submitted = submit("on_exit_remove = ExitCode =!= 75 ; periodic_remove = time() - JobStartDate > 60");

        assertThat(submitted.profile().hopeless())
                .contains(1, 137, JobPolicyExpressions.STOPPED)
                .doesNotContain(75);
        assertThat(submitted.notes()).anyMatch(note -> note.contains("for ever; here it gets 100 retries"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
      on_exit_remove = false # has succeeded again
      on_exit_hold = ExitCode == 0 # has succeeded again
      on_exit_remove = ExitCode == 0 || (ExitCode == 1 && NumJobStarts > 2) # different numbers of retries
      periodic_hold = MemoryUsage > 1000 # request_memory is the task's limit
      periodic_remove = time() - QDate > 3600 # depends on qdate
      periodic_remove = JobStatus == 1 && time() - EnteredCurrentStatus > 60 # how long a job may wait
      periodic_remove = true # every job at once
      periodic_vacate = time() - JobStartDate > 60 # not supported
      +SingularityImage = "/cvmfs/x/el9:latest" # there is no image at /cvmfs/x/el9:latest
      MY.WantOS = "el7" # Name the image with container_image
      """)
    void whatWouldChangeTheResultsIsRefusedWithItsLine(String lines, String cause) {
        assertThatThrownBy(() -> submit(lines)).hasMessageContainingAll("job.sub:2: ", cause);
    }

    @Test
    void aContainersSystemIsRequiredOfTheWorker() throws IOException {
        assertThat(submit("+ContainerOS = \"Rocky9\"").profile().needs().requirements())
                .extracting(TaskNeeds.Requirement::expression)
                .containsExactly("OpSysAndVer == \"Rocky9\"");
    }

    @Test
    void withoutTransfersAnAbsolutePathInTheInitialFolderLeadsToItsFile() throws IOException {
        Files.writeString(Files.createDirectories(folder.resolve("run/in")).resolve("a"), "");
        Files.createSymbolicLink(folder.resolve("link"), folder.resolve("run"));

        Submitted submitted =
                submit("should_transfer_files = NO ; initialdir = run ; arguments = --in=%s/link/in/a /usr/share /x+/"
                        .formatted(folder));

        assertThat(Submitted.arguments(submitted.tasks().get(0)))
                .containsExactly("--in=" + folder + "/in/a", "/usr/share", "/x+/");
        assertThat(submitted.listed().sends()).contains(new TaskTransfers.Send("run/in/a", "in/a", false));
    }

    @ParameterizedTest
    @ValueSource(strings = {"FOLDER/data", "../data", "FOLDER/new-output"})
    void withoutTransfersAPathThatNoTaskWouldReachIsRefused(String argument) throws IOException {
        Files.createDirectory(folder.resolve("run"));
        Files.writeString(folder.resolve("data"), "");

        assertThatThrownBy(() -> submit("should_transfer_files = NO ; initialdir = run ; arguments = "
                        + argument.replace("FOLDER", folder.toString())))
                .hasMessageContainingAll("job.sub:2", "lies outside", "transfer_input_files");
    }
}

package org.favorgrid.jobspec.condor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.TaskTransfers.Fetch;
import org.favorgrid.jobspec.TaskTransfers.Rest;
import org.favorgrid.jobspec.TaskTransfers.Send;
import org.favorgrid.jobspec.TaskTransfers.When;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the submit commands ask for: files, a script and a profile. */
class CommandsTest {
    @TempDir
    Path folder;

    @TempDir
    Path scratch;

    @Test
    void filesStartFromTheInitialFolderAndTheExecutableFromTheJobs() throws IOException {
        TaskTransfers.Listed listed = job("""
                executable = bin/fit
                initialdir = run0
                input = in/x.txt
                output = ../out
                error = /dev/null
                transfer_input_files = a b.csv, ../shared/, /data/ref
                transfer_output_files = deep/r.csv, plots, logs/
                transfer_output_remaps = "r.csv = results/0.csv; plots/a.png = a.png"
                """).listed();

        assertThat(listed.sends())
                .containsExactly(
                        new Send("run0/a b.csv", "a b.csv", false),
                        new Send("shared", "", false),
                        new Send("/data/ref", "ref", false),
                        new Send("run0/in/x.txt", "x.txt", false),
                        new Send("bin/fit", "fit", true));
        assertThat(listed.fetches())
                .containsExactly(
                        new Fetch("_condor_stdout", "out", When.ALWAYS),
                        new Fetch("deep/r.csv", "run0/results/0.csv", When.REQUIRED_ALWAYS),
                        new Fetch("plots", "run0/plots", When.REQUIRED_ALWAYS),
                        new Fetch("logs", "run0", When.REQUIRED_ALWAYS),
                        new Fetch("plots/a.png", "run0/a.png", When.ALWAYS),
                        new Fetch("logs/plots/a.png", "run0/a.png", When.ALWAYS));
        assertThat(listed.rest()).isEmpty();
    }

    @Test
    void withoutAListTheTopFilesComeBackAndWithAnEmptyOneNoneDo() throws IOException {
        TaskTransfers.Listed unlisted =
                job("shell = x\nwhen_to_transfer_output = on_success\ntransfer_output_remaps = \"a = b/c\"")
                        .listed();
        TaskTransfers.Listed none =
                job("shell = x\ntransfer_output_files = \"\"").listed();

        assertThat(unlisted.rest()).contains(new Rest("", false, When.ON_SUCCESS));
        assertThat(unlisted.fetches()).containsExactly(new Fetch("a", "b/c", When.ON_SUCCESS));
        assertThat(none.rest()).isEmpty();
        assertThat(none.fetches()).isEmpty();
    }

    @Test
    void pathsCanBeKept() throws IOException {
        TaskTransfers.Listed listed =
                job("shell = x\npreserve_relative_paths = true\ntransfer_input_files = a/b, /c/d\ntransfer_output_files = e/f")
                        .listed();

        assertThat(listed.sends()).containsExactly(new Send("a/b", "a/b", false), new Send("/c/d", "d", false));
        assertThat(listed.fetches()).containsExactly(new Fetch("e/f", "e/f", When.REQUIRED_ALWAYS));
    }

    @Test
    void aJobThatExpectsSharedFilesGetsThoseThatItsArgumentsName() throws IOException {
        Files.createFile(Files.createDirectory(folder.resolve("data")).resolve("a"));
        Files.createDirectory(folder.resolve("out"));

        Submitted job = job(
                "executable = /usr/bin/touch\ntransfer_executable = false\narguments = --reference=data/a out/b\nshould_transfer_files = NO");

        assertThat(job.listed().sends()).containsExactly(new Send("data/a", "data/a", false));
        assertThat(job.listed().rest()).contains(new Rest("", true, When.ALWAYS));
        assertThat(job.listed().script()).contains("mkdir -p -- out");
        assertThat(job.notes()).singleElement().asString().contains("workers share no files");
    }

    @Test
    void requestsAndExpressionsMakeTheProfile() throws IOException {
        TaskProfile profile = job("""
                shell = x
                request_cpus = 2 * 2
                RequestGpus = 1
                request_memory = ifThenElse(isUndefined(MemoryUsage), RequestCpus * 100.1, MemoryUsage)
                request_disk = 1.5 M
                concurrency_limits = DB, licence:2
                +Spare = 7
                requirements = Memory >= RequestMemory + MY.Spare
                rank = Mips
                allowed_execute_duration = 60
                """).profile();

        assertThat(profile.needs())
                .isEqualTo(new TaskNeeds(
                        new ResourceRequest(4, 401L << 20, 1, Map.of("db", 1, "licence", 2)),
                        1536 << 10,
                        0,
                        List.of(new TaskNeeds.Requirement("Memory >= 401 + 7", "")),
                        "Mips"));
        assertThat(profile.timeoutMillis()).isEqualTo(60_000);
        assertThat(profile.retries()).contains(0);
        assertThat(job("shell = x").profile().needs()).isEqualTo(TaskNeeds.NONE);
    }

    @Test
    void eachJobGetsItsOwnRequests() throws IOException {
        assertThat(Submitted.of(folder, "shell = x\nrank = ProcId\nqueue 2 request_memory in 1GB, 10")
                        .tasks())
                .map(task -> task.profile().needs())
                .map(needs -> (needs.shape().memory() >> 20) + " " + needs.rank())
                .containsExactly("1024 0", "1024 1", "10 2", "10 3");
    }

    @Test
    void aSuccessCodeChangesPlacesWithZero() throws Exception {
        String settings =
                "success_exit_code = 3\nretry_until = ExitCode < 2 || ExitCode == 255\ncheckpoint_exit_code = 85\ntransfer_checkpoint_files = ./state\n";
        Submitted job = job(settings + "shell = exit 3");

        assertThat(List.of(run(job), run(job(settings + "shell = exit 0")), run(job(settings + "shell = exit 85"))))
                .containsExactly(0, 3, 85);
        assertThat(job.profile().hopeless()).containsExactly(1, 3, 255);
        assertThat(job.profile().retries()).contains(2);
        assertThat(job.profile().checkpointCode()).isEqualTo(85);
        assertThat(job.listed().checkpoint()).containsExactly("state");
    }

    @Test
    void theProgramGetsItsVariables() throws Exception {
        String env =
                "executable = /usr/bin/printenv\ntransfer_executable = false\noutput = o\nerror = o\narguments = LAB_KEY LAB_URL SSH_TTY UID B\n";

        run(job(env + "getenv = true\nenvironment = \"LAB_URL='x y' UID=\"\"1\"\"\""));
        run(job(env + "getenv = lab_*, SSH_TTY, !*KEY\nenvironment = UID='2'; B=$HOME x"));

        assertThat(scratch.resolve("_condor_stdout")).hasContent("k\nx y\n\"1\"\nu\n/dev/pts/1\n'2'\n$HOME x");
    }

    @Test
    void theTaskDownloadsAUrlAndDoesNotReturnIt() throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/data.txt", exchange -> {
            exchange.sendResponseHeaders(200, 2);
            exchange.getResponseBody().write("42".getBytes(UTF_8));
            exchange.close();
        });
        server.start();
        try {
            String text = "shell = cat data.txt\noutput = o\ntransfer_input_files = http://localhost:"
                    + server.getAddress().getPort();

            assertThat(run(job(text + "/absent.txt"))).isEqualTo(69);
            assertThat(run(job(text + "/data.txt?v=1"))).isZero();
        } finally {
            server.stop(0);
        }
        assertThat(scratch.toFile().list()).containsExactly("_condor_stdout");
        assertThat(scratch.resolve("_condor_stdout")).hasContent("42");
    }

    private Submitted job(String settings) throws IOException {
        return Submitted.of(folder, settings + "\nqueue");
    }

    private int run(Submitted job) throws IOException, InterruptedException {
        var bash = new ProcessBuilder("bash", "-c", job.listed().script()).directory(scratch.toFile());
        bash.environment().keySet().retainAll(Set.of("PATH"));
        return bash.start().waitFor();
    }
}

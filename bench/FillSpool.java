import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.favorgrid.broker.plan.PlanProgress;
import org.favorgrid.broker.submission.EarlierSubmission;
import org.favorgrid.client.backend.JobRequestFactory;
import org.favorgrid.client.plan.SubmissionPlan;
import org.favorgrid.jobspec.options.JobOptions;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.jobspec.options.OptionValue;
import org.favorgrid.jobspec.options.RunOption;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.LabPeer;
import org.favorgrid.spool.Spool;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.store.FavorHome;

/**
 * Fills the spool of the stopped lab in FAVOR_HOME for bench/spool, as that many runs of {@code favor submit} would, but in one process.
 * Each job has a requirement of its own, and each task writes a small file.
 *
 * <p>java -cp cli/target/favor.jar bench/FillSpool.java USER JOBS TASKS
 */
public final class FillSpool {
    public static void main(String[] arguments) throws Exception {
        FavorHome home = FavorHome.open();
        LabFolder lab = LabFolder.in(home);
        Path folder = Path.of("").toRealPath();
        long atLab = 0;
        int jobs = Integer.parseInt(arguments[1]);
        try (LabPeer peer = LabPeer.start(lab);
                var spool = new Spool(
                        lab.spool(), peer, lab.settings().spool(), user -> Long.MAX_VALUE / 2, System::currentTimeMillis)) {
            for (int number = 0; number < jobs; number++) {
                JobOptions options = JobOptions.NONE;
                for (var option : Map.of(
                                RunOption.NAME, "job" + number,
                                RunOption.EACH, "n=1.." + arguments[2],
                                RunOption.SOFTWARE, "none",
                                RunOption.REQUIRE, "cpus < " + (10_000 + number))
                        .entrySet()) {
                    options = options.with(option.getKey(), OptionValue.of(option.getKey(), option.getValue(), folder));
                }
                JobSource source = JobSource.ofCommand(folder, List.of("echo {n} > out-{n}"), options, note -> {});
                SpooledJob job = spool.place(arguments[0], "%012x".formatted(number));
                Files.createDirectories(job.folder());
                try (var plan = SubmissionPlan.of(
                        home, source, JobRequestFactory.of(source, home), EarlierSubmission.NONE, PlanProgress.UNWATCHED)) {
                    Files.copy(plan.write(List.of()), job.submission());
                }
                long began = System.nanoTime();
                spool.start(job);
                atLab += System.nanoTime() - began;
            }
        }
        System.out.printf("planning at the lab: %.0f ms a job%n", atLab / 1e6 / jobs);
        System.exit(0);
    }
}

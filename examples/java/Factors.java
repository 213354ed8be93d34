import java.nio.file.Path;
import org.favorgrid.client.FavorClient;
import org.favorgrid.client.Job;
import org.favorgrid.client.JobSpec;
import org.favorgrid.client.TaskResult;
import org.favorgrid.jobspec.options.RunOption;

/**
 * Factors ten numbers through the Java API: on this machine, or on your lab after {@code favor join}.
 *
 * <p>LC_ALL=C.UTF-8 java -cp cli/target/favor.jar examples/java/Factors.java
 */
public final class Factors {
    public static void main(String[] arguments) throws Exception {
        var spec = JobSpec.ofCommand(Path.of("."), "factor {n}").with(RunOption.EACH, "n=1000..1009");
        try (Job job = FavorClient.open().start(spec)) {
            var end = job.await(status -> System.err.println(status.succeeded() + " of " + status.total() + " done"));
            for (TaskResult task : job.results()) {
                System.out.print(task.succeeded() ? task.output() : task.command() + ": " + task.cause() + "\n");
            }
            System.err.println("The job " + end.state().word() + ".");
        }
    }
}

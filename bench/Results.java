import java.util.concurrent.Callable;
import org.favorgrid.client.FavorClient;
import org.favorgrid.client.JobResults;
import org.favorgrid.client.StoredJob;
import org.favorgrid.client.TaskResult;

/**
 * Times the Java API's calls on a job that has ended, for bench/calls. It prints each call and its seconds.
 *
 * <p>java -cp cli/target/favor.jar bench/Results.java JOB
 */
public final class Results {
    public static void main(String[] arguments) throws Exception {
        StoredJob job = timed("Java: open and find", () -> FavorClient.open().find(arguments[0], System.err::println));
        try (JobResults results = job.results()) {
            timed("Java: every task's output", () -> {
                for (TaskResult task : results) {
                    if (!task.output().equals(task.number() + "\n")) {
                        throw new IllegalStateException("task " + task.number() + " printed " + task.output());
                    }
                }
                return null;
            });
            timed("Java: the last task", () -> results.task(job.status().total()).orElseThrow());
        }
    }

    private static <T> T timed(String label, Callable<T> call) throws Exception {
        long began = System.nanoTime();
        T result = call.call();
        System.out.println(label + "\t" + (System.nanoTime() - began) / 1e9);
        return result;
    }
}

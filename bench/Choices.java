import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.StorageAffinity;
import org.favorgrid.replication.WorkQueue;
import java.util.List;
import java.util.Random;

/**
 * What one choice by storage affinity costs as the queue grows, with a file for every ten tasks and 100 workers.
 *
 * <p>java -cp cli/target/favor.jar bench/Choices.java
 */
public final class Choices {
    private static final int CHOICES = 200_000;

    public static void main(String[] arguments) {
        for (int warmUp = 0; warmUp < 3; warmUp++) {
            measure(10_000);
        }
        double small = 0;
        for (int tasks : List.of(10_000, 100_000, 1_000_000)) {
            double micros = measure(tasks);
            small = small == 0 ? micros : small;
            System.out.printf("%,9d waiting: %.1f us a choice, %.2f x that at 10,000%n", tasks, micros, micros / small);
        }
    }

    private static double measure(int tasks) {
        var affinity = new StorageAffinity();
        var queue = new WorkQueue(affinity);
        for (int task = 0; task < tasks; task++) {
            queue.add(task, AvoidList.NONE, input(task));
        }
        var random = new Random(1);
        long start = System.nanoTime();
        for (int done = 0; done < CHOICES; done++) {
            int worker = random.nextInt(100);
            var site = new WorkerId(new LabId(Integer.toString(worker % 10).repeat(32)), "w" + worker);
            int task = queue.choose(site).orElseThrow().task();
            queue.remove(task);
            affinity.heldBy(site, input(task));
            queue.add(tasks + done, AvoidList.NONE, input(tasks + done));
        }
        return (System.nanoTime() - start) / 1000.0 / CHOICES;
    }

    private static List<Blob> input(int task) {
        String number = Integer.toHexString(task / 10);
        return List.of(new Blob(number + "f".repeat(63 - number.length()) + number.length(), 1 << 20));
    }
}

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import org.favorgrid.peer.core.LinkEndpoint;
import org.favorgrid.peer.core.PeerCore;
import org.favorgrid.peer.core.PeerEffect;
import org.favorgrid.peer.ledger.MemoryLedger;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.expr.Value;
import org.favorgrid.protocol.expr.WorkerAttribute;

/**
 * What matching costs a peer's core when each of 1,000 jobs has a requirement of its own. Workers have one of eight sizes
 * of memory, and a speed and a name of their own. Times are the CPU time of the core's thread.
 *
 * <p>java -cp cli/target/favor.jar bench/Matching.java [WORKERS...]
 */
public final class Matching {
    private static final int JOBS = 1000;
    private static final LabId LAB = new LabId("a".repeat(32));

    private final PeerCore core =
            new PeerCore(new Identity(LAB, Role.PEER, "alpha"), 1, new MemoryLedger(), LendingPolicy.OPEN);
    private final List<LinkEndpoint> workers = new ArrayList<>();
    private long links;
    private long now;
    private int granted;

    public static void main(String[] arguments) {
        new Matching().measure(100);
        System.out.println("workers  all jobs arrive  a worker joins  a load changes  heap    slots granted");
        for (String workers : arguments.length > 0 ? arguments : new String[] {"100", "1000", "10000"}) {
            System.out.println(new Matching().measure(Integer.parseInt(workers)));
        }
    }

    private String measure(int count) {
        while (workers.size() < count) {
            join();
        }
        turn(0);
        double arrivals = millis(1, () -> {
            for (int job = 0; job < JOBS; job++) {
                submit(job);
                if (job % 10 == 9) {
                    turn(10);
                }
            }
        });
        int grantedAtFirst = granted;
        double join = millis(5, () -> {
            join();
            turn(5_000);
        });
        double change = millis(50, () -> {
            int worker = (int) (now++ % count);
            core.received(workers.get(worker), condition(worker, now), now);
            turn(0);
        });
        System.gc();
        long heap = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        return "%,7d  %,12.0f ms  %,11.1f ms  %,11.3f ms  %,4d MB  %,d"
                .formatted(workers.size() - 5, arrivals, join, change, heap >> 20, grantedAtFirst / 2);
    }

    private void submit(int number) {
        String requirement = switch (number % 4) {
            case 0 -> "memory >= " + 64 * number;
            case 1 -> "speed > " + number / 1000.0;
            case 2 -> "name != \"w" + number + "\"";
            default -> "memory / 1024 + " + number + " > 500";
        };
        var job = new JobId(LAB, "ana", "%012x".formatted(number) + "0".repeat(20));
        LinkEndpoint broker = open(Role.USER, "ana");
        var needs = TaskNeeds.NONE.and(new TaskNeeds.Requirement("os == \"linux\" && " + requirement, ""));
        core.received(broker, new Message.Introduction(job, needs, List.of()), now);
        core.received(broker, Message.Demand.of(job, 4, true), now);
    }

    private void join() {
        LinkEndpoint link = open(Role.WORKER, "w" + workers.size());
        Message.Condition condition = condition(workers.size(), 0);
        core.received(
                link,
                new Message.Hello(WorkerCapacity.of(1), true, Long.MAX_VALUE, condition, List.of(), List.of(), List.of()),
                now);
        workers.add(link);
    }

    private static Message.Condition condition(int worker, long load) {
        return new Message.Condition(
                WorkerAvailability.OPEN,
                List.of(
                        WorkerAttribute.of("os", new Value.Text("linux")),
                        WorkerAttribute.of("memory", new Value.Int(1024L << (worker % 8))),
                        WorkerAttribute.of("speed", new Value.Real(worker * 7919 % 10_007 / 10_007.0)),
                        WorkerAttribute.of("load", new Value.Int(load))));
    }

    private LinkEndpoint open(Role role, String name) {
        var link = new LinkEndpoint(links++, new Identity(LAB, role, name));
        core.opened(link, now);
        return link;
    }

    private void turn(long after) {
        now += after;
        for (PeerEffect effect : core.drain(now)) {
            granted += effect instanceof PeerEffect.Send send && send.message() instanceof Message.Granted ? 1 : 0;
        }
    }

    private static double millis(int times, Runnable step) {
        long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        for (int time = 0; time < times; time++) {
            step.run();
        }
        return (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1e6 / times;
    }
}

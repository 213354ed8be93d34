package org.favorgrid.worker.cgroup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.store.FileTrees;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The control group that a worker has to itself. The kernel lets a group have either processes or limited children, so the worker moves
 * into the child {@code worker}. The child {@code tasks} has the limits on all tasks together, and a child for each sandbox.
 */
public final class WorkerCgroup {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerCgroup.class);

    private static final Path HIERARCHY = Path.of("/sys/fs/cgroup");
    private static final Set<String> WANTED = Set.of(Cgroup.CPU, Cgroup.MEMORY, Cgroup.PROCESSES);

    /** The kernel also counts the launcher, and its own tables for a task. A task within its limit must not die of those. */
    private static final long SANDBOX_BYTES = 16 << 20;

    /** The launcher, and one program that it runs. */
    private static final int SANDBOX_PROCESSES = 2;

    private final Cgroup tasks;

    private WorkerCgroup(Cgroup tasks) {
        this.tasks = tasks;
    }

    /** Takes over this process's control group if it can, and logs what the kernel will enforce. */
    public static Optional<WorkerCgroup> claim() {
        try {
            String own = Files.readAllLines(Path.of("/proc/self/cgroup")).stream()
                    .filter(line -> line.startsWith("0::/") && Files.exists(HIERARCHY.resolve("cgroup.controllers")))
                    .findFirst()
                    .orElseThrow(() -> new IOException("this machine does not use version 2 of control groups"));
            WorkerCgroup claimed = claim(HIERARCHY.resolve(own.substring("0::/".length())));
            LOG.info(
                    "the kernel enforces tasks' limits, with the controllers {}",
                    claimed.tasks.controllers().stream().sorted().collect(Collectors.joining(", ")));
            return Optional.of(claimed);
        } catch (IOException e) {
            LOG.info("tasks' limits are kept by measuring, and not by the kernel: {}", FileTrees.describe(e));
            return Optional.empty();
        }
    }

    /** Takes over the group in this folder. If that is not this process's to divide, it throws with the reason. */
    public static WorkerCgroup claim(Path folder) throws IOException {
        var unlimited = new Cgroup(folder, Set.of());
        Set<String> family = Stream.concat(
                        Stream.of(ProcessHandle.current()),
                        ProcessHandle.current().descendants())
                .map(process -> Long.toString(process.pid()))
                .collect(Collectors.toSet());
        List<String> members = unlimited.words("cgroup.procs");
        Set<String> controllers = unlimited.words("cgroup.controllers").stream()
                .filter(WANTED::contains)
                .collect(Collectors.toSet());
        if (!Files.isWritable(folder) || !family.containsAll(members) || controllers.isEmpty()) {
            throw new IOException("the worker has no control group of its own. Run it as the service favor-worker,"
                    + " or under `systemd-run --user --scope -p Delegate=yes -p CPUWeight=10`");
        }
        var own = new Cgroup(folder, controllers);
        Cgroup worker = own.child("worker");
        for (String pid : members) {
            worker.add(Long.parseLong(pid));
        }
        own.delegate();
        Cgroup tasks = own.child("tasks");
        tasks.delegate();
        return new WorkerCgroup(tasks);
    }

    /**
     * Limits all tasks together, where zero means no limit. The worker's measurements should act before these limits do, since they can
     * tell which task is furthest over its need.
     */
    public void limitAll(long memoryBytes, int processes, int slots) throws IOException {
        tasks.limitMemory(memoryBytes == 0 ? 0 : memoryBytes + (slots * SANDBOX_BYTES));
        tasks.limitProcesses(processes == 0 ? 0 : (2L * processes) + ((long) slots * SANDBOX_PROCESSES));
    }

    /**
     * Moves a sandbox's launcher into a new group, with the limits of each task that it will start. Zero means no limit. The result is
     * empty if that fails, as it does once systemd has taken back controllers that it never delegated.
     */
    public Optional<SandboxCgroup> confine(long launcher, long memoryBytes, int processes, int cpus) {
        Optional<SandboxCgroup> made = Optional.empty();
        try {
            Cgroup group = tasks.child(UUID.randomUUID().toString());
            made = Optional.of(new SandboxCgroup(group));
            group.limitMemory(memoryBytes == 0 ? 0 : memoryBytes + SANDBOX_BYTES);
            group.limitProcesses(processes == 0 ? 0 : (long) processes + SANDBOX_PROCESSES);
            group.limitCpu(cpus);
            group.add(launcher);
            return made;
        } catch (IOException e) {
            LOG.warn("a sandbox's limits are kept by measuring, and not by the kernel: {}", FileTrees.describe(e));
            made.ifPresent(SandboxCgroup::remove);
            return Optional.empty();
        }
    }
}

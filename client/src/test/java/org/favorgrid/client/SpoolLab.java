package org.favorgrid.client;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.function.IORunnable;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.plan.PlanProgress;
import org.favorgrid.broker.submission.EarlierSubmission;
import org.favorgrid.client.backend.JobRequestFactory;
import org.favorgrid.client.plan.SubmissionPlan;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.jobspec.options.RunOption;
import org.favorgrid.peer.Peer;
import org.favorgrid.peer.core.PeerCore;
import org.favorgrid.peer.lab.PeerHandle;
import org.favorgrid.peer.view.QueuedJob;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.spool.host.JobHost;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.store.BlobCache;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.InertLinks;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.favorgrid.transport.link.MemoryLink;
import org.favorgrid.transport.link.UserOperation;
import org.favorgrid.worker.Worker;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.slot.ResourceCaps;

/** A peer, a worker and a host of submitted jobs in the test's process, with a user whose folder the lab gets a copy of. */
final class SpoolLab implements PeerHandle, AutoCloseable {
    private static final LabId LAB = new LabId("a".repeat(32));
    private static final Identity SELF = new Identity(LAB, Role.PEER, "alpha");

    final Path folder;
    final Peer peer = Peer.embedded(SELF);
    final List<SpooledJob> ended = new CopyOnWriteArrayList<>();
    JobHost host = new JobHost(this, ended::add);

    private final Path root;
    private final FavorHome home;
    private final List<Worker> workers = new ArrayList<>();

    SpoolLab(Path temporary) throws IOException {
        root = temporary.toRealPath();
        folder = Files.createDirectory(root.resolve("job"));
        home = FavorHome.open(root.resolve("home"));
        Files.createFile(home.userKey());
    }

    Path write(String path, String text) throws IOException {
        Files.createDirectories(folder.resolve(path).getParent());
        return Files.writeString(folder.resolve(path), text);
    }

    JobSpec tasks(String name, String... commands) {
        return JobSpec.ofCommands(folder, name, List.of(commands))
                .with(RunOption.SOFTWARE, "none")
                .with(RunOption.REPLICAS, "1");
    }

    SubmissionPlan plan(JobSpec spec, EarlierSubmission earlier) throws IOException {
        JobSource source = spec.source(note -> {});
        return SubmissionPlan.of(home, source, JobRequestFactory.of(source, home), earlier, PlanProgress.UNWATCHED);
    }

    SpooledJob job(String name) {
        return new SpooledJob(root.resolve("spool/ana").resolve(name));
    }

    /** Puts the job in the spool, with whichever of the folder's visible files and the named outside ones are not there yet. */
    SpooledJob send(String name, JobSpec spec, String... stayed) throws IOException {
        SpooledJob job = job(name);
        try (SubmissionPlan plan = plan(spec, host.earlier(job));
                Stream<Path> tree = Files.walk(folder)) {
            List<String> paths = new ArrayList<>(
                    tree.map(file -> folder.relativize(file).toString()).toList());
            paths.removeIf(JobPaths::isHidden);
            paths.addAll(plan.named().outside().keySet());
            paths.addAll(plan.named().listed());
            for (String path : paths) {
                copy(FileNames.locate(folder, path), job.folder().resolve(path));
            }
            Files.copy(plan.write(List.of(stayed)), job.submission(), StandardCopyOption.REPLACE_EXISTING);
        }
        return job;
    }

    SpooledJob submit(String name, JobSpec spec) throws IOException {
        SpooledJob job = send(name, spec);
        host.start(job);
        return job;
    }

    void startWorker(int slots) throws IOException {
        var self = new Identity(LAB, Role.WORKER, "w" + workers.size());
        Worker worker = Worker.start(new Worker.Options(
                self,
                "alpha",
                WorkerCapacity.of(slots),
                ResourceCaps.NONE,
                Sandbox.unconfined(),
                root.resolve(self.name()),
                BlobCache.none(),
                Optional.empty(),
                new Message.Condition(WorkerAvailability.OPEN, List.of()),
                Long.MAX_VALUE,
                List.of()));
        workers.add(worker);
        MemoryLink.connect(self, worker, SELF, peer);
    }

    void restartHost(IORunnable meanwhile, SpooledJob... jobs) throws IOException {
        host.close();
        meanwhile.run();
        host = new JobHost(this, ended::add);
        host.resume(List.of(jobs));
    }

    void awaitStatus(SpooledJob job, Predicate<JobStatus> condition) {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(1))
                .until(() -> host.status(job).filter(condition).isPresent());
    }

    void awaitEnded(SpooledJob job) {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(1))
                .until(() -> ended.remove(job));
    }

    JobStatus awaitEnd(SpooledJob job) throws IOException {
        awaitEnded(job);
        return job.state().status().orElseThrow();
    }

    @Override
    public <T> T ask(Function<PeerCore, T> question) throws IOException {
        return peer.ask(question);
    }

    @Override
    public void reloadMembers() {}

    @Override
    public void offer(String name, UserOperation operation) {}

    @Override
    public void offerToOperator(String name, UserOperation operation) {}

    @Override
    public void listAlso(Supplier<List<QueuedJob>> jobs) {}

    @Override
    public Identity user(String name) {
        return new Identity(LAB, Role.USER, name);
    }

    @Override
    public Link join(Identity user, LinkHandler broker) {
        return MemoryLink.connect(user, broker, SELF, peer);
    }

    @Override
    public void close() throws IOException {
        host.close();
        for (Worker worker : workers) {
            worker.close();
        }
        peer.close();
    }

    private static void copy(Path from, Path to) throws IOException {
        if (Files.exists(from, NOFOLLOW_LINKS) && !Files.exists(to, NOFOLLOW_LINKS)) {
            Files.createDirectories(to.getParent());
            if (Files.isSymbolicLink(from)) {
                InertLinks.create(to, InertLinks.target(from));
            } else {
                Files.copy(from, to, StandardCopyOption.COPY_ATTRIBUTES);
            }
        }
    }
}

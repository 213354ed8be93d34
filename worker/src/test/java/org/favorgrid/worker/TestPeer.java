package org.favorgrid.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.FolderQuery;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.TaskSettings;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.store.BlobCache;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.ManifestCodec;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.favorgrid.transport.link.MemoryLink;
import org.favorgrid.worker.gpu.Gpu;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.slot.ResourceCaps;

/** Plays peer and broker to a real worker, over a link in memory. */
final class TestPeer implements LinkHandler, AutoCloseable {
    static final LabId LAB = new LabId("a".repeat(32));
    static final WorkerAvailability OWNER =
            new WorkerAvailability(WorkerAvailability.State.OWNER, "the keyboard is in use");

    private static final WorkerId SITE = new WorkerId(LAB, "oak");
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    /** What a test wants run. It starts out plain. */
    static final class Task {
        final String script;
        final Map<String, String> inputs = new TreeMap<>();
        LabId lab = LAB;
        String folder = "/home/ana/job";
        int slot;
        ResourceRequest shape = ResourceRequest.PLAIN;
        long timeoutMillis;
        String engine = "";
        List<String> conditions = List.of();
        List<String> environment = List.of();
        OutputSelection outputs = OutputSelection.ALL;
        Checkpoint resume = Checkpoint.NONE;

        Task(String script) {
            this.script = script;
        }

        /** With the checkpoint code 85. */
        static Task saving(String script, String... outputs) {
            var task = new Task(script);
            task.outputs = new OutputSelection(List.of(outputs), List.of(), List.of("state"));
            return task;
        }

        JobId job() {
            return new JobId(lab, "ana", "1".repeat(32));
        }
    }

    final Worker worker;
    final List<Message> heard = new CopyOnWriteArrayList<>();
    final List<Blob> served = new CopyOnWriteArrayList<>();
    private final Path folder;
    private final Link link;
    private final Map<Blob, byte[]> blobs = new ConcurrentHashMap<>(Map.of(Blob.EMPTY, new byte[0]));
    private final Map<AttemptId, JobId> jobs = new HashMap<>();
    private int serial;

    TestPeer(Path home, Sandbox sandbox, ResourceCaps caps) throws IOException {
        this(home, sandbox, caps, List.of());
    }

    TestPeer(Path home, Sandbox sandbox, ResourceCaps caps, List<Gpu> gpus) throws IOException {
        folder = home.resolve("work");
        var self = new Identity(LAB, Role.WORKER, "oak");
        worker = Worker.start(new Worker.Options(
                self,
                "alpha",
                new WorkerCapacity(4, Limits.CAPACITY_BYTES, gpus.size(), Long.MAX_VALUE),
                caps,
                sandbox,
                folder,
                BlobCache.open(home.resolve("cache"), BlobCache.DEFAULT_CAPACITY),
                Optional.empty(),
                new Message.Condition(WorkerAvailability.OPEN, List.of()),
                Long.MAX_VALUE,
                gpus));
        link = MemoryLink.connect(new Identity(LAB, Role.PEER, "alpha"), this, self, worker);
    }

    static Sandbox sealed(Path home) throws IOException {
        return Sandbox.sealed(home, List.of(), false);
    }

    static void until(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(PATIENCE)
                .ignoreExceptions()
                .until(condition);
    }

    AttemptId start(Task task) {
        var lease = new Lease(SITE, task.slot, 1, ++serial);
        var id = new AttemptId(1, 0, serial);
        List<ManifestEntry> inputs = new ArrayList<>();
        task.inputs.forEach((path, text) -> inputs.add(
                path.endsWith("/")
                        ? ManifestEntry.folder(path.substring(0, path.length() - 1), 0755)
                        : ManifestEntry.file(path, keep(text.getBytes(UTF_8)), 0755, 1)));
        var setting = new TaskSettings(
                "job",
                FolderAccess.whole(task.folder),
                task.environment,
                task.timeoutMillis,
                022,
                task.outputs.checkpoint().isEmpty() ? 0 : 85,
                task.conditions,
                task.engine);
        var attempt = new Attempt(
                id, 1, false, task.script, new Manifest(inputs, List.of()), List.of(), task.outputs, task.resume);
        jobs.put(id, task.job());
        link.send(List.of(new Message.Granted(task.job(), lease, task.shape, true, Long.MAX_VALUE, List.of())));
        order(id, new BrokerInstruction.Configure(lease, setting));
        order(id, new BrokerInstruction.Run(lease, attempt));
        return id;
    }

    AttemptResult run(Task task) throws IOException {
        return result(start(task));
    }

    String output(String script) throws IOException {
        return text(run(new Task(script)).stdout());
    }

    void order(AttemptId about, BrokerInstruction order) {
        link.send(List.of(new Message.ToWorker(requireNonNull(jobs.get(about)), SITE, order)));
    }

    Stream<WorkerReport> reports() {
        return heard.stream()
                .flatMap(message ->
                        message instanceof Message.FromWorker from ? Stream.of(from.report()) : Stream.empty());
    }

    /** Waits until the attempt has finished or been dropped. */
    WorkerReport end(AttemptId attempt) {
        Supplier<Optional<WorkerReport>> last = () -> reports()
                .filter(report -> (report instanceof WorkerReport.Finished finished
                                && finished.result().attempt().equals(attempt))
                        || (report instanceof WorkerReport.Dropped dropped
                                && dropped.attempt().equals(attempt)))
                .findFirst();
        until(() -> last.get().isPresent());
        return last.get().orElseThrow();
    }

    /** Waits for the result, fetches its blobs and lets the worker forget it. */
    AttemptResult result(AttemptId attempt) throws IOException {
        WorkerReport report = end(attempt);
        assertThat(report).isInstanceOf(WorkerReport.Finished.class);
        AttemptResult result = ((WorkerReport.Finished) report).result();
        result.inline().forEach(bytes -> keep(bytes.array()));
        Blobs.Source source = blob -> {
            if (!blobs.containsKey(blob)) {
                var request = BlobRequest.output(requireNonNull(jobs.get(attempt)), blob, SITE, attempt);
                keep(Blobs.read(wanted -> link.open(request), blob));
            }
            return new ByteArrayInputStream(blobs.get(blob));
        };
        for (ManifestEntry entry :
                ManifestCodec.expand(result.outputs(), source).values()) {
            source.open(entry.blob()).close();
        }
        source.open(result.stdout()).close();
        source.open(result.stderr()).close();
        order(attempt, new BrokerInstruction.Forget(attempt, true));
        return result;
    }

    String text(Blob blob) {
        return new String(requireNonNull(blobs.get(blob)), UTF_8);
    }

    /** Each output's mode and content, by its path. */
    Map<String, String> files(AttemptResult result) throws IOException {
        Map<String, String> files = new TreeMap<>();
        ManifestCodec.expand(result.outputs(), this::open)
                .forEach((path, entry) -> files.put(
                        path,
                        Integer.toOctalString(entry.mode()) + " "
                                + switch (entry.kind()) {
                                    case FILE -> text(entry.blob());
                                    case APPENDED -> "+ " + text(entry.blob());
                                    default -> entry.content();
                                }));
        return files;
    }

    /** Waits until a running task has made this file, and returns it. */
    Path made(String name) throws IOException {
        until(() -> find(name).isPresent());
        return find(name).orElseThrow();
    }

    private Optional<Path> find(String name) throws IOException {
        // A mounted folder exists only in its sandbox, so the way to it leads through a process there. The oldest lasts
        // longest.
        return ProcessHandle.current()
                .descendants()
                .sorted(Comparator.comparing(
                        process -> process.info().startInstant().orElse(Instant.MAX)))
                .map(process -> Path.of("/proc/" + process.pid() + "/cwd").resolve(name))
                .filter(Files::exists)
                .findFirst();
    }

    private Blob keep(byte[] bytes) {
        blobs.put(Blob.of(bytes), bytes);
        return Blob.of(bytes);
    }

    private InputStream open(Blob blob) {
        return new ByteArrayInputStream(requireNonNull(blobs.get(blob)));
    }

    @Override
    public void opened(Link opened) {}

    @Override
    public void received(Link from, List<Message> messages) {
        heard.addAll(messages);
        for (Message message : messages) {
            if (message instanceof Message.FromWorker relayed && relayed.report() instanceof WorkerReport.Ask ask) {
                from.send(List.of(new Message.ToWorker(
                        relayed.job(), SITE, new BrokerInstruction.Reply(ask.id(), answer(ask.query())))));
            }
        }
    }

    /** The folder holds nothing but what tasks name. */
    private FolderQuery.Answer answer(FolderQuery query) {
        List<FileInfo> wanted = query instanceof FolderQuery.Contents contents ? contents.files() : List.of();
        return new FolderQuery.Answer(
                List.of(),
                query instanceof FolderQuery.Names,
                wanted.stream().map(file -> new Bytes(blobs.get(file.blob()))).toList(),
                false,
                "");
    }

    @Override
    public void closed(Link closed, String reason) {}

    @Override
    public InputStream serve(Link from, BlobRequest request) {
        served.add(request.blob());
        return open(request.blob());
    }

    @Override
    public void close() throws IOException {
        worker.close();
    }
}

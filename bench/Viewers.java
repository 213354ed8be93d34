import org.favorgrid.base.Require;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.peer.core.LinkEndpoint;
import org.favorgrid.peer.core.PeerCore;
import org.favorgrid.peer.core.PeerEffect;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.PeerHandle;
import org.favorgrid.peer.ledger.MemoryLedger;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.FileTrees;
import org.favorgrid.web.PageServer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.favorgrid.protocol.*;

/**
 * The real pages over a real peer core that is kept as busy as it can be: 2,500 simulated workers with 8 slots each end
 * every attempt at once, and 1,000 simulated brokers send the next. Spells with and without 50 viewers take turns.
 *
 * <p>java -XX:+UseSerialGC -cp cli/target/favor.jar bench/Viewers.java [PAIRS OF SPELLS [SECONDS IN EACH]]
 */
public final class Viewers {
    private static final int WORKERS = 2500;
    private static final int SLOTS = 8;
    private static final int JOBS = 1000;
    private static final int USERS = 50;
    private static final int VIEWERS = 50;
    private static final int OPERATORS = 5;
    private static final int REFRESH_MILLIS = 2000;
    private static final int PORT = 19_900;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    /** The core, with its workers and brokers on its own thread. */
    private static final class BusyLab implements PeerHandle {
        @Override
        public void listAlso(java.util.function.Supplier<List<org.favorgrid.peer.view.QueuedJob>> jobs) {}
        @Override
        public void offer(String name, org.favorgrid.transport.link.UserOperation operation) {}

        @Override
        public void offerToOperator(String name, org.favorgrid.transport.link.UserOperation operation) {}

        @Override
        public Identity user(String name) {
            throw new UnsupportedOperationException();
        }

        @Override
        public org.favorgrid.transport.link.Link join(Identity user, org.favorgrid.transport.link.LinkHandler broker) {
            throw new UnsupportedOperationException();
        }

        private static final int ATTEMPTS_A_TURN = 64;

        final AtomicLong attempts = new AtomicLong();
        final AtomicLong nanosAsked = new AtomicLong();
        final EventLoop loop = new EventLoop("peer", this::turn);
        private final PeerCore core;
        private final Map<String, LinkEndpoint> workers = new HashMap<>();
        private final Map<JobId, LinkEndpoint> brokers = new HashMap<>();
        private final Map<JobId, List<JobProgress.Span>> spans = new HashMap<>();
        private final Map<JobId, Integer> done = new HashMap<>();
        private final Queue<Message.Granted> leases = new ArrayDeque<>();
        private final Queue<JobId> reporters = new ArrayDeque<>();
        private long reported;

        BusyLab(LabId lab) {
            core = new PeerCore(new Identity(lab, Role.PEER, "alpha"), 1, new MemoryLedger(), LendingPolicy.OPEN);
            for (int n = 0; n < WORKERS; n++) {
                var link = new LinkEndpoint(n, new Identity(lab, Role.WORKER, "pc" + n));
                List<WorkerAttribute> facts = new ArrayList<>(List.of(
                        WorkerAttribute.of("os", "linux"),
                        WorkerAttribute.of("arch", n % 5 == 0 ? "aarch64" : "x86_64"),
                        WorkerAttribute.of("cores", SLOTS),
                        WorkerAttribute.of("memory", 32_768),
                        WorkerAttribute.of("version", "0.2.0"),
                        WorkerAttribute.of("owner", "group" + n % 40),
                        WorkerAttribute.of("mips", 15_000 + n * 7 % 9000),
                        WorkerAttribute.of("kflops", 3_000_000 + n * 997 % 2_000_000)));
                while (facts.size() < 30) {
                    facts.add(WorkerAttribute.of("probe" + facts.size(), n));
                }
                workers.put(link.who().name(), link);
                core.opened(link, 0);
                var condition = new Message.Condition(WorkerAvailability.OPEN, facts);
                core.received(link, new Message.Hello(WorkerCapacity.of(SLOTS), true, Long.MAX_VALUE, condition, List.of(), List.of(), List.of()), 0);
            }
            for (int n = 0; n < JOBS; n++) {
                var job = new JobId(lab, "user" + n % USERS, "%012x%020x".formatted(n, n));
                var link = new LinkEndpoint(WORKERS + n, new Identity(lab, Role.USER, job.user()));
                brokers.put(job, link);
                spans.put(job, new ArrayList<>());
                reporters.add(job);
                core.opened(link, 0);
                core.received(link, Message.Demand.of(job, WORKERS * SLOTS / JOBS, false), 0);
            }
            brokers.forEach((job, link) -> core.received(link, Message.Demand.of(job, 1000, false), 0));
            reported = EventLoop.now();
        }

        @Override
        public <T> T ask(Function<PeerCore, T> question) throws IOException {
            return loop.ask(() -> {
                long start = THREADS.getCurrentThreadCpuTime();
                T answer = question.apply(core);
                nanosAsked.addAndGet(THREADS.getCurrentThreadCpuTime() - start);
                return answer;
            });
        }

        @Override
        public void reloadMembers() {}

        private long turn(long now) {
            for (int n = Math.min(ATTEMPTS_A_TURN, leases.size()); n > 0; n--) {
                Message.Granted lease = leases.remove();
                run(lease.job(), lease.lease(), now);
                leases.add(lease);
            }
            // Each job reports once a second, with or without viewers.
            for (; reported < now; reported += 1000 / JOBS) {
                reporters.add(reporters.element());
                report(reporters.remove(), now);
            }
            for (PeerEffect effect : core.drain(now)) {
                if (effect instanceof PeerEffect.Send send && send.to().who().role() == Role.USER) {
                    if (send.message() instanceof Message.Granted granted) {
                        leases.add(granted);
                    } else if (send.message() instanceof Message.Revoked revoked) {
                        leases.removeIf(held -> held.lease().equals(revoked.lease()));
                    }
                }
            }
            return now;
        }

        private void run(JobId job, Lease lease, long now) {
            long serial = attempts.incrementAndGet();
            var id = new AttemptId(done.merge(job, 1, Integer::sum), 0, serial);
            WorkerId site = lease.site();
            LinkEndpoint worker = workers.get(site.worker());
            var attempt = new Attempt(id, 1, false, "true", Manifest.EMPTY, List.of(), OutputSelection.ALL, Checkpoint.NONE);
            var result = new AttemptResult(id, AttemptOutcome.SUCCEEDED, 0, "", 1, 0, Blob.EMPTY, Blob.EMPTY, Manifest.EMPTY, List.of());
            core.received(brokers.get(job), new Message.ToWorker(job, site, new BrokerInstruction.Run(lease, attempt)), now);
            core.received(worker, new Message.FromWorker(job, site, new WorkerReport.Started(id, lease.slot())), now);
            core.received(worker, new Message.FromWorker(job, site, new WorkerReport.Finished(result, serial)), now);
            core.received(brokers.get(job), new Message.ToWorker(job, site, new BrokerInstruction.Forget(id, true)), now);
            if (spans.get(job).size() < 20) {
                spans.get(job).add(new JobProgress.Span(serial, id.task(), site, lease.slot(), false, now - 900, now, JobProgress.Fate.SUCCEEDED));
            }
        }

        private void report(JobId job, long now) {
            var tasks = new JobProgress.Tasks(1_000_000, 20, done.getOrDefault(job, 0), 0, 0);
            var progress = new JobProgress(
                    "sweep-" + job.token().substring(28), JobProgress.State.RUNNING, tasks, "all 20000 matching slots are busy", now, JobProgress.UNKNOWN,
                    JobProgress.Costs.NONE, spans.get(job), StreamStats.NONE);
            core.received(brokers.get(job), new Message.Progress(job, progress), now);
            spans.get(job).clear();
        }
    }

    private final HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Map<String, List<Double>> millis = new LinkedHashMap<>();
    private final BusyLab lab;
    private final String cookie;
    private final List<String> jobs;
    private double secondsViewed;
    private long nanosAsked;
    private long nanosServing;

    private Viewers(BusyLab lab, String signIn) throws Exception {
        this.lab = lab;
        cookie = get(signIn, "").headers().firstValue("Set-Cookie").orElseThrow().split(";")[0];
        jobs = lab.ask(core -> core.view(0).jobs().stream().map(job -> job.key()).toList());
        List.of("/", "/grid", "/favors", "/pools", "/hosts?sort=name&q=linux&page=N", "/hosts/N", "/jobs?sort=left&page=N", "/jobs/ID", "/users", "/history")
                .forEach(page -> millis.put(page, Collections.synchronizedList(new ArrayList<>())));
    }

    private HttpResponse<byte[]> get(String path, String as) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + (PORT + 2) + path));
        return client.send((as.isEmpty() ? request : request.header("Cookie", as)).build(), HttpResponse.BodyHandlers.ofByteArray());
    }

    private void refresh(int viewer) {
        String page = List.copyOf(millis.keySet()).get(viewer % millis.size());
        long start = System.nanoTime();
        try {
            // One operator among the viewers of each long page. Nothing is kept ready for operators.
            boolean operator = viewer >= 4 && viewer < 4 + OPERATORS;
            int status = get(page.replace("N", "" + (1 + viewer / 3)).replace("ID", jobs.get(viewer)), operator ? cookie : "").statusCode();
            Require.that(status == 200, page + " answered " + status);
        } catch (Exception e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
        millis.get(page).add((System.nanoTime() - start) / 1e6);
    }

    private static long nanosOfThePages() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().contains("pages"))
                .mapToLong(thread -> THREADS.getThreadCpuTime(thread.getId()))
                .sum();
    }

    /** Attempts a second. */
    private double spell(int viewers, int seconds) throws InterruptedException {
        ScheduledExecutorService browsers = Executors.newScheduledThreadPool(VIEWERS);
        for (int n = 0; n < viewers; n++) {
            int viewer = n;
            browsers.scheduleAtFixedRate(() -> refresh(viewer), n * REFRESH_MILLIS / viewers, REFRESH_MILLIS, TimeUnit.MILLISECONDS);
        }
        long start = System.nanoTime();
        long before = lab.attempts.get();
        long asked = lab.nanosAsked.get();
        long serving = nanosOfThePages();
        Thread.sleep(seconds * 1000L);
        double rate = (lab.attempts.get() - before) * 1e9 / (System.nanoTime() - start);
        if (viewers > 0) {
            secondsViewed += (System.nanoTime() - start) / 1e9;
            nanosAsked += lab.nanosAsked.get() - asked;
            nanosServing += nanosOfThePages() - serving;
        }
        browsers.shutdown();
        browsers.awaitTermination(1, TimeUnit.MINUTES);
        return rate;
    }

    private void measure(int pairs, int seconds) throws Exception {
        for (int viewer = 0; viewer < VIEWERS; viewer++) {
            refresh(viewer);
        }
        spell(VIEWERS, 3 * seconds);
        millis.values().forEach(List::clear);
        secondsViewed = 0;
        nanosAsked = 0;
        nanosServing = 0;
        var alone = new DescriptiveStatistics();
        var ratios = new DescriptiveStatistics();
        for (int pair = 0; pair < pairs; pair++) {
            double first = spell(pair % 2 == 0 ? 0 : VIEWERS, seconds);
            double second = spell(pair % 2 == 0 ? VIEWERS : 0, seconds);
            alone.addValue(pair % 2 == 0 ? first : second);
            ratios.addValue(pair % 2 == 0 ? second / first : first / second);
        }
        System.out.printf("%,d slots at work, for %,d jobs.%n%n", lab.ask(core -> core.view(0).slots().busy()), jobs.size());
        System.out.println("| Page | Requests | Median, ms | 95th percentile, ms |\n|---|---|---|---|");
        millis.put("All", millis.values().stream().flatMap(List::stream).toList());
        millis.forEach((page, times) -> {
            var all = new DescriptiveStatistics(times.stream().mapToDouble(Double::doubleValue).toArray());
            System.out.printf("| `%s` | %d | %.0f | %.0f |%n", page, all.getN(), all.getPercentile(50), all.getPercentile(95));
        });
        System.out.printf(
                "%nAlone, the core relays %,.0f attempts a second. With %d viewers it does %.3f times that (median of %d pairs; %.3f to %.3f).%n",
                alone.getPercentile(50), VIEWERS, ratios.getPercentile(50), pairs, ratios.getMin(), ratios.getMax());
        System.out.printf(
                "In each second with viewers, their view takes %.1f ms of the peer's thread, and their pages %.1f ms of other threads.%n",
                nanosAsked / 1e6 / secondsViewed, nanosServing / 1e6 / secondsViewed);
    }

    public static void main(String[] arguments) throws Exception {
        Path root = Files.createTempDirectory("favor-bench");
        var folder = new LabFolder(root.resolve("peer"));
        var address = new Address("127.0.0.1", PORT);
        var chain = folder.create("alpha", address, address, Optional.of(new Address("127.0.0.1", PORT + 2)), Optional.empty(), "operator", root.resolve("user.key")).lab();
        var lab = new BusyLab(chain.id());
        lab.loop.start();
        try (MemberDatabase register = folder.memberDatabase(chain); PageServer pages = PageServer.start(folder, lab)) {
            register.change(tables -> {
                for (int n = 0; n < WORKERS; n++) {
                    tables.members().add("worker" + n, Role.WORKER, "pc" + n, Instant.now());
                    tables.members().add("user" + n % USERS, Role.USER, "user" + n % USERS, Instant.now());
                }
            });
            Require.that(pages.awaitStart(), "the pages did not start");
            new Viewers(lab, "/login?key=" + register.with(tables -> tables.logins().issue("operator", Instant.now())))
                    .measure(arguments.length > 0 ? Integer.parseInt(arguments[0]) : 15, arguments.length > 1 ? Integer.parseInt(arguments[1]) : 6);
        } finally {
            FileTrees.delete(root);
        }
    }
}

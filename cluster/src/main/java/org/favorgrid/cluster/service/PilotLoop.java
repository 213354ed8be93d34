package org.favorgrid.cluster.service;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.cluster.core.Pilot;
import org.favorgrid.cluster.core.PilotManager;
import org.favorgrid.cluster.core.PilotPolicy;
import org.favorgrid.cluster.core.WaitingTasks;
import org.favorgrid.cluster.slurm.SlurmQueue;
import org.favorgrid.protocol.Message;
import org.favorgrid.transport.link.MemberConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * The main loop of {@code favor cluster}. It asks the peer for waiting tasks every second, and has the {@link
 * PilotManager} take a step at each poll of Slurm or when more jobs start to wait.
 */
public final class PilotLoop {
    private static final Logger LOG = LoggerFactory.getLogger(PilotLoop.class);
    private static final long TICK_MILLIS = 1000;
    /** With no pilot and no waiting task, Slurm is asked only to keep the status true. */
    private static final long QUIET_POLLS = 6;

    private final ClusterFolder folder;
    private final MemberConnection member;
    private final SlurmQueue slurm;
    private final PilotPolicy policy;
    private final PilotManager manager;
    private final long pollMillis;
    private final PeerDemandClient lab = new PeerDemandClient();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final Thread thread = new Thread(this::run, "cluster");
    private ClusterStatus status;

    public PilotLoop(
            ClusterFolder folder, MemberConnection member, SlurmQueue slurm, PilotPolicy policy, long pollMillis) {
        this.folder = folder;
        this.member = member;
        this.slurm = slurm;
        this.policy = policy;
        this.manager = new PilotManager(slurm, policy);
        this.pollMillis = pollMillis;
        status = status(false, "starting", 0, List.of());
    }

    /** The future completes only if the loop fails. */
    public CompletableFuture<Void> start() throws IOException {
        folder.save(status);
        lab.connect(member);
        thread.start();
        return ended;
    }

    /** Returns when no more pilots will be submitted. */
    public void stop() throws InterruptedException {
        thread.interrupt();
        thread.join();
    }

    private void run() {
        try {
            long lookedAt = Long.MIN_VALUE / 2;
            int jobsBefore = 0;
            while (true) {
                Optional<Message.Wants> wants = lab.ask(note());
                long now = EventLoop.now();
                Map<String, Boolean> busy = new HashMap<>();
                wants.ifPresent(known -> known.pilots()
                        .forEach(worker -> busy.merge(jobOf(worker.name()), worker.busy(), Boolean::logicalOr)));
                manager.observe(busy, now);
                int jobs = wants.map(known -> known.jobs().size()).orElse(0);
                boolean quiet = jobs == 0 && status.pilots().isEmpty() && !status.trouble();
                boolean connecting = wants.isEmpty() && lab.problem().isEmpty();
                if (!connecting && (jobs > jobsBefore || now - lookedAt >= pollMillis * (quiet ? QUIET_POLLS : 1))) {
                    step(wants, now);
                    lookedAt = now;
                }
                jobsBefore = jobs;
                Thread.sleep(TICK_MILLIS);
            }
        } catch (InterruptedException | IOException | RuntimeException e) {
            ended.completeExceptionally(e);
        }
    }

    private void step(Optional<Message.Wants> wants, long now) throws IOException, InterruptedException {
        List<Message.Wants.Job> jobs = wants.map(Message.Wants::jobs).orElse(List.of());
        List<WaitingTasks> backlogs = jobs.stream()
                .filter(job -> job.unfit().isEmpty())
                .map(job -> new WaitingTasks(job.tasks(), job.cpus(), job.taskMillis(), job.outlastedMillis()))
                .toList();
        PilotManager.Report report = manager.step(backlogs, now);
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        String reason = report.reason();
        if (wants.isEmpty()) {
            reason = "cannot reach the peer: " + lab.problem() + (report.trouble() ? "; " + reason : "");
        } else if (!report.trouble() && backlogs.isEmpty() && !jobs.isEmpty()) {
            reason = "the waiting tasks cannot use pilots: " + jobs.get(0).unfit();
        }
        long waiting = jobs.stream().mapToLong(Message.Wants.Job::tasks).sum();
        show(status(wants.isEmpty() || report.trouble(), reason, waiting, report.pilots()));
        if (!report.trouble()) {
            folder.pilotFiles().tidy(report.pilots());
        }
    }

    private void show(ClusterStatus next) throws IOException {
        String before = note();
        status = next;
        folder.save(status);
        if (!note().equals(before)) {
            LOG.atLevel(status.trouble() ? Level.WARN : Level.INFO).log("{}", Texts.printable(note()));
        }
    }

    private String note() {
        return Texts.count(status.pilots().size(), "pilot") + "; " + status.reason();
    }

    private ClusterStatus status(boolean trouble, String reason, long waiting, List<Pilot> pilots) {
        return new ClusterStatus(
                member.credentials().identity().name(),
                member.credentials().lab().name(),
                Texts.word(policy.strategy()),
                slurm.partition(),
                trouble,
                reason,
                waiting,
                pilots.stream()
                        .map(pilot -> new ClusterStatus.PilotStatus(
                                pilot.id(),
                                Texts.word(pilot.state()),
                                pilot.cpus(),
                                pilot.millisLeft() / 1000,
                                pilot.reason()))
                        .toList());
    }

    /** The id of the Slurm job that runs the worker with this name. */
    private static String jobOf(String worker) {
        return worker.replaceFirst("-.*", "");
    }
}

package org.favorgrid.spool.service;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.identity.LabChain;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.OperatorActions;
import org.favorgrid.peer.lab.PeerHandle;
import org.favorgrid.peer.lab.SpoolSettings;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.view.QueuedJob;
import org.favorgrid.protocol.JobPriority;
import org.favorgrid.protocol.Role;
import org.favorgrid.spool.Spool;
import org.favorgrid.spool.backup.SpoolArchiveWriter;
import org.favorgrid.spool.query.QueryOperations;
import org.favorgrid.spool.upload.SubmitMessages;
import org.favorgrid.spool.upload.SubmitOperations;
import org.favorgrid.store.ErrorText;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a lab's spool beside its peer: it offers the spool's operations, and deletes what has expired. */
public final class SpoolService implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolService.class);
    private static final long SWEEP_MILLIS = 60_000;

    private final MemberDatabase members;
    private final Spool spool;
    private final SubmitOperations submissions;
    private final ScheduledExecutorService timer = DaemonThreads.timer("spool-timer");

    private SpoolService(MemberDatabase members, Spool spool) throws IOException {
        this.members = members;
        this.spool = spool;
        submissions = new SubmitOperations(spool, System::currentTimeMillis);
    }

    /** The caller holds the folder's lock, and closes this before the peer. */
    @SuppressWarnings("FutureReturnValueIgnored") // the sweep runs until this is closed
    public static SpoolService start(LabFolder folder, PeerHandle peer) throws IOException {
        SpoolSettings settings = folder.settings().spool();
        LabChain lab = folder.authority().lab();
        MemberDatabase members = folder.memberDatabase(lab);
        var spool = new Spool(
                folder.spool(),
                peer,
                settings,
                user -> members.with(tables -> tables.controls().spoolLimit(user))
                        .orElse(settings.userBytes()),
                System::currentTimeMillis);
        var service = new SpoolService(members, spool);
        new QueryOperations(spool).byName().forEach(peer::offer);
        peer.listAlso(() -> service.queued(lab.name()));
        service.submissions.byName().forEach(peer::offer);
        SpoolArchiveWriter.offerAt(peer, spool);
        var deletion = new JobDeletion(spool);
        peer.offer(
                JobDeletion.OPERATION,
                (user, request, answer) -> answer.write(SubmitMessages.encode(
                        deletion.byUser(user, SubmitMessages.read(request, JobDeletion.Request.class)))));
        peer.offerToOperator(JobDeletion.OPERATION, (own, request, answer) -> {
            JobDeletion.Request asked = SubmitMessages.read(request, JobDeletion.Request.class);
            answer.write(SubmitMessages.encode(
                    deletion.byOperator(asked, new OperatorActions(folder, lab.id(), members, asked.who())::log)));
        });

        long period = Math.max(1000, Math.min(SWEEP_MILLIS, settings.fetchedMillis()));
        service.timer.scheduleWithFixedDelay(service::sweep, period, period, TimeUnit.MILLISECONDS);
        return service;
    }

    public Spool spool() {
        return spool;
    }

    @Override
    public void close() {
        timer.shutdownNow();
        spool.close();
        members.close();
    }

    /** The peer's own rows come first, for those jobs that it knows. */
    private List<QueuedJob> queued(String lab) {
        List<QueuedJob> jobs = new ArrayList<>();
        spool.records()
                .forEach((job, record) -> jobs.add(new QueuedJob(
                        record.id(),
                        lab,
                        job.user(),
                        record.name(),
                        QueuedJob.SUBMITTED,
                        record.state() == JobState.RUNNING
                                ? "waiting"
                                : record.state().word(),
                        JobPriority.USUAL,
                        record.succeeded(),
                        record.total(),
                        0,
                        0,
                        "")));
        return jobs;
    }

    private void sweep() {
        try {
            spool.space().refreshLimits();
            submissions.sweep();
            // A removed user's jobs are the operator's to delete.
            spool.deleteExpired(
                    Set.copyOf(members.with(tables -> tables.members().names(Role.USER)))::contains);
        } catch (IOException | RuntimeException e) {
            LOG.warn("cannot clean the spool: {}", Texts.printable(ErrorText.of(e)));
        }
    }
}

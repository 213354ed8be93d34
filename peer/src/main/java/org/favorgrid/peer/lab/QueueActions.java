package org.favorgrid.peer.lab;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.peer.view.JobChange;
import org.favorgrid.peer.view.JobControls;
import org.favorgrid.peer.view.QueuedJob;

/**
 * Holds, releases, reorders and cancels the jobs of a running peer, for the command line and the pages alike. A job is
 * given by its id, by its name, or as {@code USER/ID}. Each method returns what to tell whoever asked.
 */
public final class QueueActions {
    private static final int MAX_NAMED = 5;

    private final PeerHandle peer;

    public QueueActions(PeerHandle peer) {
        this.peer = peer;
    }

    /** Only the user's own jobs are looked at. */
    public String byUser(String user, String given, JobChange change) throws IOException {
        QueuedJob job = find(
                given,
                each -> each.user().equals(user),
                QueuedJob::id,
                "you have no job %s in the lab's queue. `favor status` lists your jobs.");
        JobControls now = apply(job, change, false);
        if (change.action() == JobChange.Action.RELEASE && now.heldByOperator()) {
            throw new FavorException("job %s is %s. Ask them.".formatted(describe(job), now.whyHeld(job.id())));
        }
        return outcome(job, change, now);
    }

    /** The change goes into the operator's log. */
    public String byOperator(OperatorActions operator, String given, JobChange change) throws IOException {
        QueuedJob job = find(
                given,
                each -> true,
                each -> each.user() + "/" + each.id(),
                "no job %s of this lab is in the queue. `favor peer jobs` lists them.");
        JobControls now = apply(job, change, true);
        String which = "job " + describe(job) + " of " + job.user();
        operator.log(
                switch (change.action()) {
                    case HOLD -> "held " + which;
                    case RELEASE -> "released " + which;
                    case PRIORITY -> "gave " + which + " a priority of " + change.priority();
                    case CANCEL -> "cancelled " + which;
                });
        return outcome(job, change, now);
    }

    /** An id comes before a name, so that nobody can stand in for another's job by naming theirs after it. */
    private QueuedJob find(
            String given, Predicate<QueuedJob> among, Function<QueuedJob, String> spelling, String ifNone)
            throws IOException {
        List<QueuedJob> jobs = peer.ask(core -> core.queue().list()).stream()
                .filter(job -> !job.kind().equals(QueuedJob.OTHER_LAB) && among.test(job))
                .toList();
        List<QueuedJob> found = jobs.stream()
                .filter(job -> given.equals(job.id()) || given.equals(job.user() + "/" + job.id()))
                .toList();
        if (found.isEmpty() && !given.isEmpty()) {
            // A sweep's name ends in a hash of its command, which need not be typed.
            Predicate<String> named =
                    Pattern.compile(Pattern.quote(given) + "(-\\p{XDigit}{6})?").asMatchPredicate();
            found = jobs.stream().filter(job -> named.test(job.name())).toList();
        }
        if (found.isEmpty()) {
            throw new FavorException(ifNone.formatted(Texts.brief(given, 100)));
        }
        if (found.size() > 1) {
            throw new FavorException("%s are called %s. Give one of: %s%s."
                    .formatted(
                            Texts.count(found.size(), "job"),
                            Texts.brief(given, 100),
                            found.stream().limit(MAX_NAMED).map(spelling).collect(Collectors.joining(", ")),
                            found.size() > MAX_NAMED ? ", and others" : ""));
        }
        return found.get(0);
    }

    private JobControls apply(QueuedJob job, JobChange change, boolean byOperator) throws IOException {
        return peer.ask(core -> core.queue().change(job.user(), job.id(), change, byOperator, EventLoop.now()))
                .orElseThrow(() -> new FavorException("job " + describe(job) + " has just ended."));
    }

    private static String outcome(QueuedJob job, JobChange change, JobControls now) {
        String which = "Job " + describe(job);
        return switch (change.action()) {
            case HOLD ->
                which + " is " + now.whyHeld(job.id())
                        + ". Its running tasks are stopped, and will run again at no cost in retries.";
            case RELEASE -> which + (job.state().equals("held") ? " is released." : " was not held.");
            case PRIORITY -> which + " has priority " + change.priority() + ". Slots change hands as tasks end.";
            case CANCEL -> which + " is cancelled. What has finished is kept, and running it again resumes.";
        };
    }

    private static String describe(QueuedJob job) {
        return job.name().isEmpty() ? job.id() : job.id() + " (" + Texts.brief(job.name(), 100) + ")";
    }
}

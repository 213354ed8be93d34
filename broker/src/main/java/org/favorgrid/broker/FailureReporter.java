package org.favorgrid.broker;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.favorgrid.broker.journal.ItemRecord;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.report.FailureGroups;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.TaskFailure;
import org.favorgrid.store.FileTrees;

/** Tells the peer why tasks have failed, for the job's page. Finding that out reads files, so it is done every few seconds at most. */
final class FailureReporter {
    private static final long PERIOD_MILLIS = 3000;

    /** How many of a stream's latest failed items are looked at. */
    private static final int MAX_ITEMS = 100;

    private final JobId job;
    private final Journal journal;
    private final boolean isStream;

    /** How many tasks had failed at the last report. */
    private int told = -1;

    private long notBefore;

    FailureReporter(JobId job, Journal journal, boolean isStream) {
        this.job = job;
        this.journal = journal;
        this.isStream = isStream;
    }

    long nextWake(JobStatus status) {
        return status.failed() == told ? Long.MAX_VALUE : notBefore;
    }

    /** Returns a report if one is due. The last one of a run does not wait for its time. */
    Optional<Message> report(JobStatus status, boolean isLast, long now) {
        if (status.failed() == told || (!isLast && now < notBefore)) {
            return Optional.empty();
        }
        told = status.failed();
        notBefore = told == 0 ? now : now + PERIOD_MILLIS;
        try {
            return Optional.of(new Message.Failures(job, isStream ? ofItems() : ofTasks(status)));
        } catch (IOException e) {
            // The job must not fail for its page's sake.
            String cause = "the details cannot be read: " + FileTrees.describe(e);
            return Optional.of(
                    new Message.Failures(job, List.of(new TaskFailure(cause, told, List.of(), "", "", "", ""))));
        }
    }

    private List<TaskFailure> ofTasks(JobStatus status) throws IOException {
        return FailureGroups.of(journal, status, TaskFailure.MAX_TASKS).stream()
                .map(group -> new TaskFailure(
                        group.cause(),
                        group.count(),
                        group.tasks(),
                        group.command(),
                        group.where(),
                        group.lastWords(),
                        group.hint()))
                .toList();
    }

    private List<TaskFailure> ofItems() {
        Map<String, List<ItemRecord.SetAside>> byCause = journal.items().aside(Long.MAX_VALUE, MAX_ITEMS).stream()
                .collect(
                        Collectors.groupingBy(item -> item.trouble().cause(), LinkedHashMap::new, Collectors.toList()));
        return byCause.values().stream()
                .limit(TaskFailure.MAX_GROUPS)
                .map(alike -> {
                    ItemRecord.Trouble trouble = alike.get(0).trouble();
                    return new TaskFailure(
                            trouble.cause(),
                            alike.size(),
                            List.of(),
                            alike.get(0).item().origin(),
                            "",
                            trouble.lastWords(),
                            trouble.hint());
                })
                .toList();
    }
}

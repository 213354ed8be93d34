package org.favorgrid.cli.job;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.report.FailureGroups;
import org.favorgrid.client.StoredJob;
import org.jspecify.annotations.Nullable;

/** A job's status as scripts read it. The names are fixed. */
record JobStatusJson(
        String job,
        String id,
        String folder,
        String state,
        Tasks tasks,
        @Nullable String waitingReason,
        Map<String, Long> resultsByLab,
        long attempts,
        long attemptsLost,
        long bytesSent,
        long bytesSaved,
        SecondsLost secondsLost,
        List<String> wrongLabs,
        @Nullable String error,
        List<FailureGroups.Group> failures,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable StreamStatusJson stream) {
    record SecondsLost(double replicas, double preemption, double checks) {}

    record Tasks(int total, int waiting, int running, int succeeded, int failed) {}

    static JobStatusJson of(Journal journal, JobStatus status) throws IOException {
        return new JobStatusJson(
                status.name(),
                status.id(),
                status.folder(),
                status.state().word(),
                new Tasks(status.total(), status.waiting(), status.running(), status.succeeded(), status.failed()),
                status.reason().isEmpty() ? null : status.reason(),
                status.resultsByLab(),
                status.attempts(),
                status.attemptsLost(),
                status.costs().bytesSent(),
                status.costs().bytesSaved(),
                new SecondsLost(
                        status.costs().replicaMillis() / 1000.0,
                        status.costs().preemptedMillis() / 1000.0,
                        status.costs().checkMillis() / 1000.0),
                List.copyOf(journal.judged(false).values()),
                status.error().isEmpty() ? null : status.error(),
                FailureGroups.of(journal, status),
                StreamStatusJson.of(journal, status).orElse(null));
    }

    static JobStatusJson of(StoredJob job) throws IOException {
        try (Journal journal = Journal.watch(job.folder())) {
            return of(journal, job.status());
        }
    }
}

package org.favorgrid.cli.job;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.report.FailureGroups;
import org.favorgrid.broker.report.JobDetails;
import org.favorgrid.client.StoredJob;
import org.favorgrid.client.fetch.SubmittedHere;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.spool.query.JobQueries;
import org.favorgrid.store.FavorHome;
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
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable StreamStatusJson stream,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable AtLab submitted) {
    /** @param expires when the lab will delete the job, or null while it has not been fetched */
    record AtLab(@Nullable String expires, long spoolBytes, long spoolLimit) {}

    record SecondsLost(double replicas, double preemption, double checks) {}

    record Tasks(int total, int waiting, int running, int succeeded, int failed, int outdated) {}

    static JobStatusJson of(Journal journal, JobStatus status) throws IOException {
        return of(
                status,
                journal.outdated().countKept(),
                List.copyOf(journal.judged(false).values()),
                FailureGroups.of(journal, status),
                StreamStatusJson.of(journal, status).orElse(null),
                null);
    }

    /** A failure's files are named only once they have been fetched. */
    static JobStatusJson of(JobQueries.Details details, FavorHome home) {
        JobDetails job = details.job();
        Path aside = new SubmittedHere(home, job.status().id()).state().aside();
        return of(
                job.status(),
                job.outdated(),
                job.wrongLabs(),
                job.failures().stream()
                        .map(group -> group.withFiles(
                                JobPaths.isPlain(group.files()) && Files.exists(aside.resolve(group.files()))
                                        ? aside.resolve(group.files()).toString()
                                        : ""))
                        .toList(),
                null,
                new AtLab(
                        details.expires() == 0
                                ? null
                                : Instant.ofEpochMilli(details.expires()).toString(),
                        details.used(),
                        details.limit()));
    }

    private static JobStatusJson of(
            JobStatus status,
            int outdated,
            List<String> wrongLabs,
            List<FailureGroups.Group> failures,
            @Nullable StreamStatusJson stream,
            @Nullable AtLab submitted) {
        return new JobStatusJson(
                status.name(),
                status.id(),
                status.folder(),
                status.state().word(),
                new Tasks(
                        status.total(),
                        status.waiting(),
                        status.running(),
                        status.succeeded(),
                        status.failed(),
                        outdated),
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
                wrongLabs,
                status.error().isEmpty() ? null : status.error(),
                failures,
                stream,
                submitted);
    }

    static JobStatusJson of(StoredJob job) throws IOException {
        try (Journal journal = Journal.watch(job.folder())) {
            return of(journal, job.status());
        }
    }
}

package org.favorgrid.client.debug;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.software.SettledSoftware;
import org.favorgrid.broker.submission.Submission;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.JobReach;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.options.JobOptions;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.store.FavorHome;

/**
 * One task as the latest run or submission of its job described it.
 *
 * @param software what travelled with it, or the image that it ran in
 */
public record StoredTask(
        String job,
        Path folder,
        int number,
        TaskSpec spec,
        RunSettings settings,
        Optional<SettledSoftware.Group> software) {
    private static final Pattern JDF_HEADING = Pattern.compile("(?i)^\\s*task\\s*:");

    /** Reads a task of a job that ran from this machine. */
    public static StoredTask ofRun(FavorHome home, JobStateDirectory job, JobStatus status, int number)
            throws IOException {
        try (Journal journal = Journal.watch(job)) {
            if (journal.stream().figures().isStream()) {
                throw new FavorException(
                        status.name() + " is a stream, which keeps no tasks. Try its command with `favor run`.");
            }
            TaskRecord task = journal.tasks()
                    .find(number)
                    .orElseThrow(
                            () -> noSuchTask(status, number, journal.tasks().lastNumber()));
            TaskProfile profile = journal.profiles().all().get(task.part());
            var spec = new TaskSpec(task.line(), task.command(), task.parameters(), task.transfers(), profile);
            if (task.transfers() instanceof TaskTransfers.Listed) {
                // The journal does not keep where such a task's files come from.
                try (JobDescription tasks = open(status, journal.numbers(home.jobCounter())::preview)) {
                    spec = find(tasks, status, number).with(profile);
                }
            }
            return of(job, status, number, spec, SettledSoftware.of(journal));
        }
    }

    /** Reads a task of a job that this machine has submitted. */
    public static StoredTask ofSubmission(JobStateDirectory job, JobStatus status, int number) throws IOException {
        // This refuses a job that another machine has submitted.
        RunSettings.read(job);
        try (Submission tasks = Submission.open(job.submission(), job.root(), job.root())) {
            return of(job, status, number, find(tasks, status, number), tasks.software());
        }
    }

    /** Reads the job's submit file or JDF as it is now. Its name may not tell which it is. */
    private static JobDescription open(JobStatus status, IntUnaryOperator numbers) throws IOException {
        boolean isJdf;
        try (Stream<String> lines = Files.lines(Path.of(status.source()), ISO_8859_1)) {
            isJdf = lines.anyMatch(JDF_HEADING.asPredicate());
        }
        Optional<JobSource.Format> format = Optional.of(isJdf ? JobSource.Format.JDF : JobSource.Format.SUBMIT);
        return JobSource.ofFile(Path.of(status.folder()), status.source(), format, JobOptions.NONE)
                .tasks()
                .open(numbers, JobReach.THIS_MACHINE);
    }

    private static TaskSpec find(JobDescription tasks, JobStatus status, int number) throws IOException {
        int seen = 0;
        for (Optional<TaskSpec> next = tasks.next(); next.isPresent(); next = tasks.next()) {
            if (!next.get().isBarrier() && ++seen == number) {
                return next.get();
            }
        }
        throw noSuchTask(status, number, seen);
    }

    private static StoredTask of(
            JobStateDirectory job, JobStatus status, int number, TaskSpec spec, SettledSoftware software)
            throws IOException {
        return new StoredTask(
                status.name(),
                Path.of(status.folder()),
                number,
                spec,
                RunSettings.read(job),
                software.groups().stream()
                        .filter(group -> group.image().equals(spec.profile().image()))
                        .findFirst());
    }

    private static FavorException noSuchTask(JobStatus status, int number, int last) {
        return new FavorException(
                "job %s has no task %d. Give a number from 1 to %d.".formatted(status.name(), number, last));
    }
}

package org.favorgrid.spool.job;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.favorgrid.base.FormatVersion;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.Json;

/**
 * What the spool knows of a job without opening its journal. A job exists from when its record is first written until that is deleted.
 *
 * @param state is {@code RUNNING} from before a run is planned until after it has ended, and the counts are then out of date
 * @param fetched when all its results were last fetched, in milliseconds since 1970, or zero
 * @param bytes how much of the spool it took when it was last measured, without its software
 */
public record JobRecord(
        int format,
        String id,
        String name,
        String source,
        String folder,
        JobState state,
        int succeeded,
        int failed,
        int total,
        long started,
        long fetched,
        long bytes) {
    private static final int FORMAT = 1;

    /** Stands in for a record that is damaged, until the journal has been read. */
    private static final JobRecord UNKNOWN = new JobRecord(FORMAT, "", "", "", "", JobState.RUNNING, 0, 0, 0, 0, 0, 0);

    public JobRecord {
        requireNonNull(id);
        requireNonNull(name);
        requireNonNull(source);
        requireNonNull(folder);
        requireNonNull(state);
    }

    public static JobRecord of(JobStatus status, long fetched, long bytes) {
        return new JobRecord(
                FORMAT,
                status.id(),
                status.name(),
                status.source(),
                status.folder(),
                status.state(),
                status.succeeded(),
                status.failed(),
                status.total(),
                status.started(),
                fetched,
                bytes);
    }

    public static Path file(SpooledJob job) {
        return job.root().resolve("record.json");
    }

    public static Optional<JobRecord> read(SpooledJob job) throws IOException {
        if (!Files.exists(file(job))) {
            return Optional.empty();
        }
        try {
            String text = Files.readString(file(job));
            FormatVersion.refuseNewer(
                    file(job), Json.read(text, JsonNode.class).path("format").asInt(), FORMAT);
            return Optional.ofNullable(Json.read(text, JobRecord.class)).or(() -> Optional.of(UNKNOWN));
        } catch (IOException damaged) {
            return Optional.of(UNKNOWN);
        }
    }

    public void write(SpooledJob job) throws IOException {
        FileTrees.replace(file(job), draft -> Files.writeString(draft, Json.line(this)));
    }

    public JobRecord with(JobState other, long otherFetched) {
        return new JobRecord(
                format, id, name, source, folder, other, succeeded, failed, total, started, otherFetched, bytes);
    }
}

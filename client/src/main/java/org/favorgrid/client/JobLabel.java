package org.favorgrid.client;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import java.util.regex.Pattern;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.JobStatus;

/**
 * What a user may call a job. A run removes the job's label when it begins, and leaves one when it ends, so that finding one job
 * does not take opening every journal. Where the label is missing or cut short, the journal is asked.
 */
record JobLabel(String id, String name, String source) {
    private static final String VERSION = "1";

    static JobLabel of(JobStatus status) {
        return new JobLabel(status.id(), status.name(), status.source());
    }

    static Optional<JobLabel> read(JobStateDirectory job) {
        try {
            String[] parts = Files.readString(job.label()).split("\0", -1);
            return parts.length == 5 && parts[0].equals(VERSION)
                    ? Optional.of(new JobLabel(parts[1], parts[2], parts[3]))
                    : Optional.empty();
        } catch (IOException missingOrDamaged) {
            return Optional.empty();
        }
    }

    /** The caller holds the job's lock. */
    void write(JobStateDirectory job) {
        try {
            Files.writeString(job.label(), String.join("\0", VERSION, id, name, source, ""));
        } catch (IOException diskFull) {
            // Finding the job only takes longer.
        }
    }

    /** @param file the real path of the file that the text names, or else the text */
    boolean matches(String given, String file) {
        // A sweep's name ends in a hash of its command, which need not be typed.
        return id.equals(given)
                || source.equals(file)
                || (name.startsWith(given) && name.matches(Pattern.quote(given) + "(-\\p{XDigit}{6})?"));
    }
}

package org.favorgrid.broker.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.favorgrid.store.Database;
import org.favorgrid.store.LockedFile;
import org.favorgrid.store.TextFiles;

/**
 * The numbers that a submit file's {@code $(Cluster)} and a JDF's {@code $JOB} stand for. They count up over all of a user's jobs, so a
 * new run overwrites no file that is named after one. A run that resumes gets the numbers that it had.
 */
public final class JobNumbers {
    private final Database database;
    private final Path counter;

    JobNumbers(Database database, Path counter) {
        this.database = database;
        this.counter = counter;
    }

    /**
     * Returns the job's number, and takes a new one if it has none. The position counts the clusters of one submit
     * file, from zero. The run must have begun.
     */
    public int take(int position) {
        long kept = database.number(
                "SELECT number FROM job_number WHERE position = ? AND token = (SELECT token FROM job)", position);
        if (kept != 0) {
            return (int) kept;
        }
        int number;
        try (var file = LockedFile.open(counter)) {
            number = next(IOUtils.toString(file.read(0, file.size()), UTF_8));
            file.overwrite((number + "\n").getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        database.update("REPLACE INTO job_number SELECT ?, ?, token FROM job", position, number);
        return number;
    }

    /** What a fresh run would get now. It takes no number. */
    public int preview(int position) {
        try {
            return next(Files.exists(counter) ? TextFiles.read(counter, 1) : "") + position;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The job's own last number counts too, in case the counter has been lost. */
    private int next(String counted) {
        return 1
                + Math.max(NumberUtils.toInt(counted.strip()), (int)
                        database.number("SELECT max(number) FROM job_number"));
    }
}

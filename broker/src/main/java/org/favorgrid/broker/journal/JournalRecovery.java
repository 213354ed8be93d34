package org.favorgrid.broker.journal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import org.favorgrid.store.DamagedDatabaseException;
import org.favorgrid.store.WriteAheadLogCheck;
import org.slf4j.LoggerFactory;

/** Opens a journal after a crash, and checks it for damage before it is used. */
public final class JournalRecovery {
    private static final String REMEDY =
            "The files in the job folder are untouched. Run the same command with --fresh to start the job over, or restore %s from a backup";

    private JournalRecovery() {}

    /**
     * Opens the journal for a broker that holds the folder's lock. It checks every page, since a job must not resume
     * from a damaged journal.
     *
     * @param fresh a damaged journal then goes to the trash
     */
    public static Journal open(JobStateDirectory directory, boolean fresh) throws IOException {
        return open(directory, fresh, Journal::open);
    }

    /** As {@link #open}, for one of the many jobs in a lab's spool. */
    public static Journal openAtLab(JobStateDirectory directory, boolean fresh) throws IOException {
        return open(directory, fresh, Journal::openAtLab);
    }

    private static Journal open(JobStateDirectory directory, boolean fresh, Function<JobStateDirectory, Journal> opener)
            throws IOException {
        try {
            examine(directory);
            return Journal.verified(opener.apply(directory));
        } catch (DamagedDatabaseException damage) {
            if (!fresh) {
                throw explained(damage, directory);
            }
            Path trash = Files.createTempDirectory(Files.createDirectories(directory.trash()), "damaged-journal-");
            for (Path file : WriteAheadLogCheck.files(directory.journal())) {
                if (Files.exists(file)) {
                    Files.move(file, trash.resolve(file.getFileName()));
                }
            }
            warn("the damaged journal was moved to " + trash + ", and the job no longer knows which files it wrote");
            return opener.apply(directory);
        }
    }

    /**
     * Reads the status for another process. If no broker runs, the log is examined first, because opening the journal
     * would hide damage to it.
     */
    static Optional<JobStatus> status(JobStateDirectory directory, boolean hasBroker) throws IOException {
        try {
            if (!hasBroker) {
                examine(directory);
            }
            try (var journal = Journal.watch(directory)) {
                return journal.status().map(status -> hasBroker ? status : status.withoutBroker());
            }
        } catch (DamagedDatabaseException damage) {
            throw explained(damage, directory);
        }
    }

    private static void examine(JobStateDirectory directory) throws IOException {
        WriteAheadLogCheck.examine(directory.journal())
                .ifPresent(tear -> warn(tear + "; any task that it finished runs again"));
    }

    private static DamagedDatabaseException explained(DamagedDatabaseException damage, JobStateDirectory directory) {
        return damage.with(REMEDY.formatted(directory.root()));
    }

    /** Most runs never need a logger, which takes time to set up. */
    private static void warn(String text) {
        LoggerFactory.getLogger(JournalRecovery.class).warn(text);
    }
}

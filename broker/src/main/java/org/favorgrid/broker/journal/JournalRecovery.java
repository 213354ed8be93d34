package org.favorgrid.broker.journal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.favorgrid.store.DamagedDatabaseException;
import org.favorgrid.store.WriteAheadLogCheck;
import org.slf4j.LoggerFactory;

/** Opens a journal that its last broker may have left in any state. */
public final class JournalRecovery {
    private static final String REMEDY =
            "The files in the job folder are untouched. Run the same command with --fresh to start the job over, or restore %s from a backup";

    private JournalRecovery() {}

    /**
     * For the next broker, which holds the folder's lock. It reads the whole journal, since a job must not go on from a damaged one.
     *
     * @param fresh a damaged journal then goes to the trash
     */
    public static Journal open(JobStateDirectory folder, boolean fresh) throws IOException {
        try {
            examine(folder);
            return Journal.openVerified(folder);
        } catch (DamagedDatabaseException damage) {
            if (!fresh) {
                throw explained(damage, folder);
            }
            Path trash = Files.createTempDirectory(Files.createDirectories(folder.trash()), "damaged-journal-");
            for (Path file : WriteAheadLogCheck.files(folder.journal())) {
                if (Files.exists(file)) {
                    Files.move(file, trash.resolve(file.getFileName()));
                }
            }
            warn("the damaged journal was moved to " + trash + ", and the job no longer knows which files it wrote");
            return Journal.open(folder);
        }
    }

    /** For an onlooker. With no broker there, it is the first to open the journal, and so the last who can see what was left. */
    static Optional<JobStatus> status(JobStateDirectory folder, boolean hasBroker) throws IOException {
        try {
            if (!hasBroker) {
                examine(folder);
            }
            try (var journal = Journal.watch(folder)) {
                return journal.status().map(status -> hasBroker ? status : status.withoutBroker());
            }
        } catch (DamagedDatabaseException damage) {
            throw explained(damage, folder);
        }
    }

    private static void examine(JobStateDirectory folder) throws IOException {
        WriteAheadLogCheck.examine(folder.journal())
                .ifPresent(tear -> warn(tear + "; any task that it finished runs again"));
    }

    private static DamagedDatabaseException explained(DamagedDatabaseException damage, JobStateDirectory folder) {
        return damage.with(REMEDY.formatted(folder.root()));
    }

    /** Most runs never need a logger, which takes time to set up. */
    private static void warn(String text) {
        LoggerFactory.getLogger(JournalRecovery.class).warn(text);
    }
}

package org.favorgrid.broker.result;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.TaskRecord;

/** Finishes the results that a job's last broker had accepted when it died: each is placed, or else its task runs again. */
public final class ResultRecovery {
    private ResultRecovery() {}

    /**
     * Places the accepted results and commits. It must run before the next broker reads the journal.
     *
     * @param startsAfresh whether the user has asked to start over, in which case a result that cannot be placed is not
     *     an error
     */
    public static void run(ResultJournal journal, ResultFolder folder, boolean startsAfresh) throws IOException {
        for (AttemptRecord result : journal.unplaced()) {
            int task = result.id().task();
            try {
                if (folder.canPlaceAfterCrash(result)) {
                    TaskRecord.State state = folder.place(result).state();
                    journal.settle(task, state);
                } else {
                    journal.reopen(task);
                }
            } catch (IOException e) {
                boolean blobIsGone = e instanceof NoSuchFileException;
                if (!blobIsGone && !startsAfresh) {
                    throw e;
                }
                journal.reopen(task);
            }
        }
        folder.flush();
        journal.commit();
    }
}

package org.favorgrid.broker.output;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.storage.FolderStorage;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.ManifestEntry;

/** Saves outputs that must stay out of the job folder. They go in the job's state folder, where the user can look at them. */
final class KeptAsideFiles {
    private final FolderStorage jobFolder;
    private final Journal journal;

    KeptAsideFiles(FolderStorage jobFolder, Journal journal) {
        this.jobFolder = jobFolder;
        this.journal = journal;
    }

    /** Writes out outputs that were never placed. */
    void write(AttemptId attempt, Collection<ManifestEntry> outputs) throws IOException {
        ConfinedFolder aside = folderOf(attempt);
        for (ManifestEntry output : outputs) {
            try {
                aside.put(output, journal.attempts().blobsOf(attempt.serial()));
            } catch (FileSystemException impossiblePath) {
                // A worker can return a file inside a file, or a name too long for this disk. Neither stops the job.
            }
        }
    }

    /** Moves an attempt's files out of the job folder, except those that another attempt has since replaced. */
    void takeBack(AttemptId attempt) throws IOException {
        ConfinedFolder aside = folderOf(attempt);
        for (ManifestEntry placed : journal.attempts()
                .find(attempt.serial())
                .orElseThrow()
                .outputs()
                .entries()) {
            Path file = jobFolder.locate(placed.path());
            boolean stillOurs = journal.files()
                    .written(placed.path())
                    .filter(write -> write.attempt() == attempt.serial())
                    .isPresent();
            if (stillOurs && Files.isRegularFile(file, NOFOLLOW_LINKS)) {
                aside.adopt(placed.path(), file);
            }
        }
    }

    private ConfinedFolder folderOf(AttemptId attempt) throws IOException {
        return new ConfinedFolder(journal.folder().asideOf(attempt.task(), attempt.serial()), journal.folder());
    }
}

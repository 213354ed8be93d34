package org.favorgrid.broker.report;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.protocol.JobId;
import org.favorgrid.store.FileNames;

/** Tells a user where an attempt's files are kept aside. A path on the lab's machine would mean nothing to them. */
final class KeptFiles {
    private KeptFiles() {}

    /** Returns the folder's path if it exists, or for a submitted job only its name, under which a fetch brings it home. */
    static Optional<String> place(Journal journal, Path aside) {
        return Optional.of(aside)
                .filter(Files::exists)
                .map(folder -> journal.isSubmitted() ? FileNames.of(folder) : folder.toString());
    }

    static String describe(Journal journal, String place) {
        return journal.isSubmitted()
                ? "%s at the lab, which `favor fetch %s` brings home"
                        .formatted(
                                place,
                                JobId.shortId(journal.header().orElseThrow().token()))
                : place;
    }
}

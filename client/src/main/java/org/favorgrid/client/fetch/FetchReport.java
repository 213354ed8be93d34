package org.favorgrid.client.fetch;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.favorgrid.base.Texts;

/** Counts what one fetch has done, and puts that into words. */
public final class FetchReport {
    private static final int REFUSALS_SHOWN = 20;

    private final Path folder;
    private final Path trash;
    private final Path aside;
    private final List<String> refusals = new ArrayList<>();
    long landed;
    long deleted;
    long bytes;
    long trashed;
    long keptAside;

    /** The files that changed at the lab while they were fetched. */
    long missed;

    private long refused;

    FetchReport(Path folder, Path trash, Path aside) {
        this.folder = folder;
        this.trash = trash;
        this.aside = aside;
    }

    void refuse(String sentence) {
        if (++refused <= REFUSALS_SHOWN) {
            refusals.add(sentence);
        }
    }

    /** Whether every result that the lab listed is in the folder. */
    public boolean isComplete() {
        return refused == 0 && missed == 0;
    }

    public boolean hasRefusals() {
        return refused > 0;
    }

    public List<String> lines() {
        List<String> lines = new ArrayList<>(refusals);
        if (refused > refusals.size()) {
            lines.add(Texts.count(refused - refusals.size(), "more result") + " did not land. See " + aside + ".");
        }
        if (landed + deleted > 0) {
            lines.add("Fetched %s (%s) into %s%s."
                    .formatted(
                            Texts.count(landed, "file"),
                            Texts.bytes(bytes),
                            folder,
                            deleted > 0 ? ", and deleted " + Texts.count(deleted, "file") : ""));
        } else if (isComplete()) {
            lines.add("There is nothing new for " + folder + ".");
        }
        if (trashed > 0) {
            lines.add("Files that were replaced or deleted are in " + trash + " until `favor clean`.");
        }
        if (keptAside > 0) {
            lines.add("The files that the lab kept aside are in " + aside + " until `favor clean`.");
        }
        if (missed > 0) {
            lines.add(Texts.count(missed, "file")
                    + " changed at the lab or arrived damaged, and did not land. Fetch again.");
        }
        return lines;
    }
}

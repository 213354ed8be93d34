package org.favorgrid.broker.report;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.SentTable;

/** Describes what a job has given to other labs as a table, one row for each lab and thing. */
public final class SentRows {
    public static final List<String> COLUMNS = List.of("lab", "lab_id", "kind", "name", "bytes", "sha256");

    private SentRows() {}

    /** Gives the rows, without a header, to the reader. A cell that does not apply is empty. */
    public static void write(Journal journal, TaskRows.Reader reader, Consumer<String> notes) throws IOException {
        SentTable sent = journal.sent();
        if (sent.hasGap()) {
            notes.accept(
                    "Note: earlier files may be missing. Release 0.1.0 kept no list, and a stream keeps only its latest 100,000.");
        }
        for (SentTable.Recipient lab : sent.recipients()) {
            if (!reader.wantsMore()) {
                break;
            }
            String id = lab.id().hex();
            reader.take(List.of(lab.name(), id, "commands", Texts.count(lab.attempts(), "attempt"), "", ""));
            sent.forEach(
                    lab.id(),
                    item -> reader.take(List.of(
                            lab.name(),
                            id,
                            Texts.word(item.kind()),
                            item.name(),
                            item.size() < 0 ? "" : Long.toString(item.size()),
                            item.digest())));
        }
    }
}

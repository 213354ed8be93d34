package org.favorgrid.broker.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.favorgrid.broker.journal.AppendTable;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.storage.UsersFolder;
import org.favorgrid.protocol.Blob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A crash at any byte of a change to an appended file, with or without another program appending before the next run. */
class InPlaceFileEditorTest {
    private static final String HEAD = "head\n";
    private static final String OLD = "one\nthree\ntheirs\n";
    private static final String NEW = "one\ntwo\nthree\ntheirs\n";

    @TempDir
    Path folder;

    private String recoverFrom(String left) throws IOException {
        var job = new JobStateDirectory(Files.createTempDirectory(folder, "job"));
        Path file = Files.writeString(folder.resolve("log"), left);
        Files.writeString(job.appending(), NEW);
        try (Journal journal = Journal.open(job)) {
            journal.appends().begin(new AppendTable.Splice("log", 0, HEAD.length(), Blob.of(OLD.getBytes(UTF_8))));
            InPlaceFileEditor.recover(new UsersFolder(folder, folder), journal);
            assertThat(journal.appends().unfinished()).isEmpty();
        }
        return Files.readString(file);
    }

    @Test
    void aChangeThatHadNotBegunLeavesTheFileAlone() throws IOException {
        assertThat(recoverFrom(HEAD + OLD + "later\n")).isEqualTo(HEAD + OLD + "later\n");
    }

    @Test
    void oneThatHadIsFinished() throws IOException {
        for (int written = "one\nt".length(); written <= NEW.length(); written++) {
            assertThat(recoverFrom(HEAD + NEW.substring(0, written))).isEqualTo(HEAD + NEW);
        }
    }

    @Test
    void aLineThatSomeoneAddedMeanwhileStaysAndCostsNoneOfOurs() throws IOException {
        assertThat(recoverFrom(HEAD + "one\ntwo\nthen\n")).isEqualTo(HEAD + "one\ntwo\nthen\nthree\ntheirs\n");
    }
}

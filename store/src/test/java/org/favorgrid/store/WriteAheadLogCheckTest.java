package org.favorgrid.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteAheadLogCheckTest {
    private static final List<String> SCHEMA = List.of("CREATE TABLE note (text TEXT)");
    private static final int COMMITS = 20;

    @TempDir
    Path folder;

    private Path file;
    private Path log;

    /** What a writer leaves that is killed after its commits, and in the middle of a large transaction if asked. */
    private void killAWriter(int commits, boolean midway) throws IOException {
        Path live = folder.resolve("live.db");
        file = folder.resolve("left.db");
        log = folder.resolve("left.db-wal");
        try (var database = Database.open(live, SCHEMA)) {
            for (int n = 0; n < commits; n++) {
                database.update("INSERT INTO note VALUES (?)", "x".repeat(3000));
                database.commit();
            }
            if (midway) {
                database.update("INSERT INTO note VALUES (zeroblob(3000000))");
            }
            Files.copy(live, file);
            Files.copy(folder.resolve("live.db-wal"), log);
        }
    }

    private long notes() {
        try (var database = Database.open(file, SCHEMA)) {
            database.verify();
            return database.number("SELECT count(*) FROM note");
        }
    }

    private static void resize(Path path, int change) throws IOException {
        try (var bytes = new RandomAccessFile(path.toFile(), "rw")) {
            bytes.setLength(bytes.length() + change);
        }
    }

    private static void zero(Path path, long from, int length) throws IOException {
        try (var bytes = new RandomAccessFile(path.toFile(), "rw")) {
            bytes.seek(from);
            bytes.write(new byte[length]);
        }
    }

    /** After some 330 of these commits, the log is written over from its start. */
    @ParameterizedTest
    @CsvSource({"0,false", "20,false", "20,true", "400,false", "400,true"})
    void aKillAloneLeavesNothingToWarnOf(int commits, boolean midway) throws IOException {
        killAWriter(commits, midway);

        assertThat(WriteAheadLogCheck.examine(file)).isEmpty();
        assertThat(notes()).isEqualTo(commits);
    }

    @ParameterizedTest
    @CsvSource({"-7,19", "8192,20"})
    void aTornEndIsDroppedWithAWarning(int change, int kept) throws IOException {
        killAWriter(COMMITS, false);
        resize(log, change);

        assertThat(WriteAheadLogCheck.examine(file).orElseThrow()).startsWith(log + " has an unfinished end");
        assertThat(notes()).isEqualTo(kept);
    }

    @Test
    void aHoleInTheLastCommitIsWhatAPowerCutLeaves() throws IOException {
        killAWriter(COMMITS, false);
        zero(log, Files.size(log) - 2 * 4120, 512);

        assertThat(WriteAheadLogCheck.examine(file)).isPresent();
        assertThat(notes()).isEqualTo(COMMITS - 1);
    }

    @ParameterizedTest
    @CsvSource({"0,0", "41232,'41,232'", "41300,'41,232'"})
    void damageBeforeLaterCommitsIsReportedWhereSqliteWouldDropThemSilently(long from, String position)
            throws IOException {
        killAWriter(COMMITS, false);
        zero(log, from, 4096);

        assertThatThrownBy(() -> WriteAheadLogCheck.examine(file))
                .hasMessageStartingWith(log + " is damaged at byte " + position + ".");
        assertThat(Files.exists(log)).isTrue();
    }

    @Test
    void aClosedDatabaseThatIsCutShortOrHasAHoleIsDamagedButZerosAtItsEndDoNoHarm() throws IOException {
        killAWriter(COMMITS, false);
        assertThat(notes()).isEqualTo(COMMITS);

        resize(file, 8192);
        assertThat(WriteAheadLogCheck.examine(file)).isEmpty();
        assertThat(notes()).isEqualTo(COMMITS);

        zero(file, 10 * 4096, 4096);
        assertThatThrownBy(this::notes).hasMessageStartingWith(file + " is damaged at byte 40,960.");

        zero(file, 0, 4096);
        assertThatThrownBy(this::notes).hasMessageStartingWith(file + " is damaged at byte 0.");

        resize(file, -7);
        assertThatThrownBy(() -> WriteAheadLogCheck.examine(file)).isInstanceOf(DamagedDatabaseException.class);
    }
}

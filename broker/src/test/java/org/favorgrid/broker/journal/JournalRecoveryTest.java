package org.favorgrid.broker.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import org.favorgrid.broker.plan.JobFixture;
import org.favorgrid.store.DamagedDatabaseException;
import org.favorgrid.store.Database;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JournalRecoveryTest {
    private JobStateDirectory state;

    @BeforeEach
    void leaveARunningJob(@TempDir Path temporary) throws IOException {
        try (var job = new JobFixture(temporary)) {
            job.plan("./fit 1", "./fit 2");
            job.succeed(1);
            job.finish(JobState.RUNNING);
            state = job.state;
        }
    }

    @Test
    void aRunningJobWithoutABrokerCountsAsInterrupted() throws IOException {
        assertThat(JournalRecovery.status(state, true).orElseThrow().state()).isEqualTo(JobState.RUNNING);
        assertThat(state.status().orElseThrow())
                .extracting(JobStatus::state, JobStatus::succeeded, JobStatus::waiting)
                .containsExactly(JobState.INTERRUPTED, 1, 1);
    }

    @Test
    void aSoundJournalIsNotThrownAwayEvenForAFreshStart() throws IOException {
        try (Journal journal = JournalRecovery.open(state, true)) {
            assertThat(journal.tasks().lastNumber()).isEqualTo(2);
        }
        assertThat(state.trash()).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"cut short", "first page", "second page"})
    void aDamagedJournalIsRefusedUntilAFreshStartMovesItToTheTrash(String damage) throws IOException {
        try (var file = new RandomAccessFile(state.journal().toFile(), "rw")) {
            if (damage.equals("cut short")) {
                file.setLength(file.length() - 100);
            } else {
                file.seek(damage.equals("first page") ? 0 : 4096);
                file.write(new byte[4096]);
            }
        }

        assertThatThrownBy(() -> JournalRecovery.open(state, false))
                .isInstanceOf(DamagedDatabaseException.class)
                .hasMessageContaining("--fresh");

        try (Journal journal = JournalRecovery.open(state, true)) {
            assertThat(journal.header()).isEmpty();
        }
        assertThat(FileTrees.children(state.trash()).get(0).resolve("journal.db"))
                .exists();
    }

    @Test
    void aJournalOfANewerReleaseIsRefusedAndLeftInPlace() {
        try (Database database = Database.open(state.journal(), Database.migrationsOf(Journal.class))) {
            database.script("PRAGMA user_version = 999");
            database.commit();
        }

        assertThatThrownBy(() -> JournalRecovery.open(state, true)).hasMessageContaining("a newer FavorGrid");
        assertThat(state.trash()).doesNotExist();
    }
}

package org.favorgrid.peer.accounting;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.peer.ledger.LabAccount;
import org.favorgrid.protocol.LabId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerDatabaseTest {
    private static final LabId BETA = new LabId("b".repeat(32));

    @TempDir
    Path folder;

    private static Favor received(String key, double seconds) {
        return new Favor(BETA, Favor.Direction.RECEIVED, key, seconds);
    }

    private static Favor given(String key, double seconds) {
        return new Favor(BETA, Favor.Direction.GIVEN, key, seconds);
    }

    @Test
    void whatWasCommittedIsThereAfterACrashAndCountsOnce() {
        try (var crashed = new LedgerDatabase(folder.resolve("ledger.db"))) {
            crashed.enter(received("a", 100));
            crashed.enter(given("a", 30));
            crashed.commit(0);

            try (var ledger = new LedgerDatabase(folder.resolve("ledger.db"))) {
                ledger.enter(received("a", 100));
                ledger.enter(received("b", 1));

                assertThat(ledger.account(BETA)).isEqualTo(new LabAccount(30, 101, 71));
            }
        }
    }

    @Test
    void aBalanceNeverFallsBelowZero() {
        assertThat(LabAccount.NONE.plus(given("a", 50)).plus(received("b", 20)).balance())
                .isEqualTo(20);
    }

    @Test
    void oneEarlyFavorDoesNotPayForEver() {
        LabAccount early = LabAccount.NONE.plus(received("a", 100));

        assertThat(early.standing()).isEqualTo(110);
        assertThat(early.plus(given("b", 400)).standing()).isEqualTo(10);
        assertThat(early.plus(given("b", 401)).standing()).isZero();
    }

    @Test
    void theAuditLogGivesTheLatestRunsThatMatch() {
        try (var ledger = new LedgerDatabase(folder.resolve("ledger.db"))) {
            for (int task = 1; task <= 6; task++) {
                ledger.log(new LedgerDatabase.Run(
                        Instant.ofEpochSecond(task), BETA, "ana", "job", task, task % 2 == 0 ? "even" : "odd", "true"));
            }
            ledger.commit(ledger.commit(0));

            assertThat(ledger.runs(Instant.EPOCH, "", "", "even", 2))
                    .extracting(LedgerDatabase.Run::task)
                    .containsExactly(4, 6);
            assertThat(ledger.runs(Instant.ofEpochSecond(6), BETA.hex(), "ana", "", 9))
                    .hasSize(1);
            assertThat(ledger.runs(Instant.EPOCH, "", "bo", "", 9)).isEmpty();
        }
    }
}

package org.favorgrid.peer.accounting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.stream.IntStream;
import org.favorgrid.base.FavorException;
import org.favorgrid.peer.ledger.UsageAccount;
import org.favorgrid.peer.ledger.UsageAmount;
import org.favorgrid.peer.ledger.UsageEntry;
import org.favorgrid.protocol.LabId;
import org.favorgrid.store.Database;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTableTest {
    private static final LabId ALPHA = new LabId("a".repeat(32));
    private static final LabId BETA = new LabId("b".repeat(32));
    private static final UsageAccount ANA = new UsageAccount(ALPHA, "ana", "", ALPHA, "default");
    private static final UsageAmount ONE_CORE = new UsageAmount(1, 0, 0, 0, 0);
    private static final long HOUR = 3_600_000;

    @TempDir
    Path folder;

    private static ZonedDateTime time(String local, String zone) {
        return java.time.LocalDateTime.parse(local).atZone(java.time.ZoneId.of(zone));
    }

    private static UsageEntry entry(UsageAccount account, ZonedDateTime from, ZonedDateTime until) {
        return new UsageEntry(
                account, from.toInstant().toEpochMilli(), until.toInstant().toEpochMilli(), ONE_CORE);
    }

    private static long millis(LedgerDatabase ledger, String since, String until, ZonedDateTime now) {
        return ledger.usage()
                .totals(UsagePeriod.parse(since, until, now), now)
                .byAccount()
                .getOrDefault(ANA, UsageAmount.NONE)
                .coreMillis();
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTC", "Asia/Kathmandu", "America/St_Johns"})
    void anAttemptIsSplitAtLocalMidnightAlsoAfterItsBucketsAreMerged(String zone) {
        ZonedDateTime end = time("2030-02-01T01:00", zone);
        try (var ledger = new LedgerDatabase(folder.resolve("ledger.db"))) {
            ledger.usage().add(ALPHA, List.of(entry(ANA, end.minusHours(4), end)), end);

            for (ZonedDateTime now : List.of(end, end.plusDays(1), end.plusYears(1))) {
                for (int turn = 0; turn < 6; turn++) {
                    ledger.usage().add(ALPHA, List.of(), now);
                    assertThat(millis(ledger, "2030-01", "2030-01", now)).isEqualTo(3 * HOUR);
                    assertThat(millis(ledger, "2030-02-01", "", now)).isEqualTo(HOUR);
                }
            }
        }
        try (Database file = Database.open(folder.resolve("ledger.db"), Database.migrationsOf(LedgerDatabase.class))) {
            assertThat(file.number("SELECT count(*) FROM usage")).isEqualTo(2);
        }
    }

    @Test
    void aDayOnWhichTheClocksChangeHasItsOwnLength() {
        ZonedDateTime end = time("2030-04-02T00:00", "Europe/Paris");
        try (var ledger = new LedgerDatabase(folder.resolve("ledger.db"))) {
            ledger.usage().add(ALPHA, List.of(entry(ANA, end.minusDays(5), end)), end);

            assertThat(millis(ledger, "2030-03-31", "2030-03-31", end)).isEqualTo(23 * HOUR);
        }
    }

    @ParameterizedTest
    @CsvSource({"10m, 2030-06-01T12:20:00Z", "5h, 2030-06-01T07:00:00Z", "40d, 2030-04-22T00:00:00Z"})
    void anEdgeMovesToTheStartOfItsBucketSoThatAdjacentPeriodsAddUp(String edge, String moved) {
        ZonedDateTime now = time("2030-06-01T12:30:30", "UTC");
        try (var ledger = new LedgerDatabase(folder.resolve("ledger.db"))) {
            ledger.usage().add(ALPHA, List.of(entry(ANA, now.minusDays(50), now)), now);

            assertThat(ledger.usage()
                            .totals(UsagePeriod.parse(edge, "", now), now)
                            .since())
                    .isEqualTo(moved);
            assertThat(millis(ledger, "", edge, now) + millis(ledger, edge, "", now))
                    .isEqualTo(50 * 24 * HOUR);
        }
    }

    @Test
    void anotherLabsEndlessUsersShareOneAccountAndLoseNoTime() {
        ZonedDateTime now = time("2030-06-01T12:30:30", "UTC");
        int users = UsageTable.MAX_USERS_PER_OTHER_LAB + 5;
        try (var ledger = new LedgerDatabase(folder.resolve("ledger.db"))) {
            ledger.usage()
                    .add(
                            ALPHA,
                            IntStream.range(0, users)
                                    .mapToObj(user -> entry(
                                            new UsageAccount(BETA, "u" + user, "", ALPHA, "default"),
                                            now.minusSeconds(1),
                                            now))
                                    .toList(),
                            now);

            assertThat(ledger.usage()
                            .totals(UsagePeriod.parse("", "", now), now)
                            .byAccount())
                    .hasSize(UsageTable.MAX_USERS_PER_OTHER_LAB + 1)
                    .containsEntry(
                            new UsageAccount(BETA, UsageTable.FURTHER_USERS, "", ALPHA, "default"),
                            ONE_CORE.times(5000));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "2030-13, '', is not a date",
        "'', 2030-02-30, is not a date",
        "soon, '', is not a date",
        "2030-03, 2030-02, ends before"
    })
    void aBadPeriodIsExplained(String since, String until, String reason) {
        assertThatThrownBy(() -> UsagePeriod.parse(since, until, time("2030-06-01T12:00", "UTC")))
                .isInstanceOf(FavorException.class)
                .hasMessageContaining(reason);
    }
}

package org.favorgrid.worker.owner;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class SessionReportsTest {
    private final SessionReports reports = new SessionReports(0);

    @Test
    void aMachineWithNobodySignedInHasSeenNoInput() {
        assertThat(reports.read(List.of(), 0)).isEqualTo(new DetectorReading.Input(DetectorReading.NEVER));
    }

    @Test
    void aWorkerThatHasJustStartedWaitsToHearFromEverySession() {
        reports.add("ana", 900, 1000);
        assertThat(reports.read(List.of("ana", "bo"), 1000)).isInstanceOf(DetectorReading.Pending.class);

        reports.add("bo", 300, 2000);
        assertThat(reports.read(List.of("ana", "bo"), 2000)).isEqualTo(new DetectorReading.Input(1700));
    }

    @Test
    void someoneWhoSignsInCountsAsPresentBeforeTheirSessionReports() {
        assertThat(reports.read(List.of("ana"), 60_000)).isInstanceOf(DetectorReading.Broken.class);
    }

    @Test
    void aSessionThatFallsSilentCountsAsInUseUntilItEnds() {
        reports.add("ana", 50_000, 60_000);
        assertThat(reports.read(List.of("ana"), 66_000)).isEqualTo(new DetectorReading.Input(10_000));

        assertThat(reports.read(List.of("ana"), 66_001))
                .isInstanceOfSatisfying(
                        DetectorReading.Broken.class,
                        broken -> assertThat(broken.why()).contains("ana"));
        assertThat(reports.read(List.of(), 66_002)).isEqualTo(new DetectorReading.Input(10_000));
    }

    @Property(tries = 100, seed = "1")
    void theLatestInputOfAnySessionCountsInWhateverOrderTheyReport(
            @ForAll @Size(min = 1, max = 8) List<@IntRange(max = 100_000) Integer> idleMillis) {
        var heard = new SessionReports(0);
        for (int session = 0; session < idleMillis.size(); session++) {
            heard.add("user" + session, idleMillis.get(session), 100_000);
        }

        assertThat(heard.read(List.of("user0"), 100_000))
                .isEqualTo(new DetectorReading.Input(
                        100_000 - idleMillis.stream().min(Integer::compare).orElseThrow()));
    }
}

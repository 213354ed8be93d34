package org.favorgrid.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.simulator.SimJobs.unraced;

import java.util.List;
import java.util.Map;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.sharing.TimeRules;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.junit.jupiter.api.Test;

/** How users' past use of a lab changes their shares. */
class RecentUseTest {
    private static final long HOUR = 3_600_000;
    private static final long DAY = 24 * HOUR;

    private final SimGrid grid = new SimGrid(7);
    private final SimLab alpha = grid.lab("alpha");

    @Test
    void aUserWhoHasHadTheLabAllWeekYieldsUntilTheOtherHasCaughtUp() {
        alpha.worker("w", 20);
        SimJob anas = endless("ana");
        grid.time.runFor(7 * DAY + HOUR / 2);

        SimJob bos = endless("bo");
        grid.time.runFor(HOUR);
        assertThat(List.of(anas.running(), bos.running())).containsExactly(4, 16);

        for (int hour = 0, last = 4; hour < 72; hour++) {
            grid.time.runFor(HOUR);
            assertThat(anas.running()).as("her slots come back one by one").isBetween(last - 1, last + 1);
            last = anas.running();
        }
        assertThat(List.of(anas.running(), bos.running())).containsExactly(10, 10);
        assertThat(anas.causes).as("nothing is killed").isEmpty();
    }

    @Test
    void sharesStillGiveTheirRatioOverTime() {
        alpha.worker("w", 12);
        alpha.rules(new LabRules(
                List.of(), Map.of(), Map.of("ana", new LabRules.Allowance(3, Integer.MAX_VALUE)), Map.of(), 1));
        SimJob anas = endless("ana");
        SimJob bos = endless("bo");

        grid.time.runFor(7 * DAY);

        assertThat((double) anas.succeeded / bos.succeeded).isBetween(2.9, 3.1);
    }

    @Test
    void pastUseNeverTakesAUsersLastSlot() {
        alpha.worker("w", 3);
        SimJob anas = endless("ana");
        grid.time.runFor(7 * DAY + HOUR / 2);

        endless("bo");
        endless("cy");
        grid.time.runFor(2 * HOUR);

        assertThat(anas.running()).isEqualTo(1);
    }

    @Test
    void withoutAHalfLifeOnlyTheSharesCount() {
        alpha.timeRules(new TimeRules(0, Long.MAX_VALUE, Map.of(), Long.MAX_VALUE));
        alpha.worker("w", 10);
        SimJob anas = endless("ana");
        grid.time.runFor(2 * DAY + HOUR / 2);

        endless("bo");
        grid.time.runFor(HOUR);

        assertThat(anas.running()).isEqualTo(5);
    }

    private SimJob endless(String user) {
        return alpha.submit(unraced(10_000, HOUR).by(user));
    }
}

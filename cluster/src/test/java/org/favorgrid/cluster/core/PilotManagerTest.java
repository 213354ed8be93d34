package org.favorgrid.cluster.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class PilotManagerTest {
    private static final List<WaitingTasks> WORK = List.of(new WaitingTasks(16, 1, 0, 0));

    /** Two idle nodes, whose pilots start at once. */
    private static final class TwoNodes implements BatchQueue {
        final List<Pilot> pilots = new ArrayList<>();
        int submitted;
        String down = "";
        String refusal = "";

        @Override
        public BatchQueueSnapshot look() {
            if (!down.isEmpty()) {
                throw new BatchQueueException(down);
            }
            int used = pilots.stream()
                    .filter(pilot -> pilot.state() == Pilot.State.RUNNING)
                    .mapToInt(Pilot::cpus)
                    .sum();
            return new BatchQueueSnapshot(
                    new PilotRequestLimits(1, 8, 16, 1, 3_600_000), IdleWindow.of(16 - used, new TreeMap<>()), pilots);
        }

        @Override
        public String submit(PilotRequest request) {
            String id = Integer.toString(++submitted);
            if (!refusal.isEmpty()) {
                throw new BatchQueueException(refusal);
            }
            pilots.add(new Pilot(id, Pilot.State.RUNNING, request.cpus(), request.millis(), 0, ""));
            return id;
        }

        @Override
        public void cancel(List<String> ids) {
            pilots.removeIf(pilot -> ids.contains(pilot.id()));
        }

        void allDie() {
            pilots.replaceAll(pilot -> new Pilot(pilot.id(), Pilot.State.FAILED, 8, 0, 0, "ended as FAILED: no java"));
        }
    }

    private final TwoNodes queue = new TwoNodes();
    private final PilotManager manager = newSteward();

    private PilotManager newSteward() {
        return new PilotManager(queue, new PilotPolicy(PilotStrategy.TRANSPARENT, 10, 100, 0));
    }

    @Test
    void aRestartFindsItsPilotsAndAddsNone() {
        manager.step(WORK, 0);
        assertThat(newSteward().step(WORK, 1).pilots()).hasSize(2);
        assertThat(queue.submitted).isEqualTo(2);
    }

    @Test
    void aPilotGoesOnlyWhenItHasBeenIdleForAWhile() {
        manager.step(WORK, 0);
        manager.observe(Map.of("1", true, "2", true), 1000);
        manager.observe(Map.of("1", true, "2", false), 5999);
        manager.step(List.of(), 5999);
        assertThat(queue.pilots).hasSize(2);
        manager.step(List.of(), 6000);
        assertThat(queue.pilots).extracting(Pilot::id).containsExactly("1");
    }

    @Test
    void aQueueThatIsDownGivesItsReasonAndLosesNoPilot() {
        manager.step(WORK, 0);
        manager.step(WORK, 1);
        queue.down = "no controller";
        assertThat(manager.step(WORK, 2)).isEqualTo(new PilotManager.Report(queue.pilots, "no controller", true));
        queue.down = "";
        assertThat(manager.step(WORK, 3).trouble()).isFalse();
        assertThat(queue.submitted).isEqualTo(2);
    }

    @Test
    void refusalsAreTriedAgainEverMoreRarely() {
        queue.refusal = "no such account";
        for (long now = 0; now < 3_600_000; now += 1000) {
            assertThat(manager.step(WORK, now).reason()).startsWith("no such account; the next try");
        }
        assertThat(queue.submitted).isEqualTo(11);
    }

    @Test
    void pilotsThatDieAreReplacedOneAtATimeUntilOneJoins() {
        manager.step(WORK, 0);
        queue.allDie();
        assertThat(manager.step(WORK, 1000).reason())
                .isEqualTo("pilot 1 ended as FAILED: no java; the next try is after a pause of 10 s");
        assertThat(queue.pilots).isEmpty();
        manager.step(WORK, 11_000);
        assertThat(manager.step(WORK, 11_500).reason()).endsWith("no java; one pilot is trying again");
        assertThat(queue.pilots).hasSize(1);
        queue.allDie();
        assertThat(manager.step(WORK, 12_000).reason()).endsWith("20 s");
        manager.step(WORK, 32_000);
        manager.observe(Map.of("4", true), 33_000);
        queue.pilots.clear();
        manager.step(WORK, 34_000);
        assertThat(queue.pilots).hasSize(2);
    }
}

package org.favorgrid.worker.owner;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.worker.core.AttemptAction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OwnerPolicyTest {
    private static final long MINUTE = 60_000;

    private final OwnerPolicy policy = new OwnerPolicy(OwnerThresholds.DEFAULT);
    private final Map<DetectorKind, DetectorReading> readings = new EnumMap<>(DetectorKind.class);
    private OwnerPolicy.Commands commands = new OwnerPolicy.Commands(false, false);
    private long taskAge = 10 * MINUTE;
    private long now;

    @Test
    void withNoDetectorsItTakesTasksAtOnce() {
        assertThat(after(0)).isEqualTo(new OwnerPolicy.Verdict(WorkerAvailability.OPEN, AttemptAction.RUN));
    }

    @Test
    void itStartsAfterAQuarterOfAnHourAndSaysWhatItWaitsFor() {
        type();
        assertThat(after(15 * MINUTE - 1).availability())
                .isEqualTo(new WorkerAvailability(
                        WorkerAvailability.State.OWNER,
                        "waiting for 15 min without input (seen by ttys); --dedicated lifts this"));
        assertThat(after(1).availability().isOpen()).isTrue();
    }

    @Test
    void inputSuspendsAtOnceAndTasksResumeBeforeNewOnesAreTaken() {
        after(0);
        assertThat(type().action()).isEqualTo(AttemptAction.SUSPEND);
        assertThat(after(5 * MINUTE - 1).action()).isEqualTo(AttemptAction.SUSPEND);

        OwnerPolicy.Verdict resumed = after(1);
        assertThat(resumed.action()).isEqualTo(AttemptAction.RUN);
        assertThat(resumed.availability().isOpen()).isFalse();
        assertThat(after(10 * MINUTE).availability().isOpen()).isTrue();
    }

    @Test
    void anOwnerWhoStaysHasTheTasksEvictedAfterTenMinutes() {
        after(0);
        for (int minute = 0; minute < 10; minute++) {
            assertThat(type().action()).isEqualTo(AttemptAction.SUSPEND);
            now += MINUTE;
        }
        assertThat(type().action()).isEqualTo(AttemptAction.EVICT);
        assertThat(after(5 * MINUTE).action()).isEqualTo(AttemptAction.EVICT);
    }

    @Test
    void inputIsRememberedAfterItsSourceHasGone() {
        type();
        readings.put(DetectorKind.TTYS, new DetectorReading.Input(DetectorReading.NEVER));
        assertThat(after(MINUTE).availability().isOpen()).isFalse();
    }

    @Test
    void onlyALastingLoadSuspendsAndItSparesYoungTasks() {
        after(0);
        readings.put(DetectorKind.LOAD, new DetectorReading.OtherLoad(0.5));
        after(0);
        assertThat(after(2 * MINUTE - 1).availability().isOpen()).isTrue();
        taskAge = MINUTE;
        assertThat(after(1).action()).isEqualTo(AttemptAction.RUN);
        assertThat(after(0).availability().reason()).contains("other programs to use at most 0.3 cores");
        taskAge = 90_000;
        assertThat(after(0).action()).isEqualTo(AttemptAction.SUSPEND);

        readings.put(DetectorKind.LOAD, new DetectorReading.OtherLoad(0.4));
        assertThat(after(MINUTE).action()).isEqualTo(AttemptAction.SUSPEND);
        readings.put(DetectorKind.LOAD, new DetectorReading.OtherLoad(0.3));
        assertThat(after(0).action()).isEqualTo(AttemptAction.RUN);
    }

    @Test
    void aShortageOfMemoryEvictsSinceSuspendingFreesNone() {
        after(0);
        readings.put(DetectorKind.MEMORY, new DetectorReading.FreeMemory(100 << 20));
        assertThat(after(1).action()).isEqualTo(AttemptAction.EVICT);
        readings.put(DetectorKind.MEMORY, new DetectorReading.FreeMemory(8L << 30));
        assertThat(after(MINUTE).availability().reason()).contains("512 MB of memory to stay free for 5 min");
        assertThat(after(4 * MINUTE).availability().isOpen()).isTrue();
    }

    @Test
    void aBatterySuspends() {
        after(0);
        readings.put(DetectorKind.BATTERY, new DetectorReading.Permit(false, "mains power"));
        assertThat(after(1).action()).isEqualTo(AttemptAction.SUSPEND);
        assertThat(after(0).availability().reason()).startsWith("waiting for mains power");
    }

    @ParameterizedTest
    @EnumSource(DetectorKind.class)
    void aSourceThatIsAbsentIsNoBarButOneThatCannotAnswerIs(DetectorKind kind) {
        readings.put(kind, new DetectorReading.Pending());
        assertThat(after(0).availability().isOpen()).isFalse();
        readings.put(kind, new DetectorReading.Absent("there is none"));
        assertThat(after(0).availability().isOpen()).isTrue();
        readings.put(kind, new DetectorReading.Broken("it is stuck"));
        assertThat(after(0).action()).isEqualTo(AttemptAction.SUSPEND);
        assertThat(after(60 * MINUTE).availability().reason())
                .contains(kind.word(), "broken", "it is stuck", "fallback: the machine counts as in use");
    }

    @Test
    void logindStandsInForADisplayOnlyIfItKnowsOfADesktop() {
        readings.put(DetectorKind.X11, new DetectorReading.Broken("no cookie"));
        readings.put(DetectorKind.LOGIND, new DetectorReading.Input(DetectorReading.NEVER));
        assertThat(after(0).availability().isOpen()).isFalse();

        readings.put(DetectorKind.LOGIND, new DetectorReading.Desktops(-20 * MINUTE, DetectorReading.NEVER));
        assertThat(after(0).availability().isOpen()).isTrue();
        assertThat(after(0).availability().reason()).contains("x11 detector is broken", "idle hint from logind");
        readings.put(DetectorKind.LOGIND, new DetectorReading.Desktops(now, DetectorReading.NEVER));
        assertThat(after(0).action()).isEqualTo(AttemptAction.SUSPEND);
    }

    @Test
    void aDisplayOverrulesAnX11SessionsHintButNotAWaylandOnes() {
        readings.put(DetectorKind.X11, new DetectorReading.Input(-20 * MINUTE));
        readings.put(DetectorKind.LOGIND, new DetectorReading.Desktops(now, DetectorReading.NEVER));
        assertThat(after(0).availability().isOpen()).isTrue();
        readings.put(DetectorKind.LOGIND, new DetectorReading.Desktops(DetectorReading.NEVER, now));
        assertThat(after(0).action()).isEqualTo(AttemptAction.SUSPEND);
    }

    @Test
    void pauseSuspendsAndInTimeEvictsWhileDrainLetsTasksRun() {
        after(0);
        commands = new OwnerPolicy.Commands(true, false);
        assertThat(after(0).action()).isEqualTo(AttemptAction.SUSPEND);
        assertThat(after(10 * MINUTE).action()).isEqualTo(AttemptAction.EVICT);
        assertThat(after(0).availability().state()).isEqualTo(WorkerAvailability.State.PAUSED);

        commands = new OwnerPolicy.Commands(false, true);
        assertThat(after(0).action()).isEqualTo(AttemptAction.RUN);
        assertThat(after(0).availability().state()).isEqualTo(WorkerAvailability.State.DRAINING);
        assertThat(type().action()).isEqualTo(AttemptAction.SUSPEND);
    }

    @Property(seed = "6", tries = 200)
    void nothingRunsWithinFiveMinutesOfInputAndAClosedWorkerSaysWhy(
            @ForAll @Size(max = 60) List<@IntRange(max = 400) Integer> steps) {
        var story = new OwnerPolicyTest();
        long typed = DetectorReading.NEVER;
        story.after(0);
        for (int step : steps) {
            OwnerPolicy.Verdict verdict = step % 5 == 0 ? story.type() : story.after(step * 1000L);
            typed = step % 5 == 0 ? story.now : typed;
            long quiet = story.now - typed;
            assertThat(verdict.action() == AttemptAction.RUN && quiet < 5 * MINUTE)
                    .isFalse();
            assertThat(verdict.availability().isOpen()).isEqualTo(quiet >= 15 * MINUTE);
            assertThat(verdict.availability().reason().contains("without input"))
                    .isEqualTo(quiet < 15 * MINUTE);
        }
    }

    private OwnerPolicy.Verdict type() {
        readings.put(DetectorKind.TTYS, new DetectorReading.Input(now));
        return after(0);
    }

    private OwnerPolicy.Verdict after(long millis) {
        now += millis;
        return policy.decide(new CombinedReadings(readings), commands, () -> taskAge, now);
    }
}

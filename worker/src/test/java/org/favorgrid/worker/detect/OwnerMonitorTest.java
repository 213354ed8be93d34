package org.favorgrid.worker.detect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.worker.core.AttemptAction;
import org.favorgrid.worker.owner.DetectorKind;
import org.favorgrid.worker.owner.DetectorReading;
import org.favorgrid.worker.owner.OwnerPolicy;
import org.favorgrid.worker.owner.OwnerThresholds;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class OwnerMonitorTest {
    private record Fake(DetectorKind kind, Supplier<DetectorReading> source) implements OwnerDetector {
        @Override
        public long periodMillis() {
            return 10;
        }

        @Override
        public DetectorReading read(long now) {
            return source.get();
        }
    }

    private final List<OwnerPolicy.Verdict> verdicts = new CopyOnWriteArrayList<>();
    private final OwnerMonitor ownerMonitor = new OwnerMonitor(
            new OwnerThresholds(200, 200, 600_000, 0.3, 0.5, 120_000, 0),
            new OwnerPolicy.Commands(false, false),
            () -> 0,
            verdicts::add);

    @AfterEach
    void stop() {
        ownerMonitor.close();
    }

    @Test
    void anOwnerWhoComesAndGoesSuspendsAndResumes() {
        var present = new AtomicBoolean();
        ownerMonitor.start(List.of(new Fake(
                DetectorKind.TTYS,
                () -> new DetectorReading.Input(present.get() ? EventLoop.now() : DetectorReading.NEVER))));
        awaitHold(AttemptAction.RUN);
        present.set(true);
        awaitHold(AttemptAction.SUSPEND);
        present.set(false);
        awaitHold(AttemptAction.RUN);
    }

    @Test
    void aDetectorThatHangsAndANamedOneWithoutASourceAreBrokenAndStopNothingElse() {
        var answer = new CompletableFuture<DetectorReading>();
        ownerMonitor.start(List.of(
                new Fake(DetectorKind.LOGIND, answer::join),
                new DetectorSelection.Required(
                        new Fake(DetectorKind.X11, () -> new DetectorReading.Absent("there is no X display"))),
                new Fake(DetectorKind.MEMORY, () -> new DetectorReading.FreeMemory(1 << 30))));

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(ownerMonitor.health())
                        .map(each -> each.name() + " " + each.health() + ": " + each.detail())
                        .containsExactly(
                                "x11 broken: there is no X display, yet worker.toml names this detector; fallback: the machine counts as in use",
                                "logind broken: it does not answer; fallback: the machine counts as in use",
                                "memory ok: 1 GB free"));
        ownerMonitor.setCommands(new OwnerPolicy.Commands(true, false));
        assertThat(last().availability().state()).isEqualTo(WorkerAvailability.State.PAUSED);
        assertThat(verdicts).noneMatch(verdict -> verdict.action() == AttemptAction.RUN);

        ownerMonitor.setCommands(new OwnerPolicy.Commands(false, false));
        answer.complete(new DetectorReading.Desktops(DetectorReading.NEVER, DetectorReading.NEVER));
        awaitHold(AttemptAction.RUN);
    }

    private void awaitHold(AttemptAction action) {
        await().atMost(Duration.ofMinutes(1)).until(() -> last().action() == action);
    }

    private OwnerPolicy.Verdict last() {
        return verdicts.get(verdicts.size() - 1);
    }
}

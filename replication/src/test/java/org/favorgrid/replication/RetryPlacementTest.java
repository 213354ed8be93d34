package org.favorgrid.replication;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.RetryPlacement.Placement;
import org.junit.jupiter.api.Test;

class RetryPlacementTest {
    private static final LabId HOME = new LabId("a".repeat(32));
    private static final LabId OTHER = new LabId("b".repeat(32));
    private static final WorkerId OAK = new WorkerId(HOME, "oak");
    private static final WorkerId PINE = new WorkerId(HOME, "pine");
    private static final WorkerId ELM = new WorkerId(OTHER, "elm");
    private static final AvoidList ONLY_OAK = new AvoidList(Set.of(OAK), Set.of());

    private final FakeWorkers workers = new FakeWorkers();
    private final FaultyWorkerDetector blame =
            new FaultyWorkerDetector(new JobId(HOME, "ann", "c".repeat(32)), message -> {});

    @Test
    void aRetryAvoidsALabWhereNothingHasSucceededUnlessNoOtherWorkerIsLeft() {
        blame.failed(ELM, "no such program");
        workers.available.addAll(List.of(OAK, PINE, ELM));
        assertThat(afterFailingOnOak(false, false))
                .contains(new Placement(new AvoidList(Set.of(OAK), Set.of(OTHER)), false));

        workers.available.remove(PINE);
        assertThat(afterFailingOnOak(false, false)).contains(new Placement(ONLY_OAK, false));
    }

    @Test
    void aTaskGoesBackToTheOnlyWorkerOnlyIfTheUserAskedForRetries() {
        workers.available.add(OAK);

        assertThat(afterFailingOnOak(false, false)).isEmpty();
        assertThat(afterFailingOnOak(true, false)).contains(new Placement(AvoidList.NONE, false));
    }

    @Test
    void aRetryWaitsForAPausedWorkerOnlyIfItHadAWorkerBefore() {
        workers.available.add(OAK);
        workers.heldUp.add(PINE);

        assertThat(afterFailingOnOak(false, false)).isEmpty();
        assertThat(afterFailingOnOak(false, true)).contains(new Placement(ONLY_OAK, true));
    }

    @Test
    void aRetryWaitsToSeeWhoReturnsAfterTheLinkBroke() {
        workers.incomplete = true;

        assertThat(afterFailingOnOak(false, false)).contains(new Placement(ONLY_OAK, false));
    }

    private Optional<Placement> afterFailingOnOak(boolean onSameWorker, boolean hadWorker) {
        return new RetryPlacement(workers, blame, onSameWorker)
                .place(new RetryPlacement.Retry(AvoidList.NONE, Set.of(OAK), Set.of(), 1, hadWorker));
    }

    private static final class FakeWorkers implements RetryPlacement.Workers {
        final List<WorkerId> available = new ArrayList<>();
        final List<WorkerId> heldUp = new ArrayList<>();
        boolean incomplete;

        @Override
        public boolean anyBeyond(AvoidList barred, Predicate<LabId> labs) {
            return available.stream().anyMatch(site -> labs.test(site.lab()) && !barred.bars(site));
        }

        @Override
        public boolean anyHeldUpBeyond(AvoidList barred) {
            return heldUp.stream().anyMatch(site -> !barred.bars(site));
        }

        @Override
        public boolean mayBeIncomplete() {
            return incomplete;
        }
    }
}

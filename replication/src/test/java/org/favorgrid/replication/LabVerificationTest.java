package org.favorgrid.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import org.favorgrid.protocol.LabId;
import org.junit.jupiter.api.Test;

class LabVerificationTest {
    private static final LabId HOME = new LabId("a".repeat(32));
    private static final LabId OTHER = new LabId("b".repeat(32));

    private final LabVerification labs = new LabVerification(HOME, 0.1);

    @Test
    void anotherLabsFirstResultIsCheckedAndThenOnlyTheShare() {
        assertThat(labs.mustCheck(HOME, () -> 0.9)).isFalse();
        assertThat(labs.mustCheck(OTHER, () -> 0.9)).isTrue();
        assertThat(labs.mustCheck(OTHER, () -> 0.9)).isFalse();
        assertThat(labs.mustCheck(OTHER, () -> 0.05)).isTrue();
    }

    @Test
    void heldResultsStandOnceTheirLabHasPassed() {
        assertThat(labs.hold(HOME)).isFalse();
        assertThat(labs.hold(OTHER)).isTrue();
        labs.pass(OTHER);

        assertThat(labs.conclude()).containsExactly(entry(OTHER, true));
        assertThat(labs.holdsResults()).isFalse();
    }

    @Test
    void aLabWhoseSampleProvedNothingHasAllItsResultsChecked() {
        labs.mustCheck(OTHER, () -> 0.9);
        labs.hold(OTHER);

        assertThat(labs.conclude()).containsExactly(entry(OTHER, false));
        assertThat(labs.mustCheck(OTHER, () -> 0.9)).isTrue();
    }

    @Test
    void aCaughtLabLosesItsHeldResultsAndCannotPassAgain() {
        labs.hold(OTHER);

        assertThat(labs.expel(OTHER)).isTrue();
        assertThat(labs.holdsResults()).isFalse();
        assertThat(labs.pass(OTHER)).isFalse();
        assertThat(labs.expel(OTHER)).isFalse();
    }
}

package org.favorgrid.broker.result;

import static org.assertj.core.api.Assertions.assertThat;

import org.favorgrid.protocol.AttemptId;
import org.junit.jupiter.api.Test;

class PendingFetchesTest {
    private static final AttemptId ATTEMPT = new AttemptId(1, 0, 1);

    private final PendingFetches fetches = new PendingFetches();

    @Test
    void aRepeatedReportStartsNoSecondFetchBeforeTheCoreHasHeardOfTheFirst() {
        assertThat(fetches.begin(ATTEMPT)).isTrue();
        fetches.succeeded(ATTEMPT);
        assertThat(fetches.contains(ATTEMPT.serial())).isTrue();

        assertThat(fetches.begin(ATTEMPT)).isFalse();
        fetches.endTurn();

        assertThat(fetches.contains(ATTEMPT.serial())).isFalse();
    }

    @Test
    void aFetchThatFailedCanBeginAgainAtOnce() {
        fetches.begin(ATTEMPT);

        fetches.failed(ATTEMPT);

        assertThat(fetches.begin(ATTEMPT)).isTrue();
    }
}

package org.favorgrid.cli.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TransferLineTest {
    private static final long MB = 1_000_000;

    private final TransferLine line = new TransferLine();

    @Test
    void aSlowTransferShowsBytesRateAndTimeLeft() {
        assertThat(line.update("Uploading", 0, 100 * MB, 0)).isEmpty();
        assertThat(line.update("Uploading", 20 * MB, 100 * MB, 2000))
                .contains("Uploading: 20.0 MB of 100.0 MB, 10.0 MB/s, 8 s left");
        assertThat(Stream.of(2000, 3000, 7000).map(line::isLogDue)).containsExactly(true, false, true);
        assertThat(line.update("Uploading", 100 * MB, 100 * MB, 9000)).isEmpty();
    }

    @Test
    void aQuickTransferShowsNothing() {
        for (long now = 0; now <= 1800; now += 150) {
            assertThat(line.update("Uploading", now, 1800, now)).isEmpty();
        }
    }

    @Test
    void aTransferThatStandsStillOrGoesBackHasNoEstimate() {
        line.update("Uploading", MB, 100 * MB, 0);

        assertThat(line.update("Uploading", MB, 100 * MB, 2000)).contains("Uploading: 1.0 MB of 100.0 MB");
        assertThat(line.update("Uploading", 0, 100 * MB, 3000)).contains("Uploading: 0 B of 100.0 MB");
    }
}

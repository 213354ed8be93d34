package org.favorgrid.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.junit.jupiter.api.Test;

class TransferMonitorTest {
    private static final LabId LAB = new LabId("a".repeat(32));
    private static final JobId JOB = new JobId(LAB, "ana", "1".repeat(32));

    private final TransferMonitor monitor = new TransferMonitor();

    private void report(String worker, long done, long total, long now) {
        monitor.received(
                new Message.FromWorker(JOB, new WorkerId(LAB, worker), new WorkerReport.Fetching(done, total)), now);
    }

    @Test
    void aSlowFetchExplainsBusySlotsUntilItsWorkerFallsSilent() {
        report("oak", 1000, 9000, 0);
        assertThat(monitor.explain("", 0)).isEmpty();

        report("oak", 3000, 9000, 2000);
        assertThat(monitor.explain("all 2 matching slots are busy", 2000)).endsWith("(3.0 kB of 9.0 kB)");
        assertThat(monitor.explain("no worker has a GPU", 2000)).isEqualTo("no worker has a GPU");
        assertThat(monitor.explain("", monitor.nextWake(2000))).isEmpty();
        assertThat(monitor.nextWake(10_000)).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void oneWorkersFalseNumbersDoNotShow() {
        report("oak", 10, 100, 0);
        report("liar", 0, Limits.BLOB_BYTES, 0);

        assertThat(monitor.current(true, 0))
                .containsExactly(new TransferProgress(TransferProgress.Kind.FETCH, 10, 100, 2));
        assertThatThrownBy(() -> report("liar", 2, 1, 0)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void anUploadIsCountedUntilItsStreamIsClosed() throws IOException {
        byte[] bytes = new byte[1_000_000];
        try (InputStream in =
                monitor.uploading(BlobRequest.input(JOB, Blob.of(bytes)), new ByteArrayInputStream(bytes))) {
            assertThat(in.readNBytes(1000)).hasSize(1000);
            assertThat(monitor.current(true, 0))
                    .containsExactly(new TransferProgress(TransferProgress.Kind.UPLOAD, 1000, bytes.length, 0));
        }
        assertThat(monitor.current(true, 0)).isEmpty();
    }
}

package org.favorgrid.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.loop.LimitedExecutor;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.identity.LabChain;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.store.TransferMeter;
import org.favorgrid.transport.link.Link;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultFetcherTest {
    private static final LabId LAB = new LabId("a".repeat(32));
    private static final JobId JOB = new JobId(LAB, "ana", "b".repeat(32));
    private static final WorkerId SITE = new WorkerId(LAB, "oak");
    private static final byte[] PRINTED = "printed".getBytes(UTF_8);

    private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();

    @Test
    void aResultsBlobsAreOnDiskWhenTheListenerIsTold(@TempDir Path folder) throws Exception {
        var id = new AttemptId(1, 0, 1);
        var result = new AttemptResult(
                id,
                AttemptOutcome.SUCCEEDED,
                0,
                "",
                1,
                0,
                Blob.of(PRINTED),
                Blob.of(new byte[0]),
                Manifest.EMPTY,
                List.of());
        try (var fetches = new ResultFetcher(
                new JobStateDirectory(folder),
                () -> Optional.of(new Serving()),
                new LimitedExecutor(DaemonThreads.pool("fetch", 1), 1),
                bytes -> Optional.empty(),
                new TransferMeter(),
                new Listening())) {
            fetches.start(JOB, SITE, result);
            assertThat(heard.poll(1, TimeUnit.MINUTES)).isEqualTo("stored");
            assertThat(new JobStateDirectory(folder)
                            .blobsOf(id.serial())
                            .resolve(Blob.of(PRINTED).digest()))
                    .hasBinaryContent(PRINTED);
        }
        assertThat(heard).isEmpty();
    }

    private final class Listening implements ResultFetcher.Listener {
        @Override
        public void stored(JobId job, WorkerId site, AttemptResult result, Collection<ManifestEntry> outputs) {
            heard.add("stored");
        }

        @Override
        public void notStored(JobId job, WorkerId site, AttemptId attempt, String cause) {
            heard.add(cause);
        }

        @Override
        public void outOfSpace(String why) {
            throw new AssertionError(why);
        }

        @Override
        public void failed(IOException cause) {
            heard.add(cause.toString());
        }
    }

    private static final class Serving implements Link {
        @Override
        public Identity remote() {
            return new Identity(LAB, Role.PEER, "alpha");
        }

        @Override
        public Optional<LabChain> remoteLab() {
            return Optional.empty();
        }

        @Override
        public void send(List<Message> messages) {}

        @Override
        public InputStream open(BlobRequest request) {
            return new ByteArrayInputStream(PRINTED);
        }

        @Override
        public void close(String reason) {}

        @Override
        public CompletableFuture<Void> whenClosed() {
            return new CompletableFuture<>();
        }
    }
}

package org.favorgrid.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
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
import org.favorgrid.store.JoinedBlobs;
import org.favorgrid.store.ManifestCodec;
import org.favorgrid.store.TransferMeter;
import org.favorgrid.transport.link.Link;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultFetcherTest {
    private static final LabId LAB = new LabId("a".repeat(32));
    private static final JobId JOB = new JobId(LAB, "ana", "b".repeat(32));
    private static final WorkerId SITE = new WorkerId(LAB, "oak");
    private static final byte[] PRINTED = "printed".getBytes(UTF_8);
    private static final AttemptId ATTEMPT = new AttemptId(1, 0, 1);

    private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    private final Map<Blob, byte[]> atWorker = new HashMap<>();
    private final List<BlobRequest> requests = new CopyOnWriteArrayList<>();
    private final Link link = new Serving();
    private Optional<Path> local = Optional.empty();

    @TempDir
    Path folder;

    @Test
    void aResultsBlobsAreOnDiskWhenTheListenerIsTold() throws Exception {
        assertThat(fetch(Manifest.EMPTY)).isEqualTo("stored");

        assertThat(stored(Blob.of(PRINTED))).hasBinaryContent(PRINTED);
    }

    @Test
    void theFilesOfAWorkerInThisProcessAreMovedAndNotRequested(@TempDir Path worker) throws Exception {
        Path original = Files.write(worker.resolve(Blob.of(PRINTED).digest()), PRINTED);
        local = Optional.of(worker);

        assertThat(fetch(Manifest.EMPTY)).isEqualTo("stored");

        assertThat(stored(Blob.of(PRINTED))).hasBinaryContent(PRINTED);
        assertThat(original).doesNotExist();
        assertThat(requests).isEmpty();
    }

    @Test
    void manyOutputsComeInFewRequests() throws Exception {
        List<ManifestEntry> outputs = outputs(BlobRequest.MAX_BLOBS + 1);

        assertThat(fetch(new Manifest(List.of(), List.of(keep(ManifestCodec.encode(outputs))))))
                .isEqualTo("stored");

        // Standard output, the listing, and two groups.
        assertThat(requests).hasSize(4);
        atWorker.forEach((blob, bytes) -> assertThat(stored(blob)).hasBinaryContent(bytes));
    }

    @Test
    void oneDamagedOutputAmongManyLeavesNoResult() throws Exception {
        List<ManifestEntry> outputs = outputs(3);
        atWorker.get(outputs.get(1).blob())[0]++;

        assertThat(fetch(new Manifest(outputs, List.of()))).isEqualTo("a file arrived damaged");

        assertThat(stored(outputs.get(0).blob())).doesNotExist();
    }

    private List<ManifestEntry> outputs(int count) {
        return IntStream.range(0, count)
                .mapToObj("out%05d"::formatted)
                .map(name -> ManifestEntry.file(name, keep(name.getBytes(UTF_8)), 0644, 0))
                .toList();
    }

    private Blob keep(byte[] bytes) {
        atWorker.put(Blob.of(bytes), bytes);
        return Blob.of(bytes);
    }

    private Path stored(Blob blob) {
        return new JobStateDirectory(folder).blobsOf(ATTEMPT.serial()).resolve(blob.digest());
    }

    /** Returns what the listener is told. */
    private String fetch(Manifest outputs) throws InterruptedException {
        var result = new AttemptResult(
                ATTEMPT, AttemptOutcome.SUCCEEDED, 0, "", 1, 0, keep(PRINTED), Blob.EMPTY, outputs, List.of());
        try (var fetches = new ResultFetcher(
                new JobStateDirectory(folder),
                () -> Optional.of(link),
                new LimitedExecutor(DaemonThreads.pool("fetch", 1), 1),
                bytes -> Optional.empty(),
                new TransferMeter(),
                new Listening())) {
            fetches.local = (job, attempt) -> local;
            fetches.start(JOB, SITE, result);
            return heard.poll(1, TimeUnit.MINUTES);
        }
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

    private final class Serving implements Link {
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
        public InputStream open(BlobRequest request) throws IOException {
            requests.add(request);
            return new JoinedBlobs(
                    blob -> new ByteArrayInputStream(atWorker.get(blob)), request.blobs(), request.offset());
        }

        @Override
        public void close(String reason) {}

        @Override
        public CompletableFuture<Void> whenClosed() {
            return new CompletableFuture<>();
        }
    }
}

package org.favorgrid.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.commons.io.input.BoundedInputStream;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.plan.PlanProgress;
import org.favorgrid.client.submit.JobSubmitter;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.peer.lab.SpoolSettings;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.spool.Spool;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.spool.upload.SubmitOperations;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileState;

/** A user who submits to a real spool in the test's process, over a connection that the test can interfere with. */
final class SubmittingUser implements AutoCloseable {
    /** Sees each request before the peer does, and returns the stream that the peer is to read. */
    interface Wire {
        InputStream carry(String operation, InputStream request) throws IOException;
    }

    final SpoolLab lab;
    final Path folder;
    final List<String> notes = new ArrayList<>();
    final AtomicLong clock = new AtomicLong(System.currentTimeMillis());
    final AtomicLong bytesHashed = new AtomicLong();
    volatile long limit = 1L << 30;
    long freeBytes = 1;
    String name = "ana";
    Wire wire = (operation, request) -> request;
    long bytesSent;
    Path spoolFolder;
    Spool spool;
    SubmitOperations operations;

    private final FavorHome home;

    SubmittingUser(Path root) throws IOException {
        lab = new SpoolLab(root);
        folder = lab.folder;
        home = FavorHome.open(root.resolve("home"));
        spoolFolder = root.resolve("spool");
        openSpool();
    }

    void restart() throws IOException {
        spool.close();
        openSpool();
    }

    SpooledJob submit(JobSpec spec) throws IOException {
        notes.clear();
        bytesSent = 0;
        bytesHashed.set(0);
        JobSource source = spec.source(notes::add);
        var progress = new PlanProgress(notes::add, (planned, total) -> {}, (what, done, total) -> {
            if (what.equals("Reading files")) {
                bytesHashed.set(total);
            }
        });
        String id = new JobSubmitter(this::ask, progress).submit(home, source, JobSubmitter.request(source, home));
        return spool.find(name, id);
    }

    JobStatus run(JobSpec spec) throws IOException {
        return awaitEnd(submit(spec));
    }

    /** Submits a job that no worker is there for, and cancels it. */
    SpooledJob store(JobSpec spec) throws IOException {
        SpooledJob job = submit(spec);
        spool.host().stop(job, JobState.CANCELLED, "it was cancelled.");
        awaitEnd(job);
        return job;
    }

    JobStatus awaitEnd(SpooledJob job) throws IOException {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(1))
                .until(() -> spool.record(job).orElseThrow().state() != JobState.RUNNING);
        return job.state().status().orElseThrow();
    }

    SpooledJob only() {
        assertThat(spool.jobsOf(name)).hasSize(1);
        return spool.jobsOf(name).get(0);
    }

    /** Copies these files home, and tells the spool as a fetch does. */
    void fetch(SpooledJob job, String... paths) throws IOException {
        List<ManifestEntry> landed = new ArrayList<>();
        for (String path : paths) {
            Path stored = job.folder().resolve(path);
            lab.write(path, Files.readString(stored));
            landed.add(FileState.of(stored).toEntry(path, stored));
        }
        spool.landed(job, landed);
    }

    Path writeRandom(String path, int bytes) throws IOException {
        byte[] content = new byte[bytes];
        new Random(path.hashCode()).nextBytes(content);
        return Files.write(folder.resolve(path), content);
    }

    InputStream ask(String operation, Supplier<InputStream> request) throws IOException {
        var answer = new ByteArrayOutputStream();
        try (var counted = BoundedInputStream.builder()
                .setInputStream(wire.carry(operation, request.get()))
                .get()) {
            try {
                operations.byName().get(operation).answer(name, counted, answer);
            } finally {
                bytesSent += counted.getCount();
            }
        }
        return new ByteArrayInputStream(answer.toByteArray());
    }

    @Override
    public void close() throws IOException {
        spool.close();
        lab.close();
    }

    private void openSpool() throws IOException {
        spool = new Spool(
                spoolFolder,
                lab,
                new SpoolSettings(0, freeBytes, Duration.ofDays(7).toMillis()),
                user -> limit,
                clock::get);
        operations = new SubmitOperations(spool, clock::get);
    }
}

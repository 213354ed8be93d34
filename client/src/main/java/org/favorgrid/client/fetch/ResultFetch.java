package org.favorgrid.client.fetch;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ProxyInputStream;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.spool.json.SpoolJson;
import org.favorgrid.spool.results.FetchReceipt;
import org.favorgrid.spool.results.JobResult;
import org.favorgrid.spool.results.ResultSource;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.FolderLock;

/**
 * One fetch. It first compares the lab's lists with the folder, and writes what is to be done to a file, so that it knows the size of
 * the transfer and needs little memory. Then it does that in batches, each of which is one stream.
 */
public final class ResultFetch {
    /** @param aside the result is a file that the lab has kept aside */
    record Step(
            JobResult result, boolean aside, LandingRules.Action action, ResultLander.Look look, boolean needsBytes) {
        ResultSource.Range range() {
            boolean onlyTail = action == LandingRules.Action.APPEND;
            return new ResultSource.Range(
                    aside,
                    result.path(),
                    onlyTail ? result.submitted().blob().size() : 0,
                    (onlyTail ? result.tail() : result.entry().blob()).size());
        }
    }

    /** A batch ends after so many bytes, so that a fetch which is cut off loses little. */
    private static final long BATCH_BYTES = 256L << 20;

    private static final String WORK = "Fetching results";

    private final ResultSource source;
    private final String destination;
    private final ResultLander lander;
    private final FetchReport report;
    private final ByteProgress progress;
    private long total;

    private ResultFetch(
            ResultSource source, FetchDestination destination, JobStateDirectory state, ByteProgress progress)
            throws IOException {
        this.source = source;
        this.destination = destination.name();
        this.progress = progress;
        lander = new ResultLander(source, destination, state);
        report = lander.report();
    }

    /** Brings the results that the folder lacks. It waits for another fetch of the job on this machine to end. */
    @SuppressWarnings("try") // the lock is only held
    public static FetchReport run(
            ResultSource source, SubmittedHere here, FetchDestination destination, ByteProgress progress)
            throws IOException {
        JobStateDirectory state = here.state();
        FileTrees.createPrivate(SubmittedHere.all(here.home()));
        Optional<FolderLock> lock = FolderLock.tryTake(state.root());
        while (lock.isEmpty()) {
            FolderLock.awaitRelease(state.root());
            lock = FolderLock.tryTake(state.root());
        }
        Path steps = state.root().resolve("steps");
        try (FolderLock held = lock.get()) {
            try {
                var fetch = new ResultFetch(source, destination, state, progress);
                fetch.plan(steps);
                fetch.carryOut(steps);
                return fetch.report;
            } finally {
                Files.deleteIfExists(steps);
            }
        }
    }

    private void plan(Path steps) throws IOException {
        try (BufferedWriter out = Files.newBufferedWriter(steps)) {
            for (ResultSource.Section section : ResultSource.Section.values()) {
                String start = "";
                do {
                    ResultSource.Page page = source.page(section, start);
                    for (JobResult result : page.results()) {
                        Step step = plan(result, section == ResultSource.Section.ASIDE);
                        if (step.action() != LandingRules.Action.NONE) {
                            total += step.needsBytes() ? step.range().size() : 0;
                            out.append(SpoolJson.line(step)).append('\n');
                        }
                    }
                    start = page.next();
                } while (!start.isEmpty());
            }
        }
    }

    private Step plan(JobResult result, boolean aside) throws IOException {
        boolean isFile = result.entry().kind() == ManifestEntry.Kind.FILE;
        if (aside) {
            boolean isDue = isFile && !lander.hasAside(result.entry());
            return new Step(
                    result,
                    true,
                    isDue ? LandingRules.Action.PLACE : LandingRules.Action.NONE,
                    ResultLander.Look.MISSING,
                    isDue);
        }
        ResultLander.Look look = lander.look(result, ResultLander.Look.MISSING);
        LandingRules.Action action = lander.decide(result, look);
        boolean needsBytes = switch (action) {
            case NONE, CONFIRM -> false;
            case PLACE, APPEND -> isFile;
            case REFUSE -> isFile && !lander.hasRefused(result);
        };
        return new Step(result, false, action, look, needsBytes);
    }

    private void carryOut(Path steps) throws IOException {
        try (BufferedReader in = Files.newBufferedReader(steps)) {
            List<Step> batch = new ArrayList<>();
            long bytes = 0;
            for (String line; (line = in.readLine()) != null; ) {
                Step step = SpoolJson.parse(line, Step.class);
                batch.add(step);
                bytes += step.needsBytes() ? step.range().size() : 0;
                if (batch.size() == ResultSource.BATCH || bytes >= BATCH_BYTES) {
                    carryOut(batch);
                    batch.clear();
                    bytes = 0;
                }
            }
            carryOut(batch);
        } finally {
            progress.report(WORK, total, total);
        }
    }

    private void carryOut(List<Step> batch) throws IOException {
        // After a crash, the next fetch must not take these for the user's own files.
        record(batch.stream()
                .filter(step -> step.action() == LandingRules.Action.PLACE && !step.aside())
                .map(step -> step.result().receipt(destination))
                .toList());
        List<ResultSource.Range> ranges =
                batch.stream().filter(Step::needsBytes).map(Step::range).toList();
        List<FetchReceipt> done = new ArrayList<>();
        try (InputStream stream = ranges.isEmpty() ? InputStream.nullInputStream() : source.read(ranges)) {
            for (Step step : batch) {
                if (step.needsBytes() && new DataInputStream(stream).readByte() == 0) {
                    report.missed++;
                    continue;
                }
                InputStream bytes =
                        counted(stream, step.needsBytes() ? step.range().size() : 0);
                try {
                    if (carryOut(step, blob -> bytes)) {
                        done.add(step.result().receipt(destination).asDone());
                    }
                } catch (Blobs.MismatchException e) {
                    report.missed++;
                } catch (FileSystemException e) {
                    report.refuse("%s did not land: %s."
                            .formatted(JobPaths.forUser(step.result().path()), FileTrees.describe(e)));
                }
                IOUtils.consume(bytes);
            }
        }
        lander.flush();
        record(done);
    }

    /** Returns whether the folder now has the whole result, and the lab is yet to be told. */
    private boolean carryOut(Step step, Blobs.Source bytes) throws IOException {
        JobResult result = step.result();
        if (step.aside()) {
            lander.keepAside(result.entry(), bytes);
        } else if (step.action() == LandingRules.Action.PLACE) {
            return lander.place(result, step.look(), bytes);
        } else if (step.action() == LandingRules.Action.CONFIRM) {
            lander.confirm(result);
            return true;
        } else if (step.action() == LandingRules.Action.APPEND) {
            lander.append(result, bytes);
        } else {
            lander.refuse(result, lander.whyRefused(result, step.look()), bytes);
        }
        return false;
    }

    private void record(List<FetchReceipt> receipts) throws IOException {
        if (!receipts.isEmpty()) {
            source.record(receipts);
        }
    }

    /** Returns the next so many bytes of the stream, as one that may be closed. */
    private InputStream counted(InputStream stream, long size) throws IOException {
        return new ProxyInputStream(Blobs.first(size, stream)) {
            @Override
            protected void afterRead(int count) {
                if (count > 0) {
                    report.bytes += count;
                    progress.report(WORK, report.bytes, total);
                }
            }

            @Override
            public void close() {}
        };
    }
}

package org.favorgrid.broker;

import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.store.TransferMeter;

/** Follows a job's large transfers, so that they can be shown. Nothing is decided by them. Safe for many threads. */
final class TransferMonitor {
    private static final int MAX_WORKERS = 1000;

    /** A worker that fetches reports once a second, so one that is silent for this long has gone. */
    private static final long EXPIRY_MILLIS = 4000;

    /** A fetch that has lasted this long is a reason for waiting. */
    private static final long SLOW_MILLIS = 1500;

    /** A task group fetches for itself, so one worker may report several. */
    private record Reporter(JobId group, WorkerId worker) {}

    private record Fetch(WorkerReport.Fetching latest, long since, long heard) {}

    final TransferMeter downloads = new TransferMeter();
    private final TransferMeter uploads = new TransferMeter();
    private final Map<Reporter, Fetch> fetches = new LruMap<>(MAX_WORKERS);

    /** Counts the bytes of a large blob as the peer reads them. */
    InputStream uploading(BlobRequest request, InputStream bytes) {
        long size = request.blob().size() - request.offset();
        return size < Limits.BULK_BYTES ? bytes : uploads.counting(bytes, size);
    }

    /** Notes a worker's report of its fetching, and ignores any other message. */
    void received(Message message, long now) {
        if (message instanceof Message.FromWorker relayed && relayed.report() instanceof WorkerReport.Fetching report) {
            synchronized (this) {
                fetches.compute(
                        new Reporter(relayed.job(), relayed.site()),
                        (key, last) ->
                                report.total() == 0 ? null : new Fetch(report, last == null ? now : last.since(), now));
            }
        }
    }

    /** Returns the kinds of transfer that are under way. On this machine alone, only unpacking an image counts as one. */
    List<TransferProgress> current(boolean onGrid, long now) {
        return Stream.of(
                        reading(TransferProgress.Kind.UPLOAD, uploads),
                        fetching(0, now),
                        reading(TransferProgress.Kind.DOWNLOAD, downloads))
                .filter(each -> each.total() > 0 && (onGrid || each.kind() == TransferProgress.Kind.FETCH))
                .toList();
    }

    /** Returns why tasks wait. Slots that the core takes for busy may only be fetching. */
    String explain(String reason, long now) {
        if (!isFetching(now) || !(reason.isEmpty() || reason.contains("busy"))) {
            return reason;
        }
        TransferProgress slow = fetching(SLOW_MILLIS, now);
        return slow.total() == 0
                ? reason
                : TransferProgress.WAITING_REASON + " (" + Texts.bytes(slow.done()) + " of " + Texts.bytes(slow.total())
                        + ")";
    }

    /** Returns when the reason must be looked at again, even if nothing else happens. */
    long nextWake(long now) {
        return isFetching(now) ? now + EXPIRY_MILLIS : Long.MAX_VALUE;
    }

    private synchronized boolean isFetching(long now) {
        if (!fetches.isEmpty()) {
            fetches.values().removeIf(fetch -> now - fetch.heard() >= EXPIRY_MILLIS);
        }
        return !fetches.isEmpty();
    }

    /** Takes the worker in the middle by what it has left, so that false numbers from a few do not show. */
    private synchronized TransferProgress fetching(long forMillis, long now) {
        List<WorkerReport.Fetching> all = !isFetching(now)
                ? List.of()
                : fetches.values().stream()
                        .filter(fetch -> fetch.heard() - fetch.since() >= forMillis)
                        .map(Fetch::latest)
                        .sorted(Comparator.comparingLong(report -> report.total() - report.done()))
                        .toList();
        WorkerReport.Fetching middle = all.isEmpty() ? new WorkerReport.Fetching(0, 0) : all.get((all.size() - 1) / 2);
        int workers =
                (int) fetches.keySet().stream().map(Reporter::worker).distinct().count();
        return new TransferProgress(TransferProgress.Kind.FETCH, middle.done(), middle.total(), workers);
    }

    private static TransferProgress reading(TransferProgress.Kind kind, TransferMeter meter) {
        TransferMeter.Reading now = meter.read();
        return new TransferProgress(kind, now.done(), now.total(), 0);
    }
}

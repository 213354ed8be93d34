package org.favorgrid.worker.inputs;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.favorgrid.base.LruMap;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.store.TransferMeter;

/** Tells each job's broker how much of its software and large inputs this worker has fetched. Safe for many threads. */
final class FetchReporter {
    private static final int MAX_JOBS = 256;

    private final WorkerId self;
    private final Map<JobId, TransferMeter> meters = new LruMap<>(MAX_JOBS);
    private Set<JobId> told = Set.of();

    FetchReporter(WorkerId self) {
        this.self = self;
    }

    synchronized TransferMeter meter(JobId job) {
        return meters.computeIfAbsent(job, key -> new TransferMeter());
    }

    /** Returns a report for each job that is fetching, and a last one for each that was at the previous call. */
    synchronized List<Message> reports() {
        List<Message> reports = new ArrayList<>();
        Set<JobId> fetching = new HashSet<>();
        meters.forEach((job, meter) -> {
            TransferMeter.Reading now = meter.read();
            if (now.total() > 0) {
                fetching.add(job);
            }
            if (now.total() > 0 || told.contains(job)) {
                long total = Math.min(now.total(), Limits.BLOB_BYTES);
                reports.add(new Message.FromWorker(
                        job, self, new WorkerReport.Fetching(Math.min(now.done(), total), total)));
            }
        });
        told = fetching;
        return reports;
    }
}

package org.favorgrid.web.page;

import java.util.List;
import org.favorgrid.peer.view.SlotCounts;
import org.favorgrid.web.history.ChartPeriod;
import org.favorgrid.web.history.MetricHistory;
import org.favorgrid.web.history.SeriesNames;
import org.favorgrid.web.snapshot.JobRow;
import org.favorgrid.web.snapshot.LabRow;
import org.favorgrid.web.snapshot.LabSnapshot;
import org.favorgrid.web.snapshot.WorkerRow;

/** The front page, which sums up the lab and lists whatever needs attention. */
public record LabPage(
        String lab,
        SlotCounts slots,
        int slotsBorrowed,
        int workers,
        int workersOnline,
        int labs,
        int labsOnline,
        int jobs,
        long tasksWaiting,
        List<HealthWarning> attention,
        List<JobRow> latestJobs,
        TimeSeriesChart lastHour) {
    private static final int JOBS_SHOWN = 5;

    public static LabPage of(LabSnapshot snapshot, PageQuery query, MetricHistory history) {
        List<JobRow> own = snapshot.jobs().stream().filter(JobRow::own).toList();
        return new LabPage(
                snapshot.lab(),
                snapshot.slots(),
                snapshot.borrowed(),
                snapshot.workers().size(),
                (int) snapshot.workers().stream().filter(WorkerRow::online).count(),
                snapshot.others().size(),
                (int) snapshot.others().stream().filter(LabRow::online).count(),
                (int) own.stream().filter(JobRow::isActive).count(),
                snapshot.tasksWaiting(),
                HealthWarning.in(snapshot),
                query.sort(own.stream().limit(JOBS_SHOWN), JobsPage.ORDERS),
                TimeSeriesChart.of(
                        history,
                        ChartPeriod.HOUR,
                        "slots",
                        true,
                        new TimeSeriesChart.Source("Own", "own", SeriesNames.OWN),
                        new TimeSeriesChart.Source("Lent", "lent", SeriesNames.LENT),
                        new TimeSeriesChart.Source("Borrowed", "borrowed", SeriesNames.BORROWED)));
    }

    public long urgent() {
        return attention.stream().filter(HealthWarning::urgent).count();
    }
}

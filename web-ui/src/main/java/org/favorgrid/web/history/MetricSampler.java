package org.favorgrid.web.history;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ObjDoubleConsumer;
import java.util.function.ToLongFunction;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.peer.view.PeerView;
import org.favorgrid.peer.view.SlotCounts;
import org.favorgrid.protocol.LabId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at the peer every few seconds, and adds what it sees to the history. */
public final class MetricSampler implements AutoCloseable {
    /** The peer as it is now. */
    public interface Source {
        PeerView view() throws IOException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(MetricSampler.class);
    private static final long PERIOD_SECONDS = 5;

    private final LabId self;
    private final Source source;
    private final LedgerReader ledger;
    private final MetricHistory history;
    private final ScheduledExecutorService timer = DaemonThreads.timer("pages-history");
    private @Nullable PeerView last;
    private boolean failing;

    @SuppressWarnings("FutureReturnValueIgnored") // it runs until it is closed
    public MetricSampler(LabId self, Source source, LedgerReader ledger, MetricHistory history) {
        this.self = self;
        this.source = source;
        this.ledger = ledger;
        this.history = history;
        timer.scheduleWithFixedDelay(this::sample, 0, PERIOD_SECONDS, TimeUnit.SECONDS);
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    private void sample() {
        try {
            PeerView view = source.view();
            if (last != null && view.now() > last.now()) {
                double seconds = (view.now() - last.now()) / 1000.0;
                Map<String, Double> figures = rates(last.totals(), view.totals(), seconds);
                addLevels(view, figures);
                history.add(figures, seconds);
            }
            last = view;
            failing = false;
        } catch (IOException | FavorException e) {
            if (!failing && !timer.isShutdown()) {
                LOG.warn("the pages' charts will have a gap: {}", e.getMessage());
            }
            failing = true;
        }
    }

    private static Map<String, Double> rates(PeerView.Totals before, PeerView.Totals after, double seconds) {
        Function<ToLongFunction<PeerView.Totals>, Double> rate =
                count -> (count.applyAsLong(after) - count.applyAsLong(before)) / seconds;
        return new HashMap<>(Map.of(
                SeriesNames.SUCCEEDED, rate.apply(PeerView.Totals::tasksSucceeded),
                SeriesNames.FAILED, rate.apply(PeerView.Totals::tasksFailed),
                SeriesNames.ATTEMPTS, rate.apply(PeerView.Totals::attempts),
                SeriesNames.REPLICAS, rate.apply(totals -> totals.costs().replicaMillis()) / 1000,
                SeriesNames.PREEMPTED, rate.apply(totals -> totals.costs().preemptedMillis()) / 1000,
                SeriesNames.CHECKS, rate.apply(totals -> totals.costs().checkMillis()) / 1000,
                SeriesNames.SENT, rate.apply(totals -> totals.costs().bytesSent()),
                SeriesNames.SAVED,
                        rate.apply(totals ->
                                totals.costs().bytesNeeded() - totals.costs().bytesSent())));
    }

    private void addLevels(PeerView view, Map<String, Double> figures) {
        ObjDoubleConsumer<String> add = (series, amount) -> figures.merge(series, amount, Double::sum);
        SlotCounts slots = view.slots();
        add.accept(SeriesNames.OWN, slots.own());
        add.accept(SeriesNames.LENT, slots.lent());
        add.accept(SeriesNames.OWNER, slots.owner());
        add.accept(SeriesNames.IDLE, slots.idle());
        for (JobView job : view.jobs()) {
            if (job.lab().equals(self)) {
                add.accept(SeriesNames.BORROWED, job.slotsBorrowed());
                add.accept(SeriesNames.USER + job.user(), job.slotsHere() + job.slotsBorrowed());
                job.progress()
                        .ifPresent(progress ->
                                add.accept(SeriesNames.WAITING, progress.tasks().waiting()));
            }
        }
        // From the ledger, which unlike the view still has the labs that were removed.
        ledger.favors().forEach((lab, account) -> {
            for (String which : List.of("", lab.hex())) {
                add.accept(SeriesNames.GIVEN + which, account.given());
                add.accept(SeriesNames.RECEIVED + which, account.received());
            }
        });
    }
}

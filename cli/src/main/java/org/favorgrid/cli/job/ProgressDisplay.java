package org.favorgrid.cli.job;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarStyle;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.broker.TransferProgress;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.report.StreamSummary;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.protocol.StreamStats;

/** Shows how a job is getting on: a bar on a terminal, and a line now and then in a log. */
final class ProgressDisplay implements AutoCloseable {
    private static final long REDRAW_MILLIS = 150;

    /** A job that starts promptly is not worth a word about waiting. */
    private static final long STALL_MILLIS = 400;

    private static final long FIRST_LOG_MILLIS = 5000;
    private static final long LONGEST_LOG_MILLIS = 300_000;

    private final Supplier<JobStatus> job;
    private final Supplier<StreamStats> stream;
    private final Supplier<List<TransferProgress>> transfers;
    private final Map<TransferProgress.Kind, TransferLine> transferLines = new EnumMap<>(TransferProgress.Kind.class);
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread thread;
    private final long started = EventLoop.now();
    private final int doneBefore;

    private String reason = "";
    private long reasonSince;
    private String reasonTold = "";
    private long nextLog = FIRST_LOG_MILLIS;

    ProgressDisplay(Supplier<JobStatus> job, Supplier<StreamStats> stream, Supplier<List<TransferProgress>> transfers) {
        this.transfers = transfers;
        this.stream = stream;
        this.job = job;
        doneBefore = job.get().succeeded() + job.get().failed();
        thread = DaemonThreads.start("progress", this::show);
    }

    /** Leaves the bar as it ended. */
    @Override
    public void close() {
        closed.countDown();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void show() {
        try {
            for (boolean last = false; !last; ) {
                last = closed.await(REDRAW_MILLIS, TimeUnit.MILLISECONDS);
                draw(job.get(), last);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void draw(JobStatus status, boolean last) {
        long elapsed = Math.max(1, EventLoop.now() - started);
        tellWhyItWaits(status, elapsed);
        List<String> moving = last ? List.of() : followTransfers(elapsed);
        if (Terminal.COLUMNS > 0 && !moving.isEmpty()) {
            String tasks = (status.succeeded() + status.failed()) + "/" + status.total() + " done. ";
            Terminal.progress(Texts.brief(tasks + String.join("; ", moving), Terminal.COLUMNS - 1));
            return;
        }
        if (Terminal.COLUMNS == 0 && !last && elapsed < nextLog) {
            return;
        }
        nextLog = elapsed + Math.min(LONGEST_LOG_MILLIS, elapsed);
        StreamStats figures = stream.get();
        if (figures.isStream()) {
            drawStream(Texts.printable(status.name() + ": " + StreamSummary.progress(figures)), last);
            return;
        }
        String line = bar(status, elapsed);
        if (Terminal.COLUMNS == 0 || last) {
            Terminal.endLine();
            Terminal.say(line.stripTrailing());
        } else {
            Terminal.progress(line);
        }
    }

    /** Returns a text for each slow transfer. A log gets them from here, at their own pace. */
    private List<String> followTransfers(long elapsed) {
        List<TransferProgress> current = transfers.get();
        transferLines
                .keySet()
                .retainAll(current.stream().map(TransferProgress::kind).toList());
        List<String> texts = new ArrayList<>();
        for (TransferProgress each : current) {
            TransferLine line = transferLines.computeIfAbsent(each.kind(), kind -> new TransferLine());
            String what = switch (each.kind()) {
                case UPLOAD -> "Uploading";
                case FETCH -> each.workers() == 1 ? "A worker is fetching" : each.workers() + " workers are fetching";
                case DOWNLOAD -> "Downloading results";
            };
            // A peer passes a blob on only once it has all of it, so until then a worker has nothing to tell.
            if (each.done() > 0 || current.size() == 1) {
                line.update(what, each.done(), each.total(), elapsed).ifPresent(text -> {
                    texts.add(text);
                    if (Terminal.COLUMNS == 0 && line.isLogDue(elapsed)) {
                        Terminal.endLine();
                        Terminal.say(text);
                    }
                });
            }
        }
        return texts;
    }

    /** Builds a new bar each time, since the library would take the time from the wall clock, which may jump. */
    private String bar(JobStatus status, long elapsed) {
        var line = new AtomicReference<>("");
        try (ProgressBar bar = ProgressBar.builder()
                .setTaskName(Texts.brief(status.name(), 16))
                .setInitialMax(status.total())
                .startsFrom((long) status.succeeded() + status.failed(), Duration.ofMillis(elapsed))
                .setStyle(ProgressBarStyle.ASCII)
                .hideEta()
                .continuousUpdate()
                .setConsumer(new DelegatingProgressBarConsumer(
                        line::set, Terminal.COLUMNS == 0 ? 100 : Math.min(140, Terminal.COLUMNS - 1)))
                .build()) {
            bar.setExtraMessage(figures(status, elapsed));
        }
        return requireNonNull(line.get());
    }

    /** A stream has no end to draw a bar towards, and its summary follows the last look. */
    private static void drawStream(String text, boolean last) {
        if (Terminal.COLUMNS > 0) {
            Terminal.progress(last ? "" : Texts.brief(text, Terminal.COLUMNS - 1));
        } else if (!last) {
            Terminal.endLine();
            Terminal.say(text);
        }
    }

    /** Prints why tasks wait. It takes a line of its own, since a reason is often wider than what the bar leaves. */
    private void tellWhyItWaits(JobStatus status, long elapsed) {
        // If only the job itself keeps the slots busy, its tasks are starting, or began and ended between two looks.
        boolean idle = status.running() == 0 && !status.reason().endsWith("busy");
        String current = idle || !status.reason().matches("(all|the only) .*busy.*") ? status.reason() : "";
        if (current.startsWith(TransferProgress.WAITING_REASON)) {
            // It is told without its numbers, which change all the time, and only until the first result.
            current = status.succeeded() + status.failed() == doneBefore ? TransferProgress.WAITING_REASON : "";
        }
        if (!current.equals(reason)) {
            reason = current;
            reasonSince = elapsed;
        }
        if (elapsed - reasonSince
                        >= (reason.startsWith("connecting") || reason.startsWith("asking") ? 12 : 1) * STALL_MILLIS
                && !reason.equals(reasonTold)) {
            reasonTold = reason;
            if (!reason.isEmpty() && !reason.startsWith("at the limit")) {
                Terminal.say(Texts.sentence("Waiting: " + reason));
            }
        }
    }

    private String figures(JobStatus status, long elapsed) {
        int done = status.succeeded() + status.failed();
        double perSecond = (done - doneBefore) * 1000.0 / elapsed;
        String rate = perSecond >= 1 || perSecond == 0
                ? String.format(Locale.ROOT, perSecond >= 100 ? "%.0f/s" : "%.1f/s", perSecond)
                : perSecond >= 1 / 60.0
                        ? String.format(Locale.ROOT, "%.1f/min", perSecond * 60)
                        : String.format(Locale.ROOT, "%.1f/h", perSecond * 3600);
        long secondsLeft = perSecond == 0 ? -1 : (long) Math.ceil((status.total() - done) / perSecond);
        return rate + ", " + (secondsLeft < 0 ? "?" : Texts.duration(1000 * secondsLeft)) + " left, " + status.failed()
                + " failed";
    }
}

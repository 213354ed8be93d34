package org.favorgrid.broker.stream;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Glob;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.broker.TaskFeed;
import org.favorgrid.broker.core.BrokerCore;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.plan.StreamPlanner;
import org.favorgrid.broker.report.TaskOutputPrinter;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.stream.flow.FlowDeadlines;
import org.favorgrid.broker.stream.flow.ItemFlow;
import org.favorgrid.broker.stream.flow.StreamForecast;
import org.favorgrid.broker.stream.flow.StreamItem;
import org.favorgrid.broker.stream.source.ItemSource;
import org.favorgrid.broker.stream.source.LineInput;
import org.favorgrid.broker.stream.source.LineSource;
import org.favorgrid.broker.stream.source.LineSpool;
import org.favorgrid.broker.stream.source.WatchedFileSource;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.jobspec.OutputRouting;
import org.favorgrid.jobspec.pipeline.Pipeline;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.replication.StageDeadlines;
import org.jspecify.annotations.Nullable;

/** Feeds a broker with a stream's tasks. In each turn it collects the finished tasks, takes in new items, and plans their next tasks. */
public final class StreamFeed implements TaskFeed {
    private static final long REVIEW_MILLIS = 1000;

    /** The most items taken in at once, so that a flood of arrivals which need no task cannot keep a turn from ending. */
    private static final int MAX_PER_TURN = 256;

    private final Journal journal;
    private final ItemSource source;
    private final StreamPlanner planner;
    private final Consumer<String> notes;
    private final StageTemplates stages;
    private final ItemFlow flow;
    private final StreamForecast forecast;
    private final StreamCleanup cleanup;
    private final ItemTracker items;
    private final ItemIntake intake;
    private final ItemDispatcher dispatcher;
    private final FinishedTaskCollector collector;
    private final Set<Blob> unavailable = new HashSet<>();
    private final Set<Integer> stale = new HashSet<>();
    private volatile StreamStats figures;
    private @Nullable BrokerCore core;
    private boolean anyFinished;
    private boolean done;
    private long reviewAt;

    private StreamFeed(
            Pipeline pipeline,
            JobRequest request,
            Journal journal,
            ItemSource source,
            StreamPlanner planner,
            TaskOutputPrinter.Screen screen) {
        this.journal = journal;
        this.source = source;
        this.planner = planner;
        notes = notesOn(screen);
        Set<String> remarks = new LinkedHashSet<>();
        stages = new StageTemplates(pipeline, request, planner, remarks::add);
        remarks.forEach(notes);
        journal.items().stages().stream()
                .filter(name -> stages.named(name) < 0)
                .findFirst()
                .ifPresent(name -> {
                    throw new FavorException(
                            "%s has no stage %s any more, but items wait or were set aside there. Give a stage that name again, or forget them with --fresh."
                                    .formatted(pipeline.label(), name));
                });
        figures = journal.stream().figures();
        flow = new ItemFlow(
                pipeline.stages().stream()
                        .map(stage -> new ItemFlow.Stage(stage.name(), stage.maxRunning()))
                        .toList(),
                pipeline.deadlineMillis(),
                figures);
        cleanup = new StreamCleanup(
                journal.folder(), journal.header().orElseThrow().run());
        items = new ItemTracker(flow, journal, stages, pipeline.watch(), cleanup, screen);
        intake = new ItemIntake(source, pipeline.watch(), journal, stages, items);
        dispatcher = new ItemDispatcher(request.folder(), journal, stages, planner, pipeline.watch(), items, cleanup);
        collector = new FinishedTaskCollector(request, journal, pipeline.watch(), items, dispatcher, screen);
        forecast = new StreamForecast(flow, EventLoop.now());
    }

    /**
     * Begins a run where the last one ended. The last run's outputs must all have been placed. The broker commits the changes.
     *
     * @param lines the items, unless the pipeline watches for files
     * @param once whether a watch ends after the files that are there now
     */
    public static StreamFeed open(
            Pipeline pipeline,
            JobRequest request,
            Journal journal,
            FolderView view,
            LineInput lines,
            boolean once,
            TaskOutputPrinter.Screen screen,
            ByteProgress packing)
            throws IOException {
        long now = System.currentTimeMillis();

        var spool = new LineSpool(journal.folder().spool());
        if (journal.header().isEmpty() || request.start() == JobRequest.Start.FRESH) {
            journal.startAfresh(request.folder(), request.source(), now);
            journal.stream().startAfresh();
            spool.clear();
        } else {
            ItemIntake.journalSpooledLines(
                    spool, journal, pipeline.stages().get(0).name(), notesOn(screen));
        }
        journal.beginRun(request.name(), request.onGrid(), request.homeOnly(), now);
        ItemSource source = pipeline.watch().isPresent()
                ? new WatchedFileSource(
                        pipeline.watch().get(), once, journal.folder(), request::isOurState, notesOn(screen))
                : new LineSource(lines, spool, journal.stream().marks(), notesOn(screen));
        view.refresh();
        var planner = new StreamPlanner(request, journal, view);
        var feed = new StreamFeed(pipeline, request, journal, source, planner, screen);
        planner.settle(feed.stages::problemAt, packing).forEach(line -> screen.errors(line + "\n"));
        feed.resume(request.onGrid());
        planner.started();
        return feed;
    }

    @Override
    public StageDeadlines deadlines(int part) {
        return new FlowDeadlines(
                flow,
                forecast,
                IntStream.range(0, stages.size())
                        .filter(stage -> planner.partOf(stage) == part)
                        .boxed()
                        .toList());
    }

    /** The stage's output must be made, and whatever else the task makes comes back too, unless the stage lists its outputs. */
    @Override
    public OutputSelection outputs(TaskRecord task) {
        OutputSelection listed = OutputRouting.outputs(task.transfers());
        String output = StreamPlanner.outputOf(task);
        return output.isEmpty() || !listed.required().isEmpty()
                ? listed
                : new OutputSelection(List.of(Glob.escape(output)), List.of("*", ".*"), listed.checkpoint());
    }

    @Override
    public void start(BrokerCore started, Runnable wake, LongPredicate fetching) {
        core = started;
        cleanup.keepWhile(fetching);
        source.start(wake);
    }

    @Override
    public void note(BrokerEffect effect) {
        if (effect instanceof BrokerEffect.Started started) {
            flow.began(started.attempt());
        } else if (effect instanceof BrokerEffect.Abandoned abandoned) {
            flow.ended(abandoned.attempt());
            if (abandoned.waste() == BrokerEffect.Waste.STALE) {
                stale.add(abandoned.attempt().task());
            }
        } else if (effect instanceof BrokerEffect.Failed failed) {
            flow.ended(failed.result().attempt());
        } else if (effect instanceof BrokerEffect.Saved saved) {
            flow.ended(saved.result().attempt());
        }
        anyFinished |= effect instanceof BrokerEffect.Accept || effect instanceof BrokerEffect.GiveUp;
    }

    @Override
    public void unavailable(Blob input) {
        unavailable.add(input);
    }

    @Override
    public long plannedAt(int task) {
        return planner.plannedAt(task);
    }

    @Override
    public long turn(long began) throws IOException {
        BrokerCore running = requireNonNull(core);
        source.journalled(intake.lastLine());
        cleanup.delete();
        boolean outdated = !unavailable.isEmpty() || !stale.isEmpty();
        boolean changed = anyFinished || outdated;
        if (anyFinished) {
            anyFinished = false;
            collector.run();
        }
        long now = EventLoop.now();
        if (outdated) {
            dispatcher.replace(unavailable, stale, running, now);
            unavailable.clear();
            stale.clear();
        }
        boolean reviewing = now >= reviewAt;
        if (reviewing) {
            retryIfAsked();
        }
        changed |= intake.admit(MAX_PER_TURN, now) > 0;
        for (Optional<StreamItem> next = flow.next(); next.isPresent(); next = flow.next()) {
            changed = true;
            if (dispatcher.plan(next.get())) {
                running.parts().get(planner.partOf(next.get().stage())).arrived(flow.task(next.get()));
            }
        }
        done = intake.isExhausted() && flow.isEmpty();
        if (reviewing || done) {
            reviewAt = now + REVIEW_MILLIS;
            flow.newlyLate(now).forEach(item -> journal.items().markMissed(item.id));
            forecast.review(intake.backlog(), now);
        }
        changed |= saveFigures() && reviewing;
        if (done && figures.whole().setAside() == 0) {
            // The same lines are new items from now on, as a job that succeeded runs afresh.
            journal.stream().forgetLinesFrom(0);
        }
        return changed ? now : reviewAt;
    }

    @Override
    public JobStatus recount(JobStatus ofTasks) {
        StreamStats.Row all = figures.whole();
        int open = (int) Math.min(Limits.TASKS, all.backlog() + all.running());
        int setAside = (int) Math.min(Limits.TASKS, all.setAside());
        int through = (int) Math.min(Integer.MAX_VALUE - open - setAside, all.done());
        return ofTasks.withCounts(open + setAside + through, through, setAside);
    }

    /** Any thread may call this. */
    @Override
    public StreamStats figures() {
        return figures;
    }

    @Override
    public boolean isDone() {
        return done;
    }

    @Override
    public void stopping() {
        source.stopping();
    }

    /** What waits in the input is kept for the next run. */
    @Override
    public void finish() throws IOException {
        source.stop();
        if (done) {
            new LineSpool(journal.folder().spool()).clear();
        } else {
            intake.takeSpooledLines(notes);
            saveFigures();
        }
    }

    /** Call this once the broker has ended. If a transaction is still open, nothing is deleted, since the journal may need it. */
    @Override
    public void close() throws IOException {
        source.close();

        if (!journal.isWriting()) {
            cleanup.delete();
        }
    }

    /** Tasks are planned again under their numbers, so attempts that are still out count if nothing has changed. */
    private void resume(boolean attemptsMayLive) throws IOException {
        cleanup.addOrphans(journal.attempts());
        Map<Long, TaskRecord> tasks = new HashMap<>();
        for (List<TaskRecord> page : journal.tasks().pages()) {
            page.forEach(task -> tasks.put(StreamPlanner.itemOf(task), task));
        }
        List<StreamItem> all =
                journal.items().open().stream().map(items::restore).toList();
        all.stream().filter(item -> tasks.containsKey(item.id)).forEach(flow::resume);
        all.stream()
                .filter(item -> !tasks.containsKey(item.id))
                .sorted(Comparator.comparingInt(item -> -item.stage()))
                .forEach(flow::add);
        collector.run();
        List<StreamItem> out = new ArrayList<>();
        for (StreamItem item : all) {
            TaskRecord task = tasks.get(item.id);
            if (task != null && !task.isFinal()) {
                out.add(item);
                if (task.number() != flow.task(item)) {
                    dispatcher.prune(task.number(), Optional.empty());
                }
            }
        }
        out.forEach(dispatcher::plan);
        if (attemptsMayLive) {
            journal.attempts().running().forEach(attempt -> flow.began(attempt.id()));
        }
        forecast.startFrom(intake.backlog());
        saveFigures();
    }

    private void retryIfAsked() throws IOException {
        if (journal.folder().retryMark().toFile().exists()) {
            notes.accept("trying again " + Texts.count(intake.retryAll(), "item") + " that had been set aside");
            journal.commit();
            Files.deleteIfExists(journal.folder().retryMark());
        }
    }

    private boolean saveFigures() {
        StreamStats latest = forecast.figures(intake.backlog());
        boolean changed = !latest.equals(figures);
        journal.stream().save(latest, figures);
        figures = latest;
        return changed;
    }

    private static Consumer<String> notesOn(TaskOutputPrinter.Screen screen) {
        return note -> screen.errors(Texts.printable("Note: " + note + ".\n"));
    }
}

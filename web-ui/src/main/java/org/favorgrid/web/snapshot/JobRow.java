package org.favorgrid.web.snapshot;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.StreamStats;
import org.jspecify.annotations.Nullable;

/**
 * A job in a table. It is one of this lab's, or one of another lab's that asks this one for slots.
 *
 * @param state running, waiting, succeeded, failed, cancelled or interrupted
 * @param tasks all zero for another lab's job
 * @param millisLeft at its rate so far; null until a task has ended
 * @param reason why its tasks wait or why it stopped, or nothing
 * @param stream null unless it is one; then the tasks are its items
 */
public record JobRow(
        String id,
        String name,
        String lab,
        boolean own,
        String user,
        String state,
        JobProgress.Tasks tasks,
        int slotsHere,
        int slotsBorrowed,
        long millisRun,
        @Nullable Long millisLeft,
        String reason,
        JobProgress.Costs costs,
        @Nullable StreamStats stream) {

    static JobRow of(JobView job, String lab, boolean own, long now, ViewerRights rights) {
        JobProgress.Tasks tasks = job.progress().map(JobProgress::tasks).orElse(JobProgress.Tasks.NONE);
        boolean active = job.ended().isEmpty();
        long run = job.ended().orElse(now) - job.began();
        Optional<StreamStats> stream = job.progress()
                .map(JobProgress::stream)
                .filter(StreamStats::isStream)
                .map(figures -> shown(active ? figures : figures.stopped(), rights));
        int done = tasks.done() - tasks.kept();
        String anonymous = "Job " + job.key().substring(0, 6);
        String told = job.progress().map(JobProgress::reason).orElse(job.hindrance());
        String general = told.isEmpty() || !active
                ? ""
                : !job.hindrance().isEmpty()
                        ? job.hindrance()
                        : "it waits for its running tasks, or is at its own limit";
        boolean toldItsEnd = job.progress()
                .filter(last -> last.state() != JobProgress.State.RUNNING)
                .isPresent();
        return new JobRow(
                job.key(),
                rights.either(job.progress().map(JobProgress::name).orElse(anonymous), anonymous),
                lab,
                own,
                own ? rights.user(job.user()) : rights.either(job.user(), ""),
                active
                        ? (tasks.running() > 0 || job.slotsHere() + job.slotsBorrowed() > 0 ? "running" : "waiting")
                        : toldItsEnd ? Texts.word(job.progress().orElseThrow().state()) : "interrupted",
                active
                        ? tasks
                        : new JobProgress.Tasks(tasks.total(), 0, tasks.succeeded(), tasks.failed(), tasks.kept()),
                job.slotsHere(),
                job.slotsBorrowed(),
                run,
                active && done > 0 && stream.isEmpty()
                        ? Long.valueOf(Math.round((double) run / done * Math.max(0, tasks.total() - tasks.done())))
                        : null,
                active || toldItsEnd ? rights.either(told, general) : "its broker is out of reach",
                job.progress().map(JobProgress::costs).orElse(JobProgress.Costs.NONE),
                stream.orElse(null));
    }

    private static StreamStats shown(StreamStats figures, ViewerRights rights) {
        List<StreamStats.Row> stages = new ArrayList<>();
        figures.stages()
                .forEach(stage ->
                        stages.add(stage.named(rights.either(stage.name(), Integer.toString(stages.size() + 1)))));
        return new StreamStats(
                figures.deadlineMillis(), figures.perSecond(), figures.whole().named(""), stages);
    }

    @JsonIgnore
    public boolean isActive() {
        return state.equals("running") || state.equals("waiting");
    }
}

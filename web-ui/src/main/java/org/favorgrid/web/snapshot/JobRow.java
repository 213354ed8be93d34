package org.favorgrid.web.snapshot;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.ArrayList;
import java.util.List;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.StreamStats;
import org.jspecify.annotations.Nullable;

/**
 * A job in a table. It is one of this lab's, or one of another lab's that asks this one for slots.
 *
 * @param address the path of its page
 * @param state running, waiting, held, succeeded, failed, cancelled, interrupted or incomplete
 * @param tasks all zero for another lab's job. Without its broker, the running ones are those on this lab's workers.
 * @param millisAgo since its run began
 * @param millisLeft on as many slots as it uses now; null until a task has ended, and while none runs
 * @param reason why its tasks wait or why it stopped, or nothing
 * @param blocked it has tasks that no worker could take, even if no other job were there
 * @param cancellable it is active, or tasks of it may be running on without its broker
 * @param stream null unless it is one; then the tasks are its items
 */
public record JobRow(
        String id,
        String address,
        String name,
        String lab,
        boolean own,
        String user,
        String state,
        JobProgress.Tasks tasks,
        int slotsHere,
        int slotsBorrowed,
        long millisAgo,
        long millisRun,
        @Nullable Long millisLeft,
        String reason,
        boolean blocked,
        boolean cancellable,
        JobProgress.Costs costs,
        @Nullable StreamStats stream) {
    /** So many of its attempts are unattended. */
    static JobRow of(
            JobView job, String address, String lab, boolean own, int unattended, long now, ViewerRights rights) {
        JobProgress.Tasks tasks = job.progress().map(JobProgress::tasks).orElse(JobProgress.Tasks.NONE);
        boolean active = job.ended().isEmpty();
        long run = job.ended().orElse(now) - job.began();
        String anonymous = "Job " + job.key();
        return new JobRow(
                job.key(),
                address,
                rights.either(job.progress().map(JobProgress::name).orElse(anonymous), anonymous),
                lab,
                own,
                own ? rights.user(job.user()) : rights.either(job.user(), ""),
                job.held()
                        ? "held"
                        : active
                                ? (tasks.running() > 0 || job.slotsHere() + job.slotsBorrowed() > 0
                                        ? "running"
                                        : "waiting")
                                : job.isAway() ? "interrupted" : Texts.word(job.state()),
                active
                        ? tasks
                        : new JobProgress.Tasks(
                                tasks.total(), unattended, tasks.succeeded(), tasks.failed(), tasks.kept()),
                active ? job.slotsHere() : unattended,
                job.slotsBorrowed(),
                now - job.began(),
                run,
                job.progress()
                        .filter(last -> active && last.millisLeft() != JobProgress.UNKNOWN)
                        .map(last -> last.millisLeft() - (run - last.ageMillis()))
                        .filter(left -> left > 0)
                        .orElse(null),
                reason(job, unattended, rights),
                job.blocked(),
                own && (active || job.isAway() || unattended > 0),
                job.progress().map(JobProgress::costs).orElse(JobProgress.Costs.NONE),
                job.progress()
                        .map(JobProgress::stream)
                        .filter(StreamStats::isStream)
                        .map(figures -> shown(active ? figures : figures.stopped(), rights))
                        .orElse(null));
    }

    private static String reason(JobView job, int unattended, ViewerRights rights) {
        if (job.isAway()) {
            return "its broker is out of reach"
                    + (unattended == 0
                            ? ""
                            : ", and " + Texts.count(unattended, "task") + (unattended == 1 ? " runs" : " run")
                                    + " on here without it");
        }
        // A report from before the job ended says why it waited, and not why it stopped.
        String told = job.progress()
                .filter(last -> last.state() == job.state())
                .map(JobProgress::reason)
                .orElse(job.hindrance());
        String general = told.isEmpty() || job.ended().isPresent()
                ? ""
                : !job.hindrance().isEmpty()
                        ? job.hindrance()
                        : "it waits for its running tasks, or is at its own limit";
        return rights.either(told, general);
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
        return state.equals("running") || state.equals("waiting") || state.equals("held");
    }
}

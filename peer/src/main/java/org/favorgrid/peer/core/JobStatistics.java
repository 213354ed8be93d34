package org.favorgrid.peer.core;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.protocol.ExclusionReason;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.Message;
import org.jspecify.annotations.Nullable;

/** What the pages show of one job: its task groups, its broker's latest report, and its recent attempts. */
final class JobStatistics {
    final JobId id;

    private final List<ActiveJob> groups = new ArrayList<>(1);
    private final Map<Long, JobProgress.Span> spans = new LinkedHashMap<>();
    private @Nullable JobProgress progress;
    private JobProgress.State state = JobProgress.State.RUNNING;
    private int sharedGroups;

    private long began;
    private OptionalLong ended = OptionalLong.empty();

    JobStatistics(JobId id, long now) {
        this.id = id;
        began = now;
    }

    /** Its task groups that are active now. */
    List<ActiveJob> groups() {
        return Collections.unmodifiableList(groups);
    }

    /** Its broker's latest report, if there has been one. */
    Optional<JobProgress> progress() {
        return Optional.ofNullable(progress);
    }

    void add(ActiveJob group) {
        if (groups.isEmpty()) {
            state = JobProgress.State.RUNNING;
        }
        groups.add(group);
        sharedGroups = group.staysHome() ? sharedGroups : Math.max(sharedGroups, group.id.part() + 1);
        ended = OptionalLong.empty();
    }

    void remove(ActiveJob group, long now) {
        groups.remove(group);
        if (groups.isEmpty()) {
            ended = OptionalLong.of(now);
        }
    }

    /** Notes how it has ended, or is about to. */
    void conclude(JobProgress.State outcome, long now) {
        state = outcome;
        if (groups.isEmpty() && ended.isEmpty()) {
            ended = OptionalLong.of(now);
        }
    }

    List<JobProgress.Span> attempts() {
        return List.copyOf(spans.values());
    }

    /** Takes in a report, and keeps at most so many attempts. */
    void reported(JobProgress news, int maxSpans, long now) {
        long runBegan = now - news.ageMillis();
        if (progress == null || runBegan > began + progress.ageMillis()) {
            // This is another run, whose times count from another moment.
            began = runBegan;
            spans.clear();
        }
        progress = news;
        if (news.state() != JobProgress.State.RUNNING) {
            conclude(news.state(), now);
        }
        news.spans().forEach(span -> spans.put(span.serial(), span));
        trim(maxSpans);
    }

    JobView view() {
        int here = 0;
        int borrowed = 0;
        String hindrance = "";
        boolean blocked = false;
        for (ActiveJob group : groups) {
            here += group.cpus();
            borrowed += group.borrowed() * group.shape().cpus();
            if (group.isOnHold()) {
                hindrance = "it is on hold";
            } else if (group.unmet() > 0 && !blocked) {
                Message.Supply supply = group.told();
                blocked = supply != null
                        && supply.slots() == 0
                        && group.cpus() + group.borrowed() == 0
                        && !isRationed(supply);
                hindrance = hindrance.isEmpty() || blocked ? hindrance(group) : hindrance;
            }
        }
        return new JobView(
                id,
                ended.isEmpty() ? JobProgress.State.RUNNING : state,
                progress(),
                began,
                ended,
                sharedGroups,
                here,
                borrowed,
                hindrance,
                groups.stream().anyMatch(ActiveJob::isOnHold),
                blocked);
    }

    /** Drops the oldest attempts, starting with those that have ended. */
    private void trim(int maxSpans) {
        for (boolean runningToo : List.of(false, true)) {
            for (var oldest = spans.values().iterator(); spans.size() > maxSpans && oldest.hasNext(); ) {
                if (oldest.next().fate() != JobProgress.Fate.RUNNING || runningToo) {
                    oldest.remove();
                }
            }
        }
    }

    private static Optional<ExclusionReason.Cause> mainCause(Message.Supply supply) {
        return supply.excluded().stream().map(ExclusionReason::cause).max(Comparator.naturalOrder());
    }

    private static boolean isRationed(Message.Supply supply) {
        return mainCause(supply)
                .filter(each ->
                        each == ExclusionReason.Cause.RESOURCE_IN_USE || each == ExclusionReason.Cause.USER_LIMIT)
                .isPresent();
    }

    /** Why the job waits, in words that anyone may see. The broker's reason may name a file or a machine. */
    private static String hindrance(ActiveJob job) {
        Message.Supply supply = job.told();
        if (supply == null) {
            return "";
        }
        if (!isRationed(supply) && (supply.slots() > 0 || job.borrowed() > 0)) {
            return "all matching slots are busy";
        }
        return mainCause(supply)
                .map(each -> switch (each) {
                    case RESOURCE -> "the lab lacks a counted resource that it needs";
                    case SYSTEM -> "no worker here has the operating system that it is for";
                    case CPUS -> "no worker here has enough cores";
                    case MEMORY -> "no worker here has enough memory";
                    case GPUS -> "no worker here has enough GPUs";
                    case DISK -> "no worker here has enough disk";
                    case ATTRIBUTE, REQUIREMENT -> "no worker here meets its requirements";
                    case TOO_COSTLY -> "its requirements take too long to check";
                    case TIME_LIMIT -> "its tasks take longer than the operator allows here";
                    case TIME -> "no worker here has enough time left";
                    case SET_ASIDE -> "the matching workers are set aside after failures";
                    case DISABLED, DRAINING, PAUSED -> "the matching workers are out of use";
                    case OWNER -> "the matching workers are in use by their owners";
                    case LENDING_HOURS -> "its lab is lent to only at other times";
                    case RESOURCE_IN_USE -> "a counted resource that it needs is in use";
                    case USER_LIMIT -> "its user has as many slots as the operator allows";
                    case OTHER_JOBS -> "all matching slots are busy";
                    case PILOTS_TO_COME -> "no worker here meets its requirements yet";
                })
                .orElse("no worker is available");
    }
}

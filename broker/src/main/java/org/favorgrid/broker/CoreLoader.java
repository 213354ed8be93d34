package org.favorgrid.broker;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.broker.core.BrokerCore;
import org.favorgrid.broker.core.RecoveredState;
import org.favorgrid.broker.core.TaskGroupConfig;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.JobHeader;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.PhaseTable;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.software.JobSoftware;
import org.favorgrid.jobspec.OutputRouting;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.protocol.Identity;
import org.favorgrid.replication.DeadlinePolicy;
import org.favorgrid.replication.SchedulingPolicy;

/** Builds a job's core from what earlier runs left in its journal. */
final class CoreLoader {
    private CoreLoader() {}

    static BrokerCore of(
            JobRequest request,
            Journal journal,
            Identity user,
            boolean firstRun,
            Optional<TaskFeed> feed,
            LongSupplier taskBytes,
            BooleanSupplier planMore) {
        JobHeader header = journal.header().orElseThrow();
        JobStatus status = journal.status().orElseThrow();
        if (!request.onGrid()) {
            journal.attempts().dropRunning("its broker was killed");
        }
        Map<Integer, List<RecoveredState.Running>> running = new HashMap<>();
        for (AttemptRecord attempt : journal.attempts().running()) {
            int part = journal.tasks()
                    .find(attempt.id().task())
                    .map(TaskRecord::part)
                    .orElse(0);
            running.computeIfAbsent(part, key -> new ArrayList<>())
                    .add(new RecoveredState.Running(attempt.id(), attempt.site(), attempt.slot()));
        }
        PhaseTable.Phase phase = journal.phases().current();
        List<TaskProfile> profiles = journal.profiles().all();
        List<RecoveredState.Part> parts = new ArrayList<>();
        for (int part = 0; part < profiles.size(); part++) {
            parts.add(new RecoveredState.Part(
                    request.groupConfig(
                            user, header, part, profiles.get(part), homeSoftware(request, journal, profiles.get(part))),
                    new JournalTaskSource(
                            journal,
                            part,
                            profiles.get(part).shell(),
                            () -> taskBytes.getAsLong() / profiles.size(),
                            planMore,
                            task -> feed.isPresent()
                                    ? feed.get().outputs(task)
                                    : OutputRouting.outputs(task.transfers())),
                    profiles.size() == 1
                                    && feed.isEmpty()
                                    && phase.isLast()
                                    && !request.scope().isSelective()
                            ? status.total() - status.succeeded() - status.failed() - status.held()
                            : journal.tasks().countWaiting(part, phase),
                    status.held() == 0 ? Set.of() : journal.tasks().labsWithHeldResults(part, phase),
                    running.getOrDefault(part, List.of()),
                    feed.isPresent()
                            ? new DeadlinePolicy(feed.get().deadlines(part))
                            : SchedulingPolicy.of(request.scheduling())));
        }
        return new RecoveredState(
                        Journal.firstSerial(header.run()),
                        firstRun
                                ? OptionalLong.empty()
                                : OptionalLong.of(System.currentTimeMillis() - header.created()),
                        journal.judged(true).keySet(),
                        journal.judged(false).keySet(),
                        parts)
                .toCore(EventLoop.now());
    }

    private static TaskGroupConfig.HomeSoftware homeSoftware(JobRequest request, Journal journal, TaskProfile profile) {
        return !request.onGrid() || request.staysHome(profile)
                ? TaskGroupConfig.HomeSoftware.NONE
                : journal.software()
                        .find(profile.image())
                        .map(entry ->
                                new TaskGroupConfig.HomeSoftware(entry.whyHomeOnly(), JobSoftware.withheld(entry)))
                        .orElse(TaskGroupConfig.HomeSoftware.NONE);
    }
}

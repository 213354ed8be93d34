package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.favorgrid.base.LruMap;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;

/**
 * Settles the jobs that a lender's workers still hold after their demand has gone, as it does when a link breaks or a
 * broker is away. Only the lender knows of them for sure, so it keeps a link to their lab and lists them. That lab
 * then states the demand of those that go on, and says which have ended.
 */
final class UnclaimedJobs {
    private final NeighbourLabs labs;
    private final SlotTable slotTable;
    private final JobMatchmaker matchmaker;
    private final PeerOutbox outbox;

    /** This lab's jobs that have ended lately. */
    private final Set<JobId> ended = Collections.newSetFromMap(new LruMap<>(PeerCore.MAX_JOBS));

    /** What each lender has listed on its present link, and what this lab has listed for each borrower. */
    private final Map<NeighbourLab, List<JobId>> heard = new LinkedHashMap<>();

    private final Map<NeighbourLab, List<JobId>> told = new LinkedHashMap<>();

    UnclaimedJobs(NeighbourLabs labs, SlotTable slotTable, JobMatchmaker matchmaker, PeerOutbox outbox) {
        this.labs = labs;
        this.slotTable = slotTable;
        this.matchmaker = matchmaker;
        this.outbox = outbox;
    }

    void arrived(JobId own) {
        ended.remove(own);
    }

    void ended(JobId own) {
        if (!labs.all().isEmpty()) {
            ended.add(own);
        }
    }

    void listed(NeighbourLab lender, List<JobId> jobs) {
        heard.put(lender, new ArrayList<>(jobs));
    }

    void unlinked(NeighbourLab lab) {
        heard.remove(lab);
        told.remove(lab);
    }

    /** Sends what is due in both roles, and returns the labs whose unclaimed jobs are here. */
    Set<NeighbourLab> review(long now) {
        heard.forEach((lender, jobs) -> jobs.removeIf(job -> settle(lender, job, now)));
        heard.values().removeIf(List::isEmpty);

        Map<NeighbourLab, List<JobId>> held = new LinkedHashMap<>();
        told.keySet().forEach(lab -> held.put(lab, new ArrayList<>()));
        for (JobId job : slotTable.jobs(job -> matchmaker.find(job).isEmpty())) {
            labs.find(job.lab())
                    .map(lab -> held.computeIfAbsent(lab, key -> new ArrayList<>()))
                    .filter(jobs -> jobs.size() < Message.Unclaimed.MAX_JOBS)
                    .ifPresent(jobs -> jobs.add(job));
        }
        held.forEach((lab, jobs) -> {
            LinkEndpoint link = lab.link();
            if (link != null && !jobs.equals(told.put(lab, jobs))) {
                outbox.send(link, new Message.Unclaimed(jobs));
            }
        });
        told.values().removeIf(List::isEmpty);
        held.values().removeIf(List::isEmpty);
        return held.keySet();
    }

    /** Returns true if the lender has been told that the job has ended. */
    private boolean settle(NeighbourLab lender, JobId job, long now) {
        if (ended.contains(job) || !lender.sendsTo() || labs.homeOnly().covers(job.user())) {
            outbox.send(requireNonNull(lender.link()), new Message.Ended(job));
            return true;
        }
        if (matchmaker.find(job).filter(active -> !active.staysHome()).isPresent()) {
            matchmaker.search.use(lender, now);
        }
        return false;
    }
}

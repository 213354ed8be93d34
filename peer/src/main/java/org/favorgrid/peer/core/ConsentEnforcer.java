package org.favorgrid.peer.core;

import java.util.List;
import java.util.Optional;
import org.favorgrid.peer.core.TurnAgenda.Step;
import org.favorgrid.peer.sharing.HomeOnlyRule;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;

/**
 * Applies changes in who may use whom: the grants between this lab and others, the hours in which it lends, and which
 * jobs stay at home. Whatever a change forbids ends at once.
 */
public final class ConsentEnforcer {
    private final SlotTable slotTable;
    private final NeighbourLabs labs;
    private final JobMatchmaker matchmaker;
    private final TurnAgenda agenda;
    private final PeerOutbox outbox;

    ConsentEnforcer(
            SlotTable slotTable, NeighbourLabs labs, JobMatchmaker matchmaker, TurnAgenda agenda, PeerOutbox outbox) {
        this.slotTable = slotTable;
        this.labs = labs;
        this.matchmaker = matchmaker;
        this.agenda = agenda;
        this.outbox = outbox;
    }

    /** Takes up what an earlier peer had told a lab and heard from it. */
    public void restore(LabId id, LabGrants told, LabGrants heard) {
        labs.find(id).ifPresent(lab -> lab.restore(told, heard));
    }

    /** Sets the local time, as {@link WeeklyHours} counts it. Until then, no lab with limited hours is lent to. */
    public void setMinuteOfWeek(int minute, long now) {
        if (labs.setMinuteOfWeek(minute)) {
            agenda.matchesChanged();
            matchmaker.jobs().stream()
                    .filter(ActiveJob::isOutsideLendingHours)
                    .forEach(job -> List.copyOf(job.held()).forEach(slot -> slotTable.revoke(slot, now)));
        }
        // Every time, since a worker may have connected with such attempts.
        slotTable.stopAttempts(
                job -> labs.find(job.lab()).filter(lab -> !lab.isInHours()).isPresent());
    }

    /** Replaces the rule. The attempts that other labs run for the jobs that it covers are killed. */
    public void keepHome(HomeOnlyRule rule) {
        if (rule.equals(labs.homeOnly())) {
            return;
        }
        labs.homeOnly(rule);
        for (ActiveJob job : matchmaker.jobs()) {
            if (job.own && job.keepHome(rule.covers(job.id.user()))) {
                matchmaker.queue.noteReach(job);
                matchmaker.search.lenders().forEach(matchmaker.borrowingOf(job)::review);
            }
        }
        agenda.request(Step.DIVIDE_SHARES);
        agenda.request(Step.REVIEW_GRID);
    }

    /** Whether the files of one of this lab's jobs may still go to that lab. */
    public boolean maySend(JobId job, LabId to) {
        return !labs.homeOnly().covers(job.user())
                && labs.find(to).filter(NeighbourLab::sendsTo).isPresent();
    }

    /** Adds a lab, or changes what this lab allows it. */
    void grant(LabId id, String name, LabGrants grants, long now) {
        LabGrants old = labs.find(id).map(NeighbourLab::grants).orElse(LabGrants.NONE);
        NeighbourLab lab = labs.know(id, name, grants);
        LinkEndpoint link = lab.link();
        if (link != null && !grants.equals(old)) {
            outbox.send(link, new Message.Consent(grants));
            noteExchange(lab);
        }
        if (old.lendsTo() && !grants.lendsTo()) {
            endJobsOf(lab, now);
        }
        matchmaker.labChanged(lab);
    }

    /** A lab has said what it allows this one. */
    void answered(NeighbourLab lab, LabGrants theirs, long now) {
        boolean isNews = lab.isOwedConsent() || !lab.theirGrants().equals(Optional.of(theirs));
        lab.answered(theirs);
        if (isNews) {
            noteExchange(lab);
        }
        if (isNews && !theirs.sendsTo()) {
            // This also reaches the jobs whose brokers are away, of which that lab may have no list.
            endJobsOf(lab, now);
        }
        matchmaker.labChanged(lab);
    }

    private void noteExchange(NeighbourLab lab) {
        lab.theirGrants().ifPresent(theirs -> {
            lab.restore(lab.grants(), theirs);
            outbox.add(new PeerEffect.Consented(lab.id, lab.grants(), theirs));
        });
    }

    private void endJobsOf(NeighbourLab lab, long now) {
        slotTable.endJobs(job -> job.lab().equals(lab.id), now);
        matchmaker.leaveAll(job -> job.id.lab().equals(lab.id), true, now);
        agenda.request(Step.DIVIDE_SHARES);
    }
}

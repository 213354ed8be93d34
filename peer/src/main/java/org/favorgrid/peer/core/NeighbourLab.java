package org.favorgrid.peer.core;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.base.LruMap;
import org.favorgrid.peer.sharing.LendingLimit;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabActivity;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.jspecify.annotations.Nullable;

/** Another lab of the grid: how far this lab trusts it, what it has announced, and the link to it. */
final class NeighbourLab {
    /** What a lab has announced on the grid's channel. It is not present once it is no longer heard there. */
    record Presence(boolean present, int slotsWanted, int slotsOffered) {}

    final LabId id;

    /** This lab's jobs that ended while there was no link to it, and that it may still be running. */
    private final Set<JobId> endedMeanwhile = Collections.newSetFromMap(new LruMap<>(PeerCore.MAX_JOBS));

    private String name;
    private LabGrants grants = LabGrants.NONE;
    private @Nullable LabGrants theirGrants;
    private @Nullable LabGrants toldGrants;
    private boolean answeredOnLink;
    private LendingLimit limit = LendingLimit.NONE;
    private boolean inHours = true;
    private int lentCpus;
    private SharePriority rank = SharePriority.OWN;
    private Presence presence = new Presence(false, 0, 0);
    private LabActivity activity = LabActivity.NONE;
    private @Nullable LinkEndpoint link;
    private boolean linkRequested;
    private String problem = "";

    NeighbourLab(LabId id, String name) {
        this.id = id;
        this.name = name;
    }

    String name() {
        return name;
    }

    /** What this lab allows it. */
    LabGrants grants() {
        return grants;
    }

    /** Whether its jobs may run here. */
    boolean lendsTo() {
        return grants.lendsTo();
    }

    /** Whether this lab's jobs may go there. */
    boolean sendsTo() {
        return grants.sendsTo();
    }

    /** What it last said that it allows this lab, if it has said. */
    Optional<LabGrants> theirGrants() {
        return Optional.ofNullable(theirGrants);
    }

    /** Whether it last said that it does not lend to this lab. */
    boolean refusesToLend() {
        return theirGrants != null && !theirGrants.lendsTo();
    }

    /** Whether a link to it is worth making only to tell it this lab's grants, and to hear its own. */
    boolean isOwedConsent() {
        return toldGrants == null ? grants.sendsTo() : !toldGrants.equals(grants);
    }

    /** Records what the two labs last told each other. */
    void restore(LabGrants told, LabGrants heard) {
        toldGrants = told;
        theirGrants = heard;
    }

    LendingLimit limit() {
        return limit;
    }

    /** Whether this is one of the hours in which it may borrow. */
    boolean isInHours() {
        return inHours;
    }

    void limit(LendingLimit newLimit, boolean nowInHours) {
        limit = newLimit;
        inHours = nowInHours;
    }

    /** How many of this lab's cores it holds. */
    int lentCpus() {
        return lentCpus;
    }

    void lentChangedBy(int cpus) {
        lentCpus += cpus;
    }

    void update(String newName, LabGrants newGrants) {
        name = newName;
        grants = newGrants;
    }

    /** Records what it has said on its present link. */
    void answered(LabGrants granted) {
        theirGrants = granted;
        answeredOnLink = true;
    }

    /** The priority of its jobs here, which follows its account in the ledger. */
    SharePriority rank() {
        return rank;
    }

    void rerank(SharePriority latest) {
        rank = latest;
    }

    boolean isOnline() {
        return presence.present() || link != null;
    }

    boolean wantsSlots() {
        return presence.slotsWanted() > 0;
    }

    void announced(Presence latest) {
        presence = latest;
    }

    LabActivity activity() {
        return activity;
    }

    void announced(LabActivity latest) {
        activity = latest;
    }

    @Nullable
    LinkEndpoint link() {
        return link;
    }

    /** Returns the jobs whose ends it has missed, and forgets them. */
    List<JobId> linked(LinkEndpoint opened) {
        link = opened;
        answeredOnLink = false;
        problem = "";
        List<JobId> missed = List.copyOf(endedMeanwhile);
        endedMeanwhile.clear();
        return missed;
    }

    void unlinked() {
        link = null;
    }

    void missedEndOf(JobId job) {
        endedMeanwhile.add(job);
    }

    /** Why the last try at a link failed. It is empty if none has. */
    String problem() {
        return problem;
    }

    void dialFailed(String why) {
        problem = why;
    }

    /** Returns true the first time that a link to it is worth keeping, given what this lab has. */
    boolean requestLink(boolean haveJobs, boolean haveSlots) {
        if (linkRequested) {
            return false;
        }
        linkRequested = link != null
                || isOwedConsent()
                || !endedMeanwhile.isEmpty()
                || (haveJobs && sendsTo() && presence.slotsOffered() > 0)
                || (haveSlots && lendsTo() && wantsSlots());
        return linkRequested;
    }

    /** Why a job cannot use this lab now. It is empty if a job can. */
    String obstacle() {
        if (!sendsTo()) {
            return Message.Supply.NOT_ACCEPTED + " (favor peer accept " + name + ")";
        }
        if (refusesToLend()) {
            return Message.Supply.NOT_LENDING;
        }
        if (link != null) {
            return answeredOnLink ? "" : "has yet to answer";
        }
        if (!presence.present()) {
            return "is offline";
        }
        return presence.slotsOffered() == 0
                ? "has no worker to lend"
                : problem.isEmpty() ? "is being dialled" : "cannot be reached: " + problem;
    }
}

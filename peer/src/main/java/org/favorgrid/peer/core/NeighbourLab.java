package org.favorgrid.peer.core;

import java.util.Optional;
import org.favorgrid.peer.ledger.LabAccount;
import org.favorgrid.peer.sharing.LendingLimit;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.protocol.LabActivity;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabLoad;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerSummary;
import org.jspecify.annotations.Nullable;

/** Another lab of the grid: how far this lab trusts it, what it has announced, and the link to it. */
final class NeighbourLab {
    final LabId id;

    private String name;
    private LabGrants grants = LabGrants.NONE;
    private @Nullable LabGrants theirGrants;
    private @Nullable LabGrants toldGrants;
    private boolean answeredOnLink;
    private LendingLimit limit = LendingLimit.NONE;
    private boolean inHours = true;
    private int lentCpus;
    private SharePriority rank = SharePriority.OWN;
    private double owes;
    private @Nullable LabLoad load;
    private @Nullable WorkerSummary workers;
    private @Nullable LinkEndpoint link;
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

    /** Roughly the standing that this lab has there, as far as this lab's own ledger shows. */
    double owes() {
        return owes;
    }

    void rerank(SharePriority latest, LabAccount account) {
        rank = latest;
        owes = account.seenFromThere().standing();
    }

    boolean isOnline() {
        return load != null || link != null;
    }

    boolean wantsSlots() {
        return load != null && load.slotsWanted() > 0;
    }

    /** Whether a link to it may be worth having for this lab's jobs. */
    boolean mayLend() {
        return sendsTo() && (link != null || (!refusesToLend() && (load == null || load.slotsOffered() > 0)));
    }

    /** What it last reported. There is none while it is not heard. */
    @Nullable
    LabLoad load() {
        return load;
    }

    void announced(@Nullable LabLoad latest) {
        load = latest;
    }

    LabActivity activity() {
        return load == null ? LabActivity.NONE : load.activity();
    }

    /** What its contact says of its workers, if this lab has its contact. */
    @Nullable
    WorkerSummary workers() {
        return workers;
    }

    void announced(WorkerSummary latest) {
        workers = latest;
    }

    /** Whether it has a link, and has stated its grants on that. */
    boolean hasAnswered() {
        return link != null && answeredOnLink;
    }

    @Nullable
    LinkEndpoint link() {
        return link;
    }

    void linked(LinkEndpoint opened) {
        link = opened;
        answeredOnLink = false;
        problem = "";
    }

    void unlinked() {
        link = null;
    }

    /** Why the last try at a link failed. It is empty if none has. */
    String problem() {
        return problem;
    }

    void dialFailed(String why) {
        problem = why;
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
        if (load == null) {
            return "is offline";
        }
        return load.slotsOffered() == 0
                ? "has no worker to lend"
                : problem.isEmpty() ? "is being dialled" : "cannot be reached: " + problem;
    }
}

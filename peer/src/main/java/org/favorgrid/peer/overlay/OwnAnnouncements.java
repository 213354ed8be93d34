package org.favorgrid.peer.overlay;

import java.util.Optional;
import java.util.function.Supplier;
import org.favorgrid.protocol.ContactVersion;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabLoad;
import org.favorgrid.protocol.LoadReport;
import org.favorgrid.protocol.WorkerSummary;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a lab signs a new contact or a new report. Each of those reaches every lab, so the pauses between them
 * grow with the grid, and a peer hears about as many routine reports in a large grid as in a small one.
 */
final class OwnAnnouncements {
    /** The pauses for each lab of the grid: after any report, after one that changes only amounts, and after a contact. */
    private static final long URGENT_MILLIS_PER_LAB = 10;

    private static final long ROUTINE_MILLIS_PER_LAB = 500;
    private static final long CONTACT_MILLIS_PER_LAB = 100;

    private static final long LEAST_ROUTINE_MILLIS = 2_000;
    private static final long LEAST_REPEAT_MILLIS = 20_000;

    private final GridSigner signer;
    private final long epoch;
    private final Supplier<LabLoad> loadNow;
    private long counter;

    private LabContact contact;
    private WorkerSummary workers = WorkerSummary.NONE;
    private @Nullable KnownContact signed;
    private long signedAt;

    private LabLoad load = LabLoad.NONE;
    private boolean loadChanged = true;
    private long measuredAt = Long.MIN_VALUE / 2;
    private @Nullable LabLoad reported;
    private long reportedAt;

    OwnAnnouncements(GridSigner signer, long epoch, LabContact contact, Supplier<LabLoad> loadNow) {
        this.signer = signer;
        this.epoch = epoch;
        this.contact = contact;
        this.loadNow = loadNow;
    }

    /** How often a lab repeats an unchanged report, in a grid of so many labs. */
    static long repeatMillis(int labs) {
        return Math.max(LEAST_REPEAT_MILLIS, labs * ROUTINE_MILLIS_PER_LAB);
    }

    void set(LabContact changed) {
        contact = changed;
    }

    void set(WorkerSummary changed) {
        workers = changed;
    }

    void loadMayHaveChanged() {
        loadChanged = true;
    }

    Optional<KnownContact> contactIfDue(int labs, long now) {
        if (now < contactDue(labs)) {
            return Optional.empty();
        }
        signed = signer.sign(new ContactVersion(epoch, ++counter), contact, workers);
        signedAt = now;
        return Optional.of(signed);
    }

    Optional<LoadReport> reportIfDue(int labs, long now) {
        if (loadChanged && (now >= measureDue() || now >= reportDue(labs))) {
            load = loadNow.get();
            loadChanged = false;
            measuredAt = now;
        }
        if (now < reportDue(labs)) {
            return Optional.empty();
        }
        reported = load;
        reportedAt = now;
        return Optional.of(signer.sign(new ContactVersion(epoch, ++counter), load));
    }

    /** A lab that has no link has nobody to report to. */
    long nextWake(int labs, boolean linked) {
        return Math.min(contactDue(labs), linked ? Math.min(measureDue(), reportDue(labs)) : Long.MAX_VALUE);
    }

    private long contactDue(int labs) {
        if (signed == null || !signed.contact().equals(contact)) {
            return Long.MIN_VALUE;
        }
        if (signed.workers().equals(workers)) {
            return Long.MAX_VALUE;
        }
        // The first workers are announced sooner, since until then no lab would ask for them.
        return signedAt + labs * (signed.workers().slots() == 0 ? 1 : CONTACT_MILLIS_PER_LAB);
    }

    private long measureDue() {
        return loadChanged ? measuredAt + GossipLink.SPACING_MILLIS : Long.MAX_VALUE;
    }

    private long reportDue(int labs) {
        if (reported == null) {
            return Long.MIN_VALUE;
        }
        if (load.differsInKindFrom(reported)) {
            return reportedAt + labs * URGENT_MILLIS_PER_LAB;
        }
        return reportedAt
                + (load.equals(reported)
                        ? repeatMillis(labs)
                        : Math.max(LEAST_ROUTINE_MILLIS, labs * ROUTINE_MILLIS_PER_LAB));
    }
}

package org.favorgrid.peer.overlay;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.Gossip;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.SignedContact;

/**
 * What a peer has yet to tell one linked lab, and when it may. The queues hold labs and not messages, so a later contact
 * or report replaces one that is still waiting, and no queue outgrows the directory.
 */
final class GossipLink {
    /** No two messages are closer together than this. */
    static final long SPACING_MILLIS = 100;

    /** News is sent at once while there is little, and otherwise once in this time. */
    static final long PERIOD_MILLIS = 2_000;

    private static final int BURST = 8;

    /** Beyond this many urgent reports, the oldest waits with the routine ones. */
    private static final int MAX_URGENT = 2 * Gossip.MAX_REPORTS;

    private static final int CONTACT_BYTES_PER_MILLI = 128;

    final DirectoryEntry lab;

    /** What each end keeps the link for. */
    Gossip.Use ours = Gossip.Use.NONE;

    Gossip.Use theirs = Gossip.Use.NONE;

    /** When either end last had a use for it. */
    long usedAt;

    private Gossip.Use told = Gossip.Use.NONE;
    private boolean digestDue;
    private boolean wantsAllReports;
    private final Set<DirectoryEntry> notices = new LinkedHashSet<>();
    private final Set<LabId> requests = new LinkedHashSet<>();
    private final Set<DirectoryEntry> contacts = new LinkedHashSet<>();
    private final Set<DirectoryEntry> urgent = new LinkedHashSet<>();
    private final Set<DirectoryEntry> routine = new LinkedHashSet<>();
    private long nextMessage;

    /** When the allowance for news will be whole again. */
    private long restedAt;

    GossipLink(DirectoryEntry lab, long now) {
        this.lab = lab;
        usedAt = now;
        nextMessage = now;
        restedAt = now;
    }

    boolean isNeighbour() {
        return ours == Gossip.Use.NEIGHBOUR || theirs == Gossip.Use.NEIGHBOUR;
    }

    boolean isUsed() {
        return ours != Gossip.Use.NONE || theirs != Gossip.Use.NONE;
    }

    void compareDigests(boolean missedReports) {
        digestDue = true;
        wantsAllReports |= missedReports;
    }

    void notice(DirectoryEntry about) {
        if (about.contact != null) {
            notices.add(about);
        }
    }

    /** Returns false if too many requests are waiting. */
    boolean request(LabId about) {
        return requests.size() < Gossip.MAX_REQUESTS && requests.add(about);
    }

    void answer(DirectoryEntry about) {
        if (about.contact != null) {
            contacts.add(about);
        }
    }

    void report(DirectoryEntry about, boolean isUrgent) {
        if (isUrgent) {
            routine.remove(about);
            urgent.add(about);
            if (urgent.size() > MAX_URGENT) {
                routine.addAll(take(urgent, 1));
            }
        } else if (!urgent.contains(about)) {
            routine.add(about);
        }
    }

    /** The other end has that lab's latest contact. */
    void hasContact(DirectoryEntry about) {
        notices.remove(about);
    }

    /** The other end has that lab's latest report. */
    void hasReport(DirectoryEntry about) {
        urgent.remove(about);
        routine.remove(about);
    }

    void forget(DirectoryEntry about) {
        hasContact(about);
        hasReport(about);
        contacts.remove(about);
    }

    /** When the next message is due. */
    long nextWake() {
        if (ours != told || !requests.isEmpty() || !contacts.isEmpty()) {
            return nextMessage;
        }
        boolean hasNews = digestDue || !notices.isEmpty() || !urgent.isEmpty() || !routine.isEmpty();
        return hasNews ? Math.max(nextMessage, newsAllowedAt()) : Long.MAX_VALUE;
    }

    /** Makes the message that is due. */
    Gossip next(LabDirectory directory, long now) {
        List<SignedContact> signed = new ArrayList<>();
        List<DirectoryEntry> reported = new ArrayList<>();
        int bytes = 0;
        while (!contacts.isEmpty() && signed.size() < Gossip.MAX_CONTACTS && bytes < SignedContact.MAX_BYTES) {
            DirectoryEntry about = take(contacts, 1).get(0);
            SignedContact contact = requireNonNull(about.contact).signed();
            signed.add(contact);
            bytes += contact.bytes().array().length;
            // A report that came before the contact could not be checked, and was dropped.
            hasReport(about);
            reported.add(about);
        }
        boolean withNews = now >= newsAllowedAt();
        boolean withDigest = withNews && digestDue;
        if (withNews) {
            restedAt = Math.max(restedAt, now) + PERIOD_MILLIS;
            reported.addAll(take(urgent, Gossip.MAX_REPORTS - reported.size()));
            reported.addAll(take(routine, Gossip.MAX_REPORTS - reported.size()));
        }
        var gossip = new Gossip(
                ours,
                withDigest && wantsAllReports,
                withDigest ? directory.digest() : Bytes.NONE,
                take(notices, withNews ? Gossip.MAX_NOTICES : 0).stream()
                        .map(about -> new Gossip.Notice(about.id, about.version()))
                        .toList(),
                take(requests, Gossip.MAX_REQUESTS),
                signed,
                reported.stream()
                        .filter(about -> about.heard)
                        .map(about -> new Gossip.AgedReport(requireNonNull(about.report), (int)
                                Math.min(Integer.MAX_VALUE, now - about.reportedAt)))
                        .toList());
        told = ours;
        digestDue &= !withDigest;
        wantsAllReports &= !withDigest;
        nextMessage = now + SPACING_MILLIS + bytes / CONTACT_BYTES_PER_MILLI;
        return gossip;
    }

    private long newsAllowedAt() {
        return restedAt - (BURST - 1) * PERIOD_MILLIS;
    }

    /** Removes and returns the oldest few. */
    private static <T> List<T> take(Set<T> queue, int most) {
        List<T> taken = new ArrayList<>();
        for (Iterator<T> each = queue.iterator(); taken.size() < most && each.hasNext(); each.remove()) {
            taken.add(each.next());
        }
        return taken;
    }
}

package org.favorgrid.protocol;

import java.util.List;
import org.favorgrid.base.Require;

/**
 * All that a peer tells a linked peer over JGroups. Each part is bounded, so a message is no larger in a large grid.
 *
 * @param use what the sender keeps the link for
 * @param wantsAllReports the sender has had no neighbour, and so has missed the other labs' reports
 * @param digest hashes of the versions of all the contacts that the sender has, or nothing
 * @param notices contacts that the sender has, and that the receiver may lack
 * @param requests the labs whose contacts the sender asks for, after a notice
 * @param contacts the answers to such requests
 */
public record Gossip(
        Use use,
        boolean wantsAllReports,
        Bytes digest,
        List<Notice> notices,
        List<LabId> requests,
        List<SignedContact> contacts,
        List<AgedReport> reports) {
    public static final int DIGEST_BUCKETS = 64;
    public static final int MAX_NOTICES = 256;
    public static final int MAX_REQUESTS = 256;
    public static final int MAX_CONTACTS = 32;
    public static final int MAX_REPORTS = 32;

    /** Why a peer keeps a link. One that neither end has a use for is closed. */
    public enum Use {
        NONE,
        TRADE,
        /** Contacts and reports are passed on over it, in both directions. */
        NEIGHBOUR
    }

    public record Notice(LabId lab, ContactVersion version) {}

    /** A report, and how long it has been on its way. Labs' clocks need not agree. */
    public record AgedReport(LoadReport report, int ageMillis) {
        public AgedReport {
            Require.that(ageMillis >= 0, "a negative age");
        }
    }

    public Gossip {
        notices = List.copyOf(notices);
        requests = List.copyOf(requests);
        contacts = List.copyOf(contacts);
        reports = List.copyOf(reports);
        Require.that(
                digest.array().length == 0 || digest.array().length == DIGEST_BUCKETS * Long.BYTES, "a bad digest");
        Require.that(
                notices.size() <= MAX_NOTICES
                        && requests.size() <= MAX_REQUESTS
                        && contacts.size() <= MAX_CONTACTS
                        && reports.size() <= MAX_REPORTS,
                "too much gossip at once");
    }
}

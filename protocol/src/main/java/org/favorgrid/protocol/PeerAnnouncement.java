package org.favorgrid.protocol;

import org.favorgrid.base.Require;

/** What a peer tells all others over JGroups: where it is, how many slots it wants, how many it could lend, and what it is doing. */
public record PeerAnnouncement(Address address, int slotsWanted, int slotsOffered, LabActivity activity) {
    public PeerAnnouncement {
        Require.that(slotsWanted >= 0 && slotsOffered >= 0, "negative slots");
    }
}

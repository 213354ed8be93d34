package org.favorgrid.protocol;

/** What a peer tells all others over JGroups: where it is, how many slots it wants and how many it could lend. */
public record Presence(Address address, int slotsWanted, int slotsOffered) {
    public Presence {
        Require.that(slotsWanted >= 0 && slotsOffered >= 0, "negative slots");
    }
}

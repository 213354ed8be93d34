package org.favorgrid.peer.sharing;

/**
 * The priority of a user or lab when slots are scarce. Each tier is served in full before the next, and slots within a
 * tier are divided by weight.
 */
public record SharePriority(Tier tier, double weight) implements Comparable<SharePriority> {
    /** In the order of service. */
    public enum Tier {
        OWN,
        PARTNER,
        CREDITOR,
        STRANGER
    }

    public static final SharePriority OWN = new SharePriority(Tier.OWN, 1);
    public static final long NEVER = Long.MAX_VALUE / 4;

    private static final long SOON_MILLIS = 1_000;
    private static final long EVENTUALLY_MILLIS = 600_000;
    private static final double FAR_AHEAD = 4;

    /** How long a claimant of this rank waits for another's attempt to end before that attempt is killed. */
    public long patienceWith(SharePriority occupant) {
        if (tier != occupant.tier) {
            if (tier.compareTo(occupant.tier) > 0) {
                return NEVER;
            }
            return tier == Tier.OWN || occupant.tier == Tier.STRANGER ? 0 : SOON_MILLIS;
        }
        // Among equals nothing is killed, or two jobs of long tasks could take turns and never finish one.
        return weight >= FAR_AHEAD * occupant.weight
                ? SOON_MILLIS
                : weight > occupant.weight ? EVENTUALLY_MILLIS : NEVER;
    }

    /** The one that is served first is less. */
    @Override
    public int compareTo(SharePriority other) {
        return tier != other.tier ? tier.compareTo(other.tier) : Double.compare(other.weight, weight);
    }
}

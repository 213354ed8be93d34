package org.favorgrid.simulator.favors;

/**
 * The settings of one run of the {@link FavorsExperiment}.
 *
 * @param freeRiders the share of labs that lend nothing and always ask
 * @param demand how many slots a busy lab wants, as a multiple of its own; {@link #UNBOUNDED} for all that there are
 * @param length in task lengths, of which the last quarter is measured
 */
public record FavorsScenario(
        int labs, double freeRiders, double demand, int length, Twist twist, Rule rule, Bursts bursts, long seed) {
    public static final double UNBOUNDED = 1e6;

    /** What is tried against the ledger. */
    public enum Twist {
        NONE,
        /** Free riders come back as new labs every fifty task lengths. */
        NEW_IDENTITIES,
        /** Free riders lend for the first twenty task lengths. */
        EARLY_FAVOR,
        /** A fifth of the favors received is never entered. */
        UNCREDITED
    }

    /** How slots are shared. */
    public enum Rule {
        LEDGER,
        /** The same code, with every account read as empty. */
        NO_LEDGER,
        /** No lab lends. */
        ALONE
    }

    /** What a contributor's burst is. */
    public enum Bursts {
        /** It wants slots for ten task lengths, however many it gets. */
        TIMED,
        /** A job that takes ten task lengths on its own slots, and less with others'. */
        JOBS
    }
}

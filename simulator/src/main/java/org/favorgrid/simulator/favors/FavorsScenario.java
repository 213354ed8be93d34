package org.favorgrid.simulator.favors;

/**
 * The settings of one run of the {@link FavorsExperiment}.
 *
 * @param freeRiders the share of labs that lend nothing and always ask
 * @param demand how many slots a busy lab wants, as a multiple of its own, or {@link #UNBOUNDED} for all that there are
 * @param length the length of the run in task lengths, of which the last quarter is measured
 */
public record FavorsScenario(
        int labs, double freeRiders, double demand, int length, Twist twist, Rule rule, Bursts bursts, long seed) {
    public static final double UNBOUNDED = 1e6;

    /** The ways of cheating or failing against which the ledger is tested. */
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
        /** Slots are shared by the same code, but every account reads as empty. */
        NO_LEDGER,
        /** No lab lends. */
        ALONE
    }

    /** The forms that a contributor's burst of demand can take. */
    public enum Bursts {
        /** The contributor wants slots for ten task lengths, however many it gets. */
        TIMED,
        /** The contributor runs a job that takes ten task lengths on its own slots, and less with borrowed ones. */
        JOBS
    }
}

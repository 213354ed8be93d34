package org.favorgrid.cluster.core;

/**
 * A batch job of ours, which runs workers.
 *
 * @param millisLeft its whole time, while it waits
 * @param ageMillis how long it has waited; once it runs, how long it has run
 * @param reason why it waits or has failed, or nothing
 */
public record Pilot(String id, State state, int cpus, long millisLeft, long ageMillis, String reason) {
    public enum State {
        WAITING,
        /** Also any state that we do not know, so that a misreading never leads to more pilots. */
        RUNNING,
        ENDING,
        /** It died, or can never start. {@link PilotManager} keeps these from the policy. */
        FAILED
    }
}

package org.favorgrid.cluster.core;

/**
 * One of our batch jobs, which runs a worker on each of its nodes.
 *
 * @param millisLeft the time that it has left, which is its whole limit while it waits
 * @param ageMillis how long it has waited or, once it runs, how long it has run
 * @param reason why it waits or has failed; empty otherwise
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

package org.favorgrid.replication;

/** The task that has been chosen for a slot, with the reason to show the user. */
public record TaskChoice(int task, String reason) {}

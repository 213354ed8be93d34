package org.favorgrid.replication;

/** A task for a slot, and why that one. */
public record TaskChoice(int task, String reason) {}

package org.favorgrid.replication;

/** A task for a slot, and why that one. */
public record Choice(int task, String reason) {}

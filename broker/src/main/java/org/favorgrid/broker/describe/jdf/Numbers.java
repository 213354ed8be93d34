package org.favorgrid.broker.describe.jdf;

/** What {@code $JOB} and {@code $TASK} stand for. */
record Numbers(int job, int task) {}

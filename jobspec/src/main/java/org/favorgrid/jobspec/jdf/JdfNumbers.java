package org.favorgrid.jobspec.jdf;

/** What {@code $JOB} and {@code $TASK} stand for. */
record JdfNumbers(int job, int task) {}

package org.favorgrid.jobspec.jdf;

/** The values of {@code $JOB} and {@code $TASK} for one task of a JDF file. */
record JdfNumbers(int job, int task) {}

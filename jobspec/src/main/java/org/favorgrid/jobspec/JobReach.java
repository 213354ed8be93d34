package org.favorgrid.jobspec;

/** Where a job's tasks may run. */
public enum JobReach {
    THIS_MACHINE,
    OWN_LAB,
    ANY_LAB
}

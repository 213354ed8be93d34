package org.favorgrid.broker.describe;

/** Where a job's tasks may run. */
public enum Reach {
    THIS_MACHINE,
    OWN_LAB,
    ANY_LAB
}

package org.favorgrid.protocol;

/**
 * What one lab allows another. The two grants are independent.
 *
 * @param lendsTo the other lab's jobs may run on this lab's workers
 * @param sendsTo this lab's jobs, and their files, may go to the other lab
 */
public record LabGrants(boolean lendsTo, boolean sendsTo) {
    public static final LabGrants NONE = new LabGrants(false, false);
    public static final LabGrants BOTH = new LabGrants(true, true);
}

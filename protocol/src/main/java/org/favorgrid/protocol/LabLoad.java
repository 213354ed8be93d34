package org.favorgrid.protocol;

import org.favorgrid.base.Require;

/**
 * How busy a lab is. It only tells other labs whom to ask, and promises nothing.
 *
 * @param slotsOffered how many slots it may lend, in use or not
 * @param slotsIdle how many of those are free
 * @param slotsYielding how many are lent to labs without standing, which a lab with standing would get instead
 * @param slotsWanted roughly how many more its own jobs could use in other labs
 */
public record LabLoad(int slotsOffered, int slotsIdle, int slotsYielding, int slotsWanted, LabActivity activity) {
    public static final LabLoad NONE = new LabLoad(0, 0, 0, 0, LabActivity.NONE);

    public LabLoad {
        Require.that(slotsOffered >= 0 && slotsIdle >= 0 && slotsYielding >= 0 && slotsWanted >= 0, "negative slots");
    }

    /** Whether some lab could get a slot there at once. */
    public boolean hasRoom() {
        return slotsIdle > 0 || slotsYielding > 0;
    }

    /** Whether the two differ in more than their amounts, so that other labs would act differently on them. */
    public boolean differsInKindFrom(LabLoad other) {
        return (slotsOffered > 0) != (other.slotsOffered > 0)
                || (slotsIdle > 0) != (other.slotsIdle > 0)
                || (slotsYielding > 0) != (other.slotsYielding > 0)
                || (slotsWanted > 0) != (other.slotsWanted > 0);
    }
}

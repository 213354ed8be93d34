package org.favorgrid.protocol;

import java.util.Comparator;
import org.favorgrid.base.Require;

/**
 * Orders one lab's contacts, so that an old one cannot be replayed.
 *
 * @param epoch counts the starts of the lab's peer, since its clock may be set back
 * @param counter rises within an epoch
 */
public record ContactVersion(long epoch, long counter) implements Comparable<ContactVersion> {
    /** Older than any signed contact. */
    public static final ContactVersion NONE = new ContactVersion(0, 0);

    private static final Comparator<ContactVersion> ORDER =
            Comparator.comparingLong(ContactVersion::epoch).thenComparingLong(ContactVersion::counter);

    public ContactVersion {
        Require.that(epoch >= 0 && counter >= 0, "a negative version");
    }

    public boolean isAfter(ContactVersion other) {
        return compareTo(other) > 0;
    }

    @Override
    public int compareTo(ContactVersion other) {
        return ORDER.compare(this, other);
    }
}

package org.favorgrid.base;

/** Refuses stored data that a newer release of FavorGrid wrote. */
public final class FormatVersion {
    private FormatVersion() {}

    public static void refuseNewer(Object what, int found, int known) {
        if (found > known) {
            throw new FavorException(
                    "%s was written by a newer FavorGrid (format %d; this one reads up to %d). Upgrade this installation."
                            .formatted(what, found, known));
        }
    }
}

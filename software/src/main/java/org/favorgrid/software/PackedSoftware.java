package org.favorgrid.software;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.protocol.Software;
import org.favorgrid.protocol.TaskNeeds;

/**
 * A job's software, packed and held by its store.
 *
 * @param forOtherLabs only what package managers installed and {@code --software} names
 * @param platform what its compiled programs need of a worker
 * @param contents a hash of each package or other group of files, and of each variable. A result stands if all those of its run are
 *     still among them. Caches such as Python's bytecode are left out.
 */
public record PackedSoftware(
        Software forOwnLab,
        Software forOtherLabs,
        List<Item> items,
        Optional<TaskNeeds.Requirement> platform,
        Set<Long> contents) {
    public static final PackedSoftware NONE =
            new PackedSoftware(Software.NONE, Software.NONE, List.of(), Optional.empty(), Set.of());

    /** Who gets an item. */
    public enum Reach {
        ALL_LABS,
        /** Other labs run tasks without it, since nothing suggests that they need it. */
        OWN_LAB,
        /** The job's words lead to it, so its tasks run only in the own lab. */
        KEEPS_JOB_HOME
    }

    /**
     * One thing that the user is told of.
     *
     * @param kind such as "the conda environment", which the path follows in a sentence
     * @param path what {@code --software} would be given to send it to all labs
     * @param bytes before compression
     */
    public record Item(String kind, Path path, int files, long bytes, Reach reach) {}
}

package org.favorgrid.software.files;

import java.nio.file.Path;
import java.util.Set;

/**
 * A folder, file or link that travels, and that tasks see at its own path.
 *
 * @param path has no link before its last name
 * @param words if a job has one of them, it needs those of these files that are the user's own
 * @param excluded what stays behind of a folder
 */
public record SoftwareRoot(Path path, SoftwareLabel label, Origin origin, Set<String> words, Set<Path> excluded) {
    /** Where its files come from, as far as no package's record says. */
    public enum Origin {
        /** A package manager fills the folder, so anything else in it was added later. */
        PACKAGES,
        /** An installer made them, and keeps no list. */
        INSTALLER,
        /** It is a link, which goes wherever its target does. */
        LINK,
        USER
    }

    public SoftwareRoot(Path path, SoftwareLabel label, Origin origin) {
        this(path, label, origin, Set.of(), Set.of());
    }

    public SoftwareRoot without(Set<Path> paths) {
        return new SoftwareRoot(path, label, origin, words, paths);
    }
}

package org.favorgrid.software.sharing;

import java.util.Optional;
import java.util.Set;
import org.favorgrid.software.files.SoftwareFile;
import org.favorgrid.software.files.SoftwareLabel;

/**
 * A file with the decision of who gets it.
 *
 * @param shared whether other labs get it
 * @param label what it counts towards; nothing if the user need not be told of it
 * @param group its package, or what else it changes together with
 * @param words if it is not shared, a job that has one of them needs it
 */
public record SortedFile(
        SoftwareFile file, boolean shared, Optional<SoftwareLabel> label, String group, Set<String> words) {
    static SortedFile shared(SoftwareFile file, SoftwareLabel label, String group) {
        return new SortedFile(file, true, Optional.of(label), group, Set.of());
    }

    static SortedFile withheld(SoftwareFile file, SoftwareLabel label, Set<String> words) {
        return new SortedFile(file, false, Optional.of(label), label.path().toString(), words);
    }

    static SortedFile unmentioned(SoftwareFile file) {
        return new SortedFile(file, false, Optional.empty(), file.root().path().toString(), Set.of());
    }

    /** Returns the same decision for another file. */
    SortedFile applyTo(SoftwareFile other) {
        return new SortedFile(other, shared, label, group, words);
    }
}

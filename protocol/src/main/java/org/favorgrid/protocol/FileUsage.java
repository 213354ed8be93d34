package org.favorgrid.protocol;

import java.util.List;
import java.util.stream.Stream;

/**
 * The paths in the job folder that an attempt read, listed, looked at or failed to find.
 *
 * @param allReads every file that it read is among the uses
 * @param allMisses so is every name that it looked for in vain, and every folder that it listed
 */
public record FileUsage(List<FileUse> uses, boolean allReads, boolean allMisses) {
    public static final FileUsage NOTHING = new FileUsage(List.of(), true, true);
    public static final FileUsage UNKNOWN = new FileUsage(List.of(), false, false);

    public FileUsage {
        uses = List.copyOf(uses);
    }

    public boolean isComplete() {
        return allReads && allMisses;
    }

    public FileUsage plus(FileUsage other) {
        return new FileUsage(
                Stream.concat(uses.stream(), other.uses.stream()).distinct().toList(),
                allReads && other.allReads,
                allMisses && other.allMisses);
    }
}

package org.favorgrid.broker.journal;

import java.util.List;
import java.util.stream.Stream;
import org.favorgrid.base.Glob;
import org.favorgrid.protocol.HeapEstimate;

/**
 * The paths that a task's command mentions, by how it uses them. They are relative to the job folder, with all links
 * resolved.
 *
 * @param named its words that are paths; a folder stands for the visible files in it
 * @param writes its targets of {@code >}
 * @param appends its targets of {@code >>}
 * @param appendPatterns what else it may append to: {@code --append}, and targets that are known only at run time
 * @param logs where its standard error goes, if to files
 * @param patterns its wildcards, each joined to the folder that it lists, as in {@code data/*.csv}
 * @param programs the files that it runs
 */
public record CommandPaths(
        List<String> named,
        List<String> writes,
        List<String> appends,
        List<String> appendPatterns,
        List<String> logs,
        List<String> patterns,
        List<String> programs) {
    public static final CommandPaths NONE =
            new CommandPaths(List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), List.of());

    long footprint() {
        return HeapEstimate.of(named)
                + HeapEstimate.of(writes)
                + HeapEstimate.of(appends)
                + HeapEstimate.of(appendPatterns)
                + HeapEstimate.of(logs)
                + HeapEstimate.of(patterns)
                + HeapEstimate.of(programs);
    }

    /** The patterns for {@link org.favorgrid.protocol.OutputSelection#appends}. */
    public List<String> appendGlobs() {
        return Stream.concat(appends.stream().map(Glob::escape), appendPatterns.stream())
                .toList();
    }
}

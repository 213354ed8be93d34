package org.favorgrid.broker.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import org.favorgrid.broker.journal.CommandPaths;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Manifest;

/**
 * The inputs of one task, and the other paths that its command mentions.
 *
 * @param reads patterns of what its words may read
 * @param transfers as the journal keeps them, with plain paths
 * @param origin the path on the user's machine of each of its inputs
 */
record TaskFiles(
        Manifest inputs,
        long bytes,
        List<Blob> bulk,
        CommandPaths paths,
        List<String> reads,
        TaskTransfers transfers,
        UnaryOperator<String> origin) {
    static final TaskFiles NONE = new TaskFiles(
            Manifest.EMPTY,
            0,
            List.of(),
            CommandPaths.NONE,
            List.of(),
            TaskTransfers.Inferred.NONE,
            UnaryOperator.identity());
}

package org.favorgrid.cli.cluster;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.favorgrid.cluster.service.NodeSettings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that the command passes on to each pilot's workers. */
final class NodeOptions {
    @Option(
            names = "--work-dir",
            paramLabel = "FOLDER",
            description = "Where tasks' files go on each node. Default: its SLURM_TMPDIR, TMPDIR or /tmp.")
    @Nullable
    Path workFolder;

    @Option(names = "--share", paramLabel = "FOLDER", description = "Let tasks read this folder, such as /opt/apps.")
    List<Path> shares = new ArrayList<>();

    @Option(
            names = "--no-sandbox",
            description = "For nodes without bubblewrap. The lab's tasks then run as you, and can read all your files.")
    boolean noSandbox;

    NodeSettings settings() {
        return new NodeSettings(Optional.ofNullable(workFolder), shares, noSandbox);
    }
}

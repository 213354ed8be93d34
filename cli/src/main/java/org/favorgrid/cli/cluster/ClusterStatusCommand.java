package org.favorgrid.cli.cluster;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.cluster.service.ClusterFolder;
import org.favorgrid.cluster.service.ClusterStatus;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FolderLock;
import org.favorgrid.store.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code favor cluster status}. */
@Command(
        name = "status",
        description = "Show the pilots, and why there are no more of them. Run it where `favor cluster slurm` runs.",
        footerHeading = "%nExample:%n",
        footer = "  favor cluster status --json")
final class ClusterStatusCommand implements Callable<Integer> {
    @Option(names = "--json", description = "As JSON.")
    boolean json;

    @Override
    public Integer call() throws IOException {
        ClusterFolder folder = ClusterFolder.of(FavorHome.open());
        if (!FolderLock.isHeld(folder.root())) {
            Terminal.error("`favor cluster slurm` is not running with this FAVOR_HOME.");
            return 1;
        }
        Optional<ClusterStatus> status = folder.status();
        if (status.isEmpty()) {
            Terminal.error("`favor cluster slurm` is still starting. Ask again in a moment.");
            return 1;
        }
        System.out.println(
                json ? Json.pretty(status.get()) : Texts.printable(status.get().text()));
        return 0;
    }
}

package org.favorgrid.cli.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.backup.LabBackup;
import org.favorgrid.store.FavorHome;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code favor peer backup}. */
@Command(
        name = "backup",
        description = {
            "Save the lab's key, settings, members and ledger in one file, also while the peer runs.",
            "Whoever reads the file can be the lab, so only you may."
        },
        footerHeading = "%nExample:%n",
        footer = "  favor peer backup /backups/alpha.zip")
public final class BackupCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE", description = "A new file, or an earlier backup of this lab to replace.")
    Path file = Path.of("");

    @Override
    public Integer call() throws IOException {
        LabBackup.save(FavorHome.open(), file);
        Terminal.say(
                "Saved the lab in %s (%s). It holds the lab's key: keep a copy on another machine, and keep it private."
                        .formatted(file, Texts.bytes(Files.size(file))));
        return 0;
    }
}

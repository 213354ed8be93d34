package org.favorgrid.cli.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.backup.LabBackup;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.spool.Spool;
import org.favorgrid.spool.backup.SpoolArchiveWriter;
import org.favorgrid.store.FavorHome;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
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

    @Option(names = "--jobs", description = "Also save the submitted jobs, with all their files. Running ones go on.")
    boolean jobs;

    @Override
    public Integer call() throws IOException {
        FavorHome home = FavorHome.open();
        LabFolder lab = LabFolder.in(home);
        LabBackup.save(home, file, jobs ? Optional.of(out -> SpoolArchiveWriter.write(lab, out)) : Optional.empty());
        Terminal.say(
                "Saved the lab in %s (%s). It holds the lab's key: keep a copy on another machine, and keep it private."
                        .formatted(file, Texts.bytes(Files.size(file))));
        if (!jobs && Files.exists(lab.spool()) && !Spool.foldersIn(lab.spool()).isEmpty()) {
            Terminal.say("Submitted jobs are not in it. --jobs saves them too.");
        }
        return 0;
    }
}

package org.favorgrid.cli.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.identity.Credentials;
import org.favorgrid.peer.backup.BackupFile;
import org.favorgrid.peer.backup.BackupWorkFolder;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.protocol.LabId;
import org.favorgrid.store.Database;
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
        backUp(FavorHome.open(), file);
        Terminal.say(
                "Saved the lab in %s (%s). It holds the lab's key: keep a copy on another machine, and keep it private."
                        .formatted(file, Texts.bytes(Files.size(file))));
        return 0;
    }

    static void backUp(FavorHome home, Path given) throws IOException {
        LabFolder lab = LabFolder.in(home);
        LabId id = lab.authority().lab().id();
        // A backup with broken settings could not be restored.
        lab.settings();
        Path file = Files.exists(given) ? replaceable(given, id) : given;
        var label = new BackupFile.Label(id, Instant.now().truncatedTo(ChronoUnit.SECONDS));
        try (var bench = BackupWorkFolder.in(home)) {
            var copy = new LabFolder(bench.folder());
            Files.copy(lab.authorityFile(), copy.authorityFile());
            Files.copy(lab.settingsFile(), copy.settingsFile());
            // No transaction spans two databases, so they need not be copied at the same instant.
            for (Path database : List.of(lab.registerFile(), lab.booksFile(), lab.historyFile())) {
                if (Files.exists(database)) {
                    Database.copy(database, copy.root().resolve(database.getFileName()));
                }
            }
            if (home.hasJoined() && Credentials.load(home.userKey()).lab().id().equals(id)) {
                Files.copy(home.userKey(), copy.root().resolve(BackupFile.USER_KEY));
            }
            BackupFile.write(file, label, copy.root());
        }
        try (var operator = new OperatorSession(lab)) {
            operator.operations.backedUp();
        }
    }

    private static Path replaceable(Path file, LabId lab) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new FavorException(file + " is not a plain file. Name a new one, such as lab.zip.");
        }
        if (Files.size(file) > 0 && !BackupFile.label(file).lab().equals(lab)) {
            throw new FavorException(file + " is the backup of another lab. Name another file.");
        }
        return file.toRealPath();
    }
}
